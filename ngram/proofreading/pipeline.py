"""The proofreader's steps in order: analyse, propose, rank, apply rules, and merge."""

from collections.abc import Callable, Iterable, Sequence
from math import log
from typing import NamedTuple

from ngram.models.base import Model
from ngram.proofreading.analysis.book_stats import BookStats
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import Tokens, before
from ngram.proofreading.analysis.vocabulary import Vocabulary
from ngram.proofreading.candidates.generate import Candidates
from ngram.proofreading.detections import LIKELY, Detection, chance_of, log_odds_of, merged
from ngram.proofreading.ranking.detecting import detect
from ngram.proofreading.ranking.habits import BookHabits
from ngram.proofreading.ranking.ranker import rank
from ngram.proofreading.ranking.weights import TrainedNetworks, trained
from ngram.proofreading.rules import apply_rules

LEAST_PRIORITY, REVIEWED_PRIORITY = 0.005, 0.015  # the least that is ever shown, and reviewed
# A book with fewer likely mistakes than a typical draft has fewer real ones among the rest, too.
TYPICAL_RATE, RATE_PRIOR, CLEANNESS_WEIGHT = 0.002, 3_000, 0.8  # for each word; words; a power
# A further step, which may add detections and change the odds of those that it is given.
Review = Callable[[Context, list[Detection]], list[Detection]]


class Cutoff(NamedTuple):
    """Which detections are shown.

    All of at least this `priority` are. Less likely ones follow, down to the `floor`, as long as
    the false alarms expected in all stay under so many `alarms` for each 1,000 words. The kinds
    and rules in `ignore` are not shown, and use up none of those.
    """

    priority: float
    floor: float = 1.0
    alarms: float = 0.0
    ignore: frozenset[str] = frozenset()

    def wanted(self, detections: list[Detection]) -> list[Detection]:
        """Those whose kind and rule are not turned off."""
        return [each for each in detections if self.ignore.isdisjoint((each.kind, each.rule))]

    def least(self, detections: list[Detection], words: int) -> float:
        """The least priority to show of a whole book's detections."""
        least, room = self.priority, self.alarms * words / 1000
        for priority in sorted((each.priority for each in self.wanted(detections)), reverse=True):
            room -= 1 - priority
            if room < 0 or priority < self.floor:
                break
            least = min(least, priority)
        return max(least, LEAST_PRIORITY)


class Pipeline:
    """Checks one book. `text` and the `learnt` texts have one paragraph a line."""

    def __init__(
        self,
        text: str,
        model: Model | None,
        accepted: Iterable[str] = (),
        learnt: Sequence[str] = (),
        variety: str | None = None,
        review: Review | None = None,
        networks: TrainedNetworks | None = None,
    ) -> None:
        self.model, self.vocabulary = model, Vocabulary(accepted)
        self.tokens = Tokens(text, self.vocabulary)
        others = [Tokens(each, self.vocabulary) for each in learnt]
        self.stats = BookStats(self.vocabulary, [self.tokens, *others])
        self.foreign: list[int] = []  # where each paragraph in another language begins
        self._variety, self._review, self._networks = variety, review, networks or trained()
        self._habits: BookHabits | None = None
        self._cleanness: float | None = None
        self._least = 1.0

    def check(self, cutoff: Cutoff, tokens: Tokens | None = None) -> list[Detection]:
        """The detections that pass the cutoff, in text order.

        The first call checks the whole text, and learns the book's habits. Later calls may give a
        part of it, as since edited.
        """
        tokens = self.tokens if tokens is None else tokens
        context = Context(tokens, self.stats, self.model, self._variety)
        candidates = Candidates(context)
        ranking = rank(candidates, self._networks)
        if self._habits is None:
            self._habits = BookHabits(context, ranking, self._networks.calibration)
            firsts = context.foreign & ~tokens.is_end & before(tokens.is_end)
            self.foreign = tokens.starts[firsts].tolist()
        # Likely detections are always made, since they tell how clean the book is.
        lowest = min(cutoff.priority, cutoff.floor, REVIEWED_PRIORITY if self._review else LIKELY)
        considered = log_odds_of(max(lowest, LEAST_PRIORITY))
        ranked = list(detect(candidates, ranking, self._habits, considered))
        found = merged([*apply_rules(context), *ranked], len(tokens.text))
        if self._review:
            found = self._review(context, found)
        if self._cleanness is None:
            likely = sum(each.log_odds >= log_odds_of(LIKELY) for each in found)
            rate = (likely + TYPICAL_RATE * RATE_PRIOR) / (tokens.words + RATE_PRIOR)
            self._cleanness = CLEANNESS_WEIGHT * min(log(rate / TYPICAL_RATE), 0)
            self._least = cutoff.least(found, tokens.words)
        return [
            each._replace(confidence=chance_of(each.log_odds + self._cleanness))
            for each in cutoff.wanted(found)
            if each.priority >= self._least
        ]
