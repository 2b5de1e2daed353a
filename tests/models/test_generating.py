import tracemalloc

import numpy as np
import pytest

import ngram
from ngram.models.description import BUNDLED
from ngram.models.embedded import embedded_corpus
from ngram.models.sampling import Shaping
from prose import story


def test_samples_are_seeded_and_begin_with_the_prompt(story_model):
    def sample(count, seed):
        return list(ngram.sample(count, story_model, seed=seed, prompt="“Mara"))

    assert sample(3, 1) == sample(9, 1)[:3] != sample(3, 2)
    assert all(paragraph.startswith("“Mara") for paragraph in sample(9, 1))


def test_a_count_ratio_samples_only_what_it_saw(tmp_path):
    model = ngram.count(output=tmp_path / "m", texts="ann\nbob", tokenizer="char", smoothing="mle")
    assert set(ngram.sample(40, model)) == {"ann", "bob"}


@pytest.mark.parametrize(
    ("shaping", "expected"),
    [
        (Shaping(temperature=0), [0, 1, 0, 0]),
        (Shaping(temperature=0.5), [0.04, 0.25, 0.04, 0.01]),
        (Shaping(top_k=2), [0.2, 0.5, 0, 0]),
        (Shaping(top_p=0.8), [0.2, 0.5, 0.2, 0]),
        (Shaping(top_k=3, top_p=0.5), [0, 1, 0, 0]),
    ],
)
def test_shaping(shaping, expected):
    weights = shaping(np.array([[0.2, 0.5, 0.2, 0.1]]))[0]
    np.testing.assert_allclose(weights / weights.sum(), np.array(expected) / sum(expected))


def test_predicted_tokens_have_the_models_probabilities(story_model):
    best, *rest = ngram.predict("Mara watched the", story_model, top=story_model.vocab)
    tokens = story_model.tokenizer.encode("Mara watched the")[:-1]
    token = np.array([story_model.tokenizer.pieces.index(best.text)])
    assert best.probability == pytest.approx(
        np.exp(story_model.log_probs(tokens[None, -2:], token))[0]
    )
    assert best.probability >= rest[0].probability
    assert sum(found.probability for found in [best, *rest]) == pytest.approx(1)


def test_predicted_words_are_whole(tmp_path):
    model = ngram.count(output=tmp_path / "m", texts=story(), tokenizer="char", order=6)
    found = ngram.predict("Mara watched the", model, top=3, words=True)
    assert {word for word, _ in found} == {"harbour", "tide", "café"}
    assert 0.6 < sum(probability for _, probability in found) <= 1


def test_the_bundled_model():
    about = ngram.info()
    assert (about["order"], about["vocab"]) == (2, 20_000)
    assert sum(p.stat().st_size for p in BUNDLED.rglob("*") if p.is_file()) <= 20_000_000
    model = ngram.load()
    assert model.score("She opened the door.") > model.score("She door the opened.") + 5


def test_the_embedded_corpus_has_about_two_million_tokens():
    assert 1.8e6 < len(ngram.load().tokenizer.encode(embedded_corpus())) < 2.2e6


def test_a_prompt_may_end_in_a_straight_opening_quote(story_model):
    assert ngram.predict('Again. "', story_model) == ngram.predict("Again. “", story_model)


def test_many_whole_words_take_little_memory(story_model):
    few = ngram.predict("Mara", story_model, top=5, words=True)
    tracemalloc.start()
    many = ngram.predict("Mara", story_model, top=400, words=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(many) == 400 and [word for word, _ in many[:5]] == [word for word, _ in few]
    assert peak < 4 << 20
