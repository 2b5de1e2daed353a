"""Retells narrative in the present tense, which the corpus hardly has and today's fiction does."""

import re
from functools import cache

from ngram.proofreading.english import verbs
from ngram.proofreading.english.lexicon import Part

_TOKEN = re.compile(r"[\w’']+|\S")
# Each past form, with its present after "he", after "they" and after "I".
_AUXILIARIES = {
    "was": ("is", "is", "am"),
    "were": ("are",) * 3,
    "had": ("has", "have", "have"),
    "did": ("does", "do", "do"),
    "went": ("goes", "go", "go"),
    "could": ("can",) * 3,
    "would": ("will",) * 3,
    "wasn’t": ("isn’t", "isn’t", "am not"),
    "weren’t": ("aren’t",) * 3,
    "hadn’t": ("hasn’t", "haven’t", "haven’t"),
    "didn’t": ("doesn’t", "don’t", "don’t"),
    "couldn’t": ("can’t",) * 3,
    "wouldn’t": ("won’t",) * 3,
}
_PERSONS = {"he": 0, "she": 0, "it": 0, "they": 1, "we": 1, "you": 1, "i": 2}
_BEFORE_PARTICIPLE = {*_AUXILIARIES, "be", "been", "being", "have", "having", "a", "an", "the"}
_BEFORE_PARTICIPLE |= {"his", "her", "their", "my", "its", "of", "with", "in", "to", "got"}
_ADVERBS = {"not", "never", "just", "then", "still", "also", "already", "even", "almost", "always"}


def in_present_tense(text: str) -> str:
    """The paragraphs whose every verb has a plain subject, retold. The others are left out."""
    return "\n".join(filter(None, map(_retold, text.split("\n"))))


def _retold(paragraph: str) -> str | None:
    parts, done, quoted = [], 0, False
    previous, person = ".", None  # the word before, adverbs aside, and the last verb's subject
    for found in _TOKEN.finditer(paragraph):
        token = found[0]
        word = token.lower().replace("'", "’")
        quoted = token == "“" or (quoted != (token in '"”'))
        forms = None if quoted or not token.islower() else _present_forms(word)
        if not quoted and word.endswith("’d"):
            return None
        if forms and previous.lower() not in _BEFORE_PARTICIPLE:
            if previous.lower() in _PERSONS:
                person = _PERSONS[previous.lower()]
            elif previous in '"”' or (previous.istitle() and person is None):
                person = 0
            elif person is None and previous.isalpha() and previous not in ("and", "who", "that"):
                person = int(bool(re.search("([^su]s|men|people|feet)$", previous)))
            elif previous != "and" and word not in ("was", "were", "could", "would"):
                return None
            parts += [paragraph[done : found.start()], forms[person or 0]]
            done = found.end()
        if token in ".!?;":
            person = None
        if word not in _ADVERBS and not word.endswith("ly"):
            previous = word if forms else token
    return "".join([*parts, paragraph[done:]])


@cache
def _present_forms(word: str) -> tuple[str, ...] | None:
    if word in _AUXILIARIES:
        return _AUXILIARIES[word]
    base = verbs.base_form(word)
    if base is None or verbs.inflected(base, Part.PAST) != word:
        return None
    return verbs.inflected(base, Part.THIRD_PERSON), base, base
