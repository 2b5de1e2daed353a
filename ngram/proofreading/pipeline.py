"""The proofreader's steps in order: analyse, propose and rank, apply rules, calibrate, merge."""

from collections.abc import Iterable, Sequence
from math import exp

import numpy as np

from ngram.arrays import Floats
from ngram.models.base import Model
from ngram.progress import note
from ngram.proofreading.analysis.book_stats import BookStats
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import Tokens
from ngram.proofreading.analysis.vocabulary import Vocabulary
from ngram.proofreading.detections import Detection
from ngram.proofreading.findings import KINDS, Evidence
from ngram.proofreading.ranking.calibration import Density
from ngram.proofreading.ranking.classifier import sigmoid
from ngram.proofreading.ranking.explaining import Explainer
from ngram.proofreading.ranking.ranker import rank
from ngram.proofreading.ranking.weights import trained
from ngram.proofreading.rules import apply_rules

LEAST_PRIORITY = 0.005
FOREIGN_WORDS = 12  # fewer than this in another language are passed over without a note


class Pipeline:
    """Checks one book. `text` and the `learnt` texts have one paragraph a line."""

    def __init__(
        self,
        text: str,
        model: Model | None,
        accepted: Iterable[str] = (),
        learnt: Sequence[str] = (),
    ) -> None:
        self.model, self.vocabulary = model, Vocabulary(accepted)
        self.tokens = Tokens(text, self.vocabulary)
        others = [Tokens(each, self.vocabulary) for each in learnt]
        self.stats = BookStats(self.vocabulary, [self.tokens, *others])
        self._density: Density | None = None

    def check(self, cutoff: float, tokens: Tokens | None = None) -> list[Detection]:
        """The detections of at least this priority, in text order.

        The first call checks the whole text, and finds how dense its errors are. Later calls may
        give a part of it, as since edited.
        """
        tokens = self.tokens if tokens is None else tokens
        context, networks = Context(tokens, self.stats, self.model), trained()
        ranking, ruled = rank(context, networks), list(apply_rules(context))
        log_odds = ranking.located[ranking.best]
        if self._density is None:
            self._note_language(context)
            words = int((tokens.is_word & ~context.foreign).sum())
            self._density = Density(log_odds, ranking.kinds, words, networks.calibration)
        shifts = self._density.shifts(ranking.kinds, log_odds)
        explainer, least = Explainer(context, ranking), max(cutoff, LEAST_PRIORITY)
        ranked = [
            _calibrated(explainer.detection(int(ranking.best[i]), float(log_odds[i])), shifts[i])
            for i in np.flatnonzero(sigmoid(log_odds + shifts[:, 0]) >= least)
        ]
        by_kind = dict(zip(KINDS, self._density.shifts(np.arange(len(KINDS))), strict=True))
        by_rules = [_calibrated(each, by_kind[each.kind]) for each in ruled]
        merged = _merged(by_rules, ranked, len(tokens.text))
        return [each for each in merged if each.priority >= least]

    @staticmethod
    def _note_language(context: Context) -> None:
        foreign = int((context.foreign & context.tokens.is_word).sum())
        if foreign >= FOREIGN_WORDS or 2 * foreign > context.tokens.words:
            note(f"{foreign:,} words seem not to be English, and were not checked.")


def _calibrated(detection: Detection, shifts: Floats) -> Detection:
    detail = f"errors of this kind seem {exp(shifts[1]):.2g} times as common here as usual"
    evidence = (*detection.evidence, Evidence("density", detail))
    priority, confidence = sigmoid(detection.log_odds + shifts).tolist()
    return detection._replace(evidence=evidence, priority=priority, confidence=confidence)


def _merged(by_rules: list[Detection], ranked: list[Detection], size: int) -> list[Detection]:
    """One detection for each mistake. Where a rule and the ranker agree, the rule explains it."""
    kept: list[Detection] = []
    owner = np.full(size + 1, -1, np.int32)
    sure = [each for each in by_rules if each.log_odds >= 0]
    unsure = [each for each in by_rules if each.log_odds < 0]
    for group in (sure, unsure + ranked):
        for each in sorted(group, key=lambda each: -each.priority):
            rival = int(owner[each.start : each.end].max(initial=-1))
            if rival < 0:
                owner[each.start : each.end] = len(kept)
                kept.append(each)
            else:
                kept[rival] = kept[rival]._replace(
                    priority=max(kept[rival].priority, each.priority),
                    confidence=max(kept[rival].confidence, each.confidence),
                )
    return sorted(kept, key=lambda each: each.start)
