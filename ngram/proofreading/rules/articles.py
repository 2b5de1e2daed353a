"""`a` before a vowel sound, and `an` before a consonant."""

import re
from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import after, before, marked
from ngram.proofreading.analysis.vocabulary import TITLE
from ngram.proofreading.detections import Detection, by_rule
from ngram.proofreading.english.lexicon import STANDARD

_SILENT_H = re.compile(r"hour|heir|hono|honest")
_SAID_WITH_Y_OR_W = re.compile(
    r"eu|ew|once|one(?!r)|oui|uni(?![mnd])|unid[i]|unan|u[bfklrstv][aeiou]|ukr"
)
# Usage differs: an historic, an hotel, an herb.
_EITHER = re.compile(
    r"h(ist|otel|erb|ero|abit|yp|yst|orr|umbl|ered|all|armon|omage|osp|undred|eral)"
)
_NO_NOUNS = "and or is in of on as at if are was were to the for with but that"


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    # "Plan A is" and "an FBI agent" hang on the names of letters.
    article = tokens.among("a an") & ~(tokens.capital & tokens.inside) & context.prose
    article &= tokens.spaced | before(tokens.opens)
    noun = tokens.is_word & tokens.spaced & context.prose & (tokens.case <= TITLE)
    noun &= (tokens.entry("length") > 2) & (tokens.level <= STANDARD) & ~tokens.among(_NO_NOUNS)
    begins = np.array([s[1:2].lower() in "aeiouh" for s in tokens.spellings])[tokens.spelling]
    for i in marked(article & after(noun) & (after(begins) | tokens.among("an"))):
        word = tokens.folded(i + 1)
        vowel = word[0] in "aeiou" and not _SAID_WITH_Y_OR_W.match(word)
        due = "an" if vowel or _SILENT_H.match(word) else "a"
        if due != tokens.folded(i) and not _EITHER.match(word):
            fixed = tokens.typed(i)[0] + due[1:]
            sound = "a vowel" if due == "an" else "a consonant"
            message = f"Write “{due}” before “{tokens.typed(i + 1)}”."
            chance = 0.6 if tokens.quoted[i] else 0.85  # speech may be dialect
            reason = f"the next word begins with {sound} sound"
            yield by_rule(tokens, (i, i), "a-an", message, [fixed], chance, reason)
