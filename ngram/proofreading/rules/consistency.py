"""A word that the book spells or hyphenates in two ways."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.book_stats import LOWER_USES, USES
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import marked
from ngram.proofreading.analysis.vocabulary import in_case
from ngram.proofreading.detections import Detection, by_rule

MOST_LAPSES = 3  # a form used more often than this is a choice, or has a meaning of its own


def check(context: Context) -> Iterator[Detection]:
    yield from _spellings(context)
    yield from _hyphens(context)


def _lapse(context: Context, span: tuple[int, int], usual: str, here: int, there: int) -> Detection:
    tokens = context.tokens
    fixed = in_case(usual, tokens.case[span[0]])
    message = f"Elsewhere this is written “{usual}”."
    reason = f"“{usual}” occurs {there} times, and this form {here}"
    chance = 0.75 if there >= 2 * here else 0.5
    rule = "hyphen-variant" if "-" in usual or span[0] < span[1] else "spelling-variant"
    return by_rule(tokens, span, rule, message, [fixed], chance, reason)


def _spellings(context: Context) -> Iterator[Detection]:
    tokens, uses = context.tokens, context.stats.counts[LOWER_USES]
    twin = tokens.entry("twin")
    here, there = uses[tokens.word], uses[twin]
    lapsed = (twin != tokens.word) & (here <= MOST_LAPSES) & (there > here) & ~tokens.capital
    for i in marked(lapsed & context.prose):
        yield _lapse(context, (i, i), tokens.vocabulary.words[twin[i]], here[i], there[i])


def _hyphens(context: Context) -> Iterator[Detection]:
    """`e-mail` beside `email`. An open form is left alone, since grammar decides that."""
    tokens, stats, vocabulary = context.tokens, context.stats, context.vocabulary
    uses, solids = stats.counts[USES], {}
    for (left, right), hyphenated in stats.compounds.items():
        solid = vocabulary.ids.get(left + right)
        apart = left in ("re", "a") or len(right) < 3  # re-cover is not recover, nor look-in lookin
        if solid and hyphenated and uses[solid] and not apart:
            solids[solid] = (f"{left}-{right}", hyphenated)
    for i in marked(np.isin(tokens.word, list(solids)) & context.prose):
        (usual, hyphenated), closed = solids[tokens.word[i]], uses[tokens.word[i]]
        if closed <= MOST_LAPSES and hyphenated > closed:
            yield _lapse(context, (i, i), usual, closed, hyphenated)
    for i in marked(tokens.compounds & context.prose):
        word = tokens.folded(i - 1) + tokens.folded(i + 1)
        if (solid := vocabulary.ids.get(word, 0)) in solids:
            hyphenated, closed = solids[solid][1], uses[solid]
            if hyphenated <= MOST_LAPSES and closed >= hyphenated:
                yield _lapse(context, (i - 1, i + 1), word, hyphenated, closed)
