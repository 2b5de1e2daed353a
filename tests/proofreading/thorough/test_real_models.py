"""The thorough check on the real models: `pytest -m real_models`, which downloads them."""

import subprocess
import sys

import pytest

import ngram
from ngram.evaluation.judging import Flags, judge, pool
from ngram.evaluation.labelled import read_sets
from ngram_corpora import LABELLED_SETS

pytestmark = pytest.mark.real_models


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (
            "She put the kettle on and looked out of window at the empty street below.",
            "She put the kettle on and looked out of the window at the empty street below.",
        ),
        (
            "The captain told us that the engines would never last if we pushed then so hard.",
            "The captain told us that the engines would never last if we pushed them so hard.",
        ),
    ],
)
def test_it_mends_what_needs_the_whole_sentence(wrong, right):
    proofreader = ngram.Proofreader(thorough=True)
    (found,) = proofreader.check(wrong)
    assert wrong[: found.start] + found.suggestions[0] + wrong[found.end :] == right
    assert {"tagger", "verifier"} <= dict(found.evidence).keys()
    assert not proofreader.check(right)


def test_precision_and_recall_stay_above_their_floors():
    documents, proofreader = (
        read_sets(LABELLED_SETS[:1])[0].documents,
        ngram.Proofreader(thorough=True),
    )
    found = [proofreader.check(each.document) for each in documents]
    flags = [Flags.of([(each.start, each.end) for each in findings]) for findings in found]
    scores = pool(list(map(judge, documents, flags))).scores()
    assert scores.precision.value >= 88
    assert scores.recall.value >= 84


def test_once_installed_it_needs_no_network_and_no_pytorch():
    ngram.Proofreader(thorough=True)
    script = """if True:
        import socket, sys
        socket.socket.connect = None
        import ngram
        assert ngram.Proofreader(thorough=True).check("He was to tired to go any further that day.")
        assert "torch" not in sys.modules
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
