"""Small models that each format version wrote still open, and score as they did then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ngram

FOLDER = Path(__file__).with_name("formats")
EXPECTED = json.loads((FOLDER / "scores.json").read_text("utf-8"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", EXPECTED["models"])
def test_it_scores_as_it_did(tmp_path, name, line_end):
    path = shutil.copytree(FOLDER / name, tmp_path / "m")
    for text in path.rglob("*.json"):
        text.write_bytes(text.read_bytes().replace(b"\n", line_end))
    assert ngram.info(path)["format"] == int(name[0])
    scores = ngram.score_batch(EXPECTED["lines"], path).log_probs
    np.testing.assert_allclose(scores, EXPECTED["models"][name], rtol=1e-5)


def test_format_1_can_be_added_to(tmp_path):
    old = FOLDER / "1/whitespace.zarr"
    new = ngram.update(old, output=tmp_path / "m", texts="a new line")
    assert new.details()["tokens"] == ngram.info(old)["tokens"] + 4
