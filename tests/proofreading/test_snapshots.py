"""Findings on whole texts, so that any change in behaviour shows as a diff.

After a change that was meant, `pytest tests/proofreading/test_snapshots.py --force-regen` writes
the snapshots again. The floors on precision and recall hold whatever the snapshots say.
"""

from functools import cache
from pathlib import Path

import pytest

import ngram
from ngram.evaluation.judging import Flags, judge, pool
from ngram.evaluation.labelled import read_sets
from ngram_corpora import DRAFT, LABELLED_SETS

PASSAGES = Path(__file__).parents[2] / "benchmarks" / "passages"
SNAPSHOTS = Path(__file__).with_name("snapshots")
SETS = {
    "modern": LABELLED_SETS[0],
    "conventions": LABELLED_SETS[1],
    "fresh-modern": PASSAGES / "modern.jsonl",
    "fresh-conventions": PASSAGES / "conventions.jsonl",
}
FLOORS = {  # precision and recall, in percent
    "modern": (90, 78),
    "conventions": (92, 95),
    "fresh-modern": (93, 78),
    "fresh-conventions": (82, 90),
}


@cache
def checked(name):
    """A labelled set's documents, and the findings in each by itself."""
    documents, proofreader = read_sets([SETS[name]])[0].documents, ngram.Proofreader()
    return documents, [proofreader.check([each.document])[0] for each in documents]


def listing(findings, prefix=""):
    return "".join(
        f"{prefix}{each.line}:{each.column} {each.kind} {each.confidence:.2f} "
        f"[{each.text}] -> {list(each.suggestions)} {each.message}\n"
        for each in findings
    )


def test_the_sample_draft(file_regression):
    found = listing(ngram.proofread(DRAFT).findings)
    file_regression.check(found, fullpath=SNAPSHOTS / "draft.txt", encoding="utf-8")


@pytest.mark.parametrize("name", SETS)
def test_a_labelled_set(name, file_regression):
    found = "".join(listing(each, f"{n}:") for n, each in enumerate(checked(name)[1], 1))
    file_regression.check(found, fullpath=SNAPSHOTS / f"{name}.txt", encoding="utf-8")


@pytest.mark.parametrize("name", SETS)
def test_precision_and_recall_stay_above_their_floors(name):
    documents, found = checked(name)
    flags = [Flags.of([(each.start, each.end) for each in findings]) for findings in found]
    scores, (precision, recall) = pool(list(map(judge, documents, flags))).scores(), FLOORS[name]
    assert scores.precision.value >= precision
    assert scores.recall.value >= recall
