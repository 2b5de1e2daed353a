import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram.evaluation.judging import MISSED, Outcome
from ngram.evaluation.resampling import resample

scores = st.lists(st.integers(0, 6), max_size=15)


def outcome(found, false, paragraphs=1):
    """Errors and false alarms are dealt to paragraphs of 1,000 words in turn."""
    return Outcome(
        np.full(paragraphs, 1000),
        np.array(["any"] * len(found), str),
        np.arange(len(found)) % paragraphs,
        np.array(found, float),
        np.arange(len(false)) % paragraphs,
        np.array(false, float),
    )


@given(scores, scores, st.integers(0, 3), st.integers(0, 10))
def test_figures_equal_a_walk_down_the_flags(found, false, missed, limit):
    recall = precision = hits = alarms = 0
    for score in range(6, -1, -1):
        gained, cost = found.count(score), false.count(score)
        if alarms <= limit:
            recall += gained * (min((limit - alarms) / cost, 1) if cost else 1)
        hits, alarms = hits + gained, alarms + cost
        precision += gained * hits / max(hits + alarms, 1)
    merit = resample(outcome(found + [MISSED] * missed, false), limit).merit()
    errors = max(len(found) + missed, 1)
    assert merit.recall_at_limit.value == pytest.approx(100 * recall / errors)
    assert merit.average_precision.value == pytest.approx(100 * precision / errors)


def test_pairing_shows_a_lead_that_separate_intervals_hide():
    better, worse = (
        resample(outcome([1] * found + [MISSED] * (400 - found), [], 400), 1)
        for found in (208, 200)
    )
    assert worse.merit().recall_at_limit == pytest.approx((50, 45.1, 54.9), abs=0.7)
    assert better.lead_over(worse).recall_at_limit == pytest.approx((2, 0.75, 3.5), abs=0.3)
    assert better.lead_over(better).average_precision == (0, 0, 0)
