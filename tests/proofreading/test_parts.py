"""The proofreader's parts, against plain oracles."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram import NgramError, contexts_of
from ngram.proofreading.candidates import Candidates
from ngram.proofreading.density import USUAL, Density
from ngram.proofreading.edits import patch_of
from ngram.proofreading.learning import LearntModel
from ngram.proofreading.network import Inputs, Network
from ngram.proofreading.passage import last_of, next_of, sum_near
from ngram.proofreading.spelling import slip_cost, sound_of
from ngram.proofreading.training.examples import ranker_examples, read
from ngram.proofreading.training.fitting import fit, fresh_network, gradients, logistic_loss
from ngram.proofreading.training.injection import inject_errors
from ngram.proofreading.training.ranker import train
from ngram.proofreading.training.syntax import softmax_loss, train_syntax
from ngram.proofreading.weights import trained
from prose import story


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.integers(1, 5))
def test_neighbourhoods_match_loops(marks, reach):
    mask, size = np.array(marks), len(marks)
    for i in range(size):
        assert last_of(mask)[i] == max((j for j in range(i + 1) if marks[j]), default=0)
        assert next_of(mask)[i] == min((j for j in range(i, size) if marks[j]), default=size - 1)
        assert sum_near(mask, reach)[i] == sum(marks[max(i - reach, 0) : i + reach + 1]) - marks[i]


def test_likelihood_ratios_equal_scoring_the_whole_edited_text(story_model):
    text = "the tide watched teh harbour, without a word.\nevery gull called the the tide"
    reading = read(text, story_model)
    edits = Candidates(reading).between(0, len(reading.passage))

    def score(text):
        tokens = story_model.tokenizer.encode(text)
        return np.maximum(story_model.log_probs(contexts_of(tokens, 2), tokens), -20).sum()

    ratios = reading.likelihood.ratios(edits)
    assert len(set(edits.slip.tolist())) > 10
    for row in range(edits.size):
        edited = patch_of(reading.passage, edits, row).within(text, 0, len(text))
        if not read(edited, None).is_name.any():  # a name is scored as a stand-in
            assert ratios[row] == pytest.approx(score(edited) - score(text), abs=1e-3), edited


def test_common_slips_cost_less_than_odd_ones():
    assert slip_cost("begining", "beginning") < slip_cost("beginnong", "beginning")
    assert slip_cost("beginnong", "beginning") < slip_cost("begxnning", "beginning")
    assert sound_of("nolij") != sound_of("college")
    assert sound_of("fisical") == sound_of("physical")


@pytest.mark.parametrize("seed", range(4))
def test_injected_errors_are_labelled_so_that_mending_them_restores_the_text(seed):
    clean = story(60, seed)
    text, errors = inject_errors(clean, 30, seed)
    assert (text, errors) == inject_errors(clean, 30, seed)
    assert len(errors) == pytest.approx(0.03 * len(clean.split()), rel=0.25)
    for error in reversed(errors):
        assert text[error.start : error.end] == error.wrong != error.right
        text = text[: error.start] + error.right + text[error.end :]
    assert text == clean


def test_injection_follows_the_emphasis_on_each_kind():
    _, errors = inject_errors(story(40), 20, emphasis={"spelling": 0, "quotes": 100})
    kinds = [error.kind for error in errors]
    assert "spelling" not in kinds
    assert kinds.count("quotes") > len(kinds) / 2
    assert inject_errors("", 20) == ("", [])
    with pytest.raises(NgramError, match="rhyme"):
        inject_errors("A word.", emphasis={"rhyme": 1})


def test_a_learnt_model_sums_to_one_and_favours_what_it_learnt(story_model):
    tokens = story_model.tokenizer.encode("Zoë painted Tobin again and again.\n" * 30)
    learnt, contexts = LearntModel(story_model, tokens), contexts_of(tokens, 2)
    assert learnt.distribution(contexts[:12]).sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert learnt.log_probs(contexts, tokens).sum() > story_model.log_probs(contexts, tokens).sum()


def test_plain_errors_raise_the_density_of_their_kind_and_doubtful_ones_do_not():
    def shifts(log_odds, count, counted=None):
        density = Density(np.full(count, log_odds), np.zeros(count, int), 2000, trained().yardstick)
        return density.shifts(np.arange(2), counted)[:, 0]

    assert shifts(6.0, 20)[0] > np.log(20 / 2000 / USUAL) > shifts(-3.0, 200)[0]
    assert shifts(6.0, 20)[0] > shifts(6.0, 20)[1]
    assert shifts(6.0, 1, np.full(2, 6.0))[0] == shifts(6.0, 0)[0]  # none vouches for itself


@pytest.mark.parametrize("loss", [logistic_loss, softmax_loss])
def test_gradients_match_finite_differences(loss):
    draw = np.random.default_rng(1)
    inputs = Inputs(draw.normal(size=(6, 3)).astype(np.float32), draw.integers(0, 4, (6, 2)))
    targets = draw.integers(0, 2, (6, 2) if loss is logistic_loss else 6)
    network = fresh_network(inputs, 4, 2, [5, 2])
    _, slopes = gradients(network, inputs, targets, loss)
    parameters = [network.embeddings, *network.weights, *network.biases]
    for parameter, slope in zip(parameters, slopes, strict=True):
        for at in np.ndindex(parameter.shape):
            ends = []
            for step in (1e-3, -2e-3):
                parameter[at] += step
                ends.append(gradients(network, inputs, targets, loss)[0])
            parameter[at] += 1e-3
            assert slope[at] == pytest.approx((ends[0] - ends[1]) / 2e-3, abs=3e-3)


def test_a_fitted_network_takes_raw_numbers_and_survives_storage():
    draw = np.random.default_rng(0)
    inputs = Inputs(draw.normal(5, 3, (2000, 1)).astype(np.float32), draw.integers(0, 2, (2000, 1)))
    targets = ((inputs.numbers > 5) ^ (inputs.labels == 1)).astype(np.float32)
    network = fresh_network(inputs, 2, 4, [16, 1])
    fit(network, inputs, targets, epochs=12)
    stored = Network.from_arrays(network.to_arrays("test"), "test")
    assert ((stored(inputs) > 0) == targets).mean() > 0.95


def test_training_runs_from_books_to_weights(tmp_path, story_model):
    books = [story(80, seed) + "“Who is it?”\n“It is late.\n“Go home.”\n" for seed in range(2)]
    weights = train(books, story_model, [], train_syntax(books), passes=1, epochs=8)
    examples = next(ranker_examples(story(80, 9), story_model, weights.syntax, random.Random(1)))
    scores, mends = weights.ranker(examples.inputs)[:, 0], examples.targets[:, 0] == 1
    assert np.median(scores[mends]) > np.quantile(scores[~mends], 0.8)
    weights.save(tmp_path / "ranker.npz")
    assert "ranker.weights.0" in np.load(tmp_path / "ranker.npz", allow_pickle=False)
