"""Ranks candidate edits, and keeps the best at each place."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.progress import stage
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.edits import Edits
from ngram.proofreading.candidates.generate import Candidates
from ngram.proofreading.candidates.screening import Screen, Shortlist
from ngram.proofreading.english.error_types import ErrorType
from ngram.proofreading.findings import KINDS
from ngram.proofreading.ranking.classifier import Classifier, Inputs
from ngram.proofreading.ranking.features import Features
from ngram.proofreading.ranking.weights import TrainedNetworks

TOKENS_AT_ONCE = 20_000
LEAST_LOG_ODDS = -7.0
# "Scrolled" was rare a century ago. Any listed word is credited with part of this many uses.
MODERN_LOG_COUNT, MODERN_WEIGHT = 5.5, 1.0
_OF_REAL_WORDS = [
    ErrorType.TYPO,
    ErrorType.AGREEMENT,
    ErrorType.TENSE,
    ErrorType.FORM,
    ErrorType.SWAPPED_WORDS,
    ErrorType.EXTRA_WORD,
]
_OF_DIALECT = [ErrorType.MISSPELLING, ErrorType.RUN_TOGETHER, ErrorType.TYPO, ErrorType.HOMOPHONE]
KIND_OF_TYPE = np.array([list(KINDS).index(error_type.kind) for error_type in ErrorType])


class Ranking(NamedTuple):
    """Edits in the order of the text, and the rows of those that are the best at their place."""

    edits: Edits
    ratios: Floats  # the language model's log likelihood ratio
    exact: Floats  # the log odds that this edit is the very one needed
    located: Floats  # the log odds that there is an error where it is made
    best: Ints

    @property
    def kinds(self) -> Ints:
        """The kind of each of the best, as its place in `KINDS`."""
        kinds: Ints = KIND_OF_TYPE[self.edits.error_type[self.best]]
        return kinds


def shortlists(context: Context, syntax: Classifier) -> Iterator[tuple[Shortlist, Inputs]]:
    """The candidates worth ranking and their evidence, a stretch of the text at a time."""
    with stage("Proofreading", len(context.tokens)) as progress:
        candidates, screen, features = (
            Candidates(context),
            Screen(context),
            Features(context, syntax),
        )
        for start in range(0, len(context.tokens), TOKENS_AT_ONCE):
            shortlist = screen(candidates.between(start, start + TOKENS_AT_ONCE))
            yield shortlist, features(shortlist)
            progress.advance(TOKENS_AT_ONCE)


def rank(context: Context, weights: TrainedNetworks) -> Ranking:
    parts, columns = [], []
    for shortlist, inputs in shortlists(context, weights.syntax):
        exact, located = weights.ranker(inputs).T - _allowance(context, shortlist.edits)
        kept = located > LEAST_LOG_ODDS
        ratios = shortlist.edited.total - shortlist.as_written.total
        parts.append(shortlist.edits.take(kept))
        columns.append(np.stack([ratios, exact, located])[:, kept])
    edits = Edits.joined(parts)
    order = np.argsort(edits.at, kind="stable")
    edits, (ratios, exact, located) = edits.take(order), np.hstack(columns)[:, order]
    return Ranking(edits, ratios, exact, located, best_of(edits, exact))


def _allowance(context: Context, edits: Edits) -> Floats:
    """The log odds to take off for words that are commoner today, and for dialect in speech."""
    entries, words = context.vocabulary.entries, context.tokens.word[edits.at]
    shortfall = np.maximum(MODERN_LOG_COUNT - entries["log_count"][words], 0)
    allowance: Floats = MODERN_WEIGHT * shortfall * np.isin(edits.error_type, _OF_REAL_WORDS)
    spoken = context.tokens.quoted[edits.at] & np.isin(edits.error_type, _OF_DIALECT)
    return allowance + np.float32(context.stats.dialect) * spoken


def best_of(edits: Edits, scores: Floats) -> Ints:
    """The rows that have no better edit touching them, so that one mistake gives one finding."""
    # Token i is at 2i + 1, and the gap before it at 2i. An edit also claims the tokens beside it.
    firsts, lasts = (2 * edits.at).tolist(), (2 * edits.end).tolist()
    taken, best = bytearray(max(lasts, default=0) + 4), []
    for row in np.argsort(-scores, kind="stable").tolist():
        first, last = firsts[row], lasts[row]
        if not any(taken[first : last + 1]):
            taken[first - 1 : last + 2] = b"\1" * (last - first + 3)
            best.append(row)
    return np.sort(np.array(best, np.int64))
