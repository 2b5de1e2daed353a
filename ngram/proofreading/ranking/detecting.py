"""From candidate edits to detections: calibrate their odds, and explain the likely ones."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.tokens import marked
from ngram.proofreading.calibration import calibrated
from ngram.proofreading.candidates.generate import Candidates
from ngram.proofreading.detections import Detection
from ngram.proofreading.ranking.explaining import Explainer
from ngram.proofreading.ranking.habits import BookHabits
from ngram.proofreading.ranking.ranker import OF_SPELLING, Ranking
from ngram.proofreading.ranking.unlisted_words import RECURRING_CONTEXT, UnlistedWords


def detect(
    candidates: Candidates, ranking: Ranking, habits: BookHabits, least: float
) -> Iterator[Detection]:
    """The detections whose log odds are at least `least`."""
    context = candidates.context
    explainer, terms = Explainer(context, ranking), habits.terms(context, ranking)
    log_odds = calibrated("ranker", terms)
    spelling = np.isin(ranking.edits.error_type[ranking.best], OF_SPELLING)
    for i in marked((log_odds >= least) & ~spelling):
        found = explainer.detection(int(ranking.best[i]), float(log_odds[i]))
        yield found._replace(
            terms=("ranker", {name: float(each[i]) for name, each in terms.items()})
        )

    unlisted, rows = (
        UnlistedWords(context, candidates.speller, habits.carelessness),
        ranking.respellings(),
    )
    for token in marked(candidates.unlisted):
        row = rows.get(token)
        if row is None and context.tokens.capital[token]:
            continue  # like no word, and with a capital: a name
        own = unlisted.terms(
            token, RECURRING_CONTEXT if row is None else float(ranking.located[row])
        )
        if (odds := calibrated("spelling", own)) >= least:
            found = (
                explainer.unknown_word(token, odds)
                if row is None
                else explainer.detection(row, odds)
            )
            yield found._replace(terms=("spelling", own))
