import numpy as np
import pytest

import ngram
from ngram.models.sampling import Shaping
from ngram.models.sparse import ranked
from ngram.models.sparse.ranked import RankedDraws
from oracle import zipf_sentences

VOCAB, DRAWS = 60, 20_000
# `a` is less likely after `b` than backing off would make it, as in Katz's smoothing.
KATZ = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-99 <s> 0
-0.9 </s>
-0.2 a
-0.7 b 0.4
-1.4 <unk>

\\2-grams:
-2.5 b a
-1.1 b b

\\end\\
"""
SHAPINGS = [
    Shaping(0.1),
    Shaping(0.7),
    Shaping(1.6),
    Shaping(top_k=1),
    Shaping(0.8, top_k=3),
    Shaping(top_p=0.93),
    Shaping(1.3, top_p=0.9),
    Shaping(0.9, 25, 0.8),
]


@pytest.fixture(scope="module", params=["counted", "pruned", "order 0", "katz"])
def model(request, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("ranked"), request.param
    if name == "katz":
        (folder / "katz.arpa").write_text(KATZ)
        return ngram.import_arpa(folder / "katz.arpa", folder / "m")
    options = {"order": 3 * (name != "order 0"), "prune": int(name == "pruned")}
    return ngram.count_ids(zipf_sentences(500, VOCAB), folder / "m", tokenizer=VOCAB, **options)


@pytest.mark.parametrize("shaping", SHAPINGS, ids=str)
def test_draws_follow_the_shaped_distribution(model, shaping, monkeypatch):
    """Tokens that tie may stand in for one another, so the shares are compared in order."""
    monkeypatch.setattr(ranked, "SLOTS", 8)  # so that the sorted rows are often forgotten
    tokens = np.concatenate([[0], *zipf_sentences(3, VOCAB)])[:4] % model.vocab
    contexts = ngram.contexts_of(np.append(tokens, [model.vocab - 1, 0]), model.order)
    draw = RankedDraws(
        model, shaping.temperature, shaping.top_k or model.vocab, shaping.top_p or 1.0
    )
    for context, probs in zip(contexts, model.distribution(contexts), strict=True):
        weights = shaping(probs[None].astype(float))[0]
        drawn = draw(np.tile(context, (DRAWS, 1)), (np.arange(DRAWS) + 0.5) / DRAWS)
        shares = np.bincount(drawn, minlength=model.vocab) / DRAWS
        assert probs[drawn].min() >= 0.9999 * probs[weights > 0].min()
        assert shares @ probs == pytest.approx(weights @ probs / weights.sum(), rel=0.02)
        np.testing.assert_allclose(np.sort(shares), np.sort(weights / weights.sum()), atol=0.008)
