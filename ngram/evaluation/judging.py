"""Precision and recall of findings against labels, with bootstrap intervals.

An error is found when a flag overlaps it. A flag wider than both three words and the error finds
nothing, and a flag that finds nothing is a false alarm, unless it is on an optional error.
"""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from ngram.arrays import Bools, Floats, Ints
from ngram.evaluation.labelled import Labelled
from ngram.proofreading.findings import Finding
from ngram.proofreading.training.errors.injection import LabelledError

WIDEST_FLAG = 3  # words
RESAMPLES = 1000
CURVE_POINTS = 60
MISSED = -np.inf


class Estimate(NamedTuple):
    """A figure, and its 95% interval."""

    value: float
    low: float
    high: float


class Scores(NamedTuple):
    """Percentages, and false alarms per 1,000 words."""

    precision: Estimate
    recall: Estimate
    f1: Estimate
    false_per_1000_words: Estimate


@dataclass(frozen=True)
class Outcome:
    """What became of each error and each false alarm, and in which paragraph of the set."""

    words: Ints  # in each paragraph
    kinds: Ints  # of each error, as strings
    error_places: Ints
    found_at: Floats  # the confidence of the best flag on each error, or MISSED
    alarm_places: Ints
    alarm_at: Floats

    def scores(self, kind: str | None = None) -> Scores:
        """The figures, with intervals from resampling the paragraphs.

        A false alarm has no kind of error. So a kind's precision is what the set's would be if
        all its errors were of that kind: it bears its errors' share of the false alarms.
        """
        chosen = self.kinds == kind if kind else np.ones(len(self.kinds), bool)
        places = (
            self.error_places[chosen],
            self.error_places[chosen & (self.found_at > MISSED)],
            self.alarm_places,
        )
        tallies = [np.bincount(at, minlength=len(self.words)) for at in places]
        rows, repeats = np.unique(
            np.column_stack([self.words, *tallies]), axis=0, return_counts=True
        )
        draws = np.random.default_rng(0).multinomial(
            repeats.sum(), repeats / repeats.sum(), RESAMPLES
        )
        words, errors, found, false = (np.vstack([repeats, draws]) @ rows).T
        share = chosen.mean() if kind else 1
        precision, recall = _percent(found, found + share * false), _percent(found, errors)
        f1 = _percent(2 * precision * recall, precision + recall) / 100
        drawn = errors > 0 if errors[0] else errors == 0  # a draw with no errors has no recall
        figures = (precision, recall, f1, 10 * _percent(false, words))
        return Scores(*(_estimate(figure[drawn]) for figure in figures))

    def curve(self) -> list[tuple[float, float]]:
        """Recall and precision as the cutoff falls."""
        found, false = np.sort(self.found_at[self.found_at > MISSED]), np.sort(self.alarm_at)
        cutoffs = np.unique(found)[::-1]
        picked = np.linspace(0, len(cutoffs) - 1, min(len(cutoffs), CURVE_POINTS)).astype(int)
        hits, alarms = (len(at) - np.searchsorted(at, cutoffs[picked]) for at in (found, false))
        recall, precision = 100 * hits / max(len(self.found_at), 1), _percent(hits, hits + alarms)
        return list(zip(recall.tolist(), precision.tolist(), strict=True))


def finding(
    source: str, spans: Sequence[tuple[int, int]], errors: Sequence[LabelledError]
) -> Bools:
    """Whether each span finds each error: a row an error."""
    starts, ends = np.array(spans, int).reshape(-1, 2).T
    widths = np.array([len(source[start:end].split()) for start, end in spans], int)
    rows = [
        (starts < each.end)
        & (ends > each.start)
        & (widths <= max(WIDEST_FLAG, len(each.wrong.split())))
        for each in errors
    ]
    return np.array(rows, bool).reshape(len(errors), len(spans))


def judge(documents: Sequence[Labelled], findings: Iterable[Sequence[Finding]]) -> Outcome:
    """Set each document's findings against its errors."""
    words: list[int] = []
    kinds, error_places, found_at, alarm_places, alarm_at = [], [], [], [], []
    for (document, errors), flags in zip(documents, findings, strict=True):
        source, before = document.source, len(words)
        breaks = [at for at, letter in enumerate(document.text) if letter == "\n"]
        edges = document.offsets[breaks].tolist()
        words += [
            len(source[a:b].split()) for a, b in zip([0, *edges], [*edges, None], strict=True)
        ]
        starts = np.array([flag.start for flag in flags], int)
        finds = finding(source, [(flag.start, flag.end) for flag in flags], errors)
        confidence = np.array([flag.confidence for flag in flags], float)
        useful, counted = (
            finds.any(axis=0),
            [i for i, each in enumerate(errors) if not each.optional],
        )
        kinds += [errors[i].kind for i in counted]
        found_at += [confidence[finds[i]].max(initial=MISSED) for i in counted]
        error_places.append(before + np.searchsorted(edges, [errors[i].start for i in counted]))
        alarm_places.append(before + np.searchsorted(edges, starts[~useful]))
        alarm_at.append(confidence[~useful])
    return Outcome(
        np.array(words),
        np.array(kinds, str),
        np.concatenate(error_places),
        np.array(found_at),
        np.concatenate(alarm_places),
        np.concatenate(alarm_at),
    )


def pool(outcomes: Sequence[Outcome]) -> Outcome:
    """The outcome of several sets taken as one."""
    firsts = np.cumsum([0, *(len(outcome.words) for outcome in outcomes[:-1])])
    moved = [
        replace(each, error_places=each.error_places + at, alarm_places=each.alarm_places + at)
        for each, at in zip(outcomes, firsts, strict=True)
    ]
    return Outcome(*map(np.concatenate, zip(*map(astuple, moved), strict=True)))


def _percent(part: Floats, whole: Floats) -> Floats:
    return np.asarray(100 * part / np.where(whole > 0, whole, 1))


def _estimate(figures: Floats) -> Estimate:
    """The first is the set's own figure, and the rest are its resamples'."""
    return Estimate(float(figures[0]), *np.percentile(figures, [2.5, 97.5]).tolist())
