import numpy as np
import pytest

from ngram.evaluation.calibrating import PRIORS, UNLABELLED, fit
from ngram.proofreading.calibration import weights


def test_enough_examples_overrule_the_guess_and_none_leave_it():
    draw = np.random.default_rng(0)
    odds = draw.normal(0, 2, 20_000)
    real = draw.random(len(odds)) < 1 / (1 + np.exp(1 - 0.5 * odds))
    examples = [({"bias": 1.0, "odds": x}, y, 1.0) for x, y in zip(odds, real, strict=True)]
    expected = {"odds": 0.5, "unseen": -2, "bias": -1 + UNLABELLED}
    assert fit(examples, {"odds": 1, "unseen": -2}) == pytest.approx(expected, abs=0.05)


def test_the_packaged_constants_cover_every_guess():
    assert all(set(prior) <= set(weights()[stage]) for stage, prior in PRIORS.items())
