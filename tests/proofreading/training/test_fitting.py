"""Gradients, and training from books to weights."""

import random

import numpy as np
import pytest

from ngram.proofreading.ranking.classifier import Classifier, Inputs
from ngram.proofreading.training.examples import ranker_examples
from ngram.proofreading.training.fitting import (
    backward,
    fit,
    fresh_classifier,
    logistic_loss,
    shaped_like,
    softmax_loss,
)
from ngram.proofreading.training.ranker import train
from ngram.proofreading.training.syntax import train_syntax
from prose import story


@pytest.mark.parametrize("loss", [logistic_loss, softmax_loss])
def test_gradients_match_finite_differences(loss):
    draw = np.random.default_rng(1)
    inputs = Inputs(draw.normal(size=(6, 3)).astype(np.float32), draw.integers(0, 4, (6, 2)))
    targets = draw.integers(0, 2, (6, 2) if loss is logistic_loss else 6)
    network = fresh_classifier(inputs, 4, 2, [5, 2])
    size = sum(each.size for each in network.parameters)
    slopes, spare = (shaped_like(network, np.zeros(size, np.float32)) for _ in range(2))
    backward(network, inputs, targets, loss, slopes)
    for parameter, slope in zip(network.parameters, slopes.parameters, strict=True):
        for at in np.ndindex(parameter.shape):
            ends = []
            for step in (1e-3, -2e-3):
                parameter[at] += step
                ends.append(backward(network, inputs, targets, loss, spare))
            parameter[at] += 1e-3
            assert slope[at] == pytest.approx((ends[0] - ends[1]) / 2e-3, abs=3e-3)


def test_a_fitted_network_takes_raw_numbers_and_survives_storage():
    draw = np.random.default_rng(0)
    inputs = Inputs(draw.normal(5, 3, (2000, 1)).astype(np.float32), draw.integers(0, 2, (2000, 1)))
    targets = ((inputs.numbers > 5) ^ (inputs.labels == 1)).astype(np.float32)
    network = fresh_classifier(inputs, 2, 4, [16, 1])
    network = fit(network, inputs, targets, epochs=12)
    stored = Classifier.from_arrays(network.to_arrays("test"), "test")
    assert ((stored(inputs) > 0) == targets).mean() > 0.95


def test_training_runs_from_books_to_weights(tmp_path, story_model):
    books = [story(80, seed) + "“Who is it?”\n“It is late.\n“Go home.”\n" for seed in range(2)]
    weights = train(books, story_model, [], train_syntax(books), passes=1, epochs=8)
    examples = next(ranker_examples(story(80, 9), story_model, weights.syntax, random.Random(1)))
    scores, mends = weights.ranker(examples.inputs)[:, 0], examples.targets[:, 0] == 1
    assert np.median(scores[mends]) > np.quantile(scores[~mends], 0.8)
    weights.save(tmp_path / "ranker.npz")
    assert "ranker.weights.0" in np.load(tmp_path / "ranker.npz", allow_pickle=False)
