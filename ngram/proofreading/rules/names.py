"""A recurring name, misspelled once."""

import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram.proofreading.analysis.book_stats import LOWER_USES, USES
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import marked
from ngram.proofreading.analysis.vocabulary import ACCEPTED, TITLE, in_case
from ngram.proofreading.detections import Detection, by_rule
from ngram.proofreading.english.edit_costs import VOWEL, edit_cost, sound_of
from ngram.proofreading.english.lexicon import STANDARD

RECURRING, SHORTEST = 2, 4
# Orvanne and Orvannes, Rhea and Rhean, Julian and Juliana, Tom and Tommy are different words.
_ENDING = re.compile(r"(e?s|n|[aeio]|y|ie)?")


def check(context: Context) -> Iterator[Detection]:
    tokens, stats = context.tokens, context.stats
    words, entries, counts = tokens.vocabulary.words, tokens.vocabulary.entries, stats.counts
    uses, base = counts[USES], tokens.entry("base")
    recurring = np.flatnonzero((uses >= RECURRING) & (2 * counts[LOWER_USES] < uses))
    recurring = recurring[stats.is_name(recurring, np.full(len(recurring), TITLE))]
    names = [words[name] for name in recurring if len(words[name]) >= SHORTEST]
    rare = context.is_name & (tokens.case == TITLE) & (uses[base] <= 2) & ~context.verbatim
    rare &= (tokens.entry("level") > STANDARD) & (tokens.entry("length") >= SHORTEST)
    for i in marked(rare & (tokens.level != ACCEPTED)):
        word = words[base[i]]
        near = process.extract(word, names, scorer=OSA.distance, score_cutoff=2, limit=None)
        rivals = [
            (_chance(word, name, edits, times, entries["capital_level"][base[i]]), times, name)
            for name, edits, _ in near
            if (times := int(uses[tokens.vocabulary.ids[name]])) >= RECURRING * uses[base[i]] ** 2
        ]
        chance, times, name = max(rivals, default=(0, 0, ""))
        if chance:
            proper = in_case(name, TITLE)
            message = f"“{tokens.typed(i)}” may be a slip for “{proper}”."
            fixed = proper + tokens.typed(i)[len(word) :]
            reason = f"“{proper}” occurs {times} times"
            yield by_rule(tokens, (i, i), "name-variant", message, [fixed], chance, reason)


def _chance(word: str, name: str, edits: int, times: int, level: int) -> float:
    """That `word` is a slip for a `name` used so many `times`, and not a name of its own."""
    alike = len(word) > 6 and sound_of(word) == sound_of(name)
    if _same_stem(word, name) or (edits > 1 and not alike):
        return 0.0
    easy = edit_cost(word, name) <= VOWEL or (alike and sorted(set(word)) == sorted(set(name)))
    chance = 0.93 if easy else 0.7 if len(word) > 5 and edits == 1 else 0.35
    if level <= STANDARD:
        chance *= 0.7 if easy and len(word) > 4 else 0.2
    return chance * (0.85 if times == RECURRING else 1)


def _same_stem(word: str, name: str) -> bool:
    """Whether they differ only as a plural, a people or a feminine form does."""
    if word[:-1] == name[:-1]:
        return word[-1] in "aeioyns" and name[-1] in "aeioyns"
    short, long = sorted((word, name), key=len)
    if long == short + "es":
        return True
    return (
        long.startswith(short)
        and long[-1] != short[-1]
        and bool(_ENDING.fullmatch(long[len(short) :]))
    )
