"""How well each model proofreads, under Rohrer's rule and under the full proofreader."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ngram.api.querying import score
from ngram.errors import NgramError
from ngram.evaluation.contenders import contenders, split_corpus
from ngram.evaluation.corpus import FULL_VOCAB, ROHRER_VOCAB
from ngram.evaluation.judging import Outcome, Scores, judge, pool
from ngram.evaluation.labelled import LabelledSet
from ngram.models.base import Model
from ngram.models.dense import DenseModel
from ngram.models.inputs import Paths
from ngram.models.loading import load
from ngram.places import PathLike
from ngram.progress import stage
from ngram.proofreading.proofreader import Proofreader
from ngram.text.passages import ReadOptions
from ngram.text.tokenization.training import check_settings

# The threshold at which each method reports all that it can, for a precision-recall curve.
LOOSEST = {"surprise": 0.5, "ranker": 0.0}
POOLED = "all"


@dataclass(frozen=True)
class QualityRow:
    """One model and method on one set. `bits_per_byte` is under Kneser-Ney for all counts."""

    model: str
    order: int | None
    vocab: int | None
    smoothing: str | None
    bits_per_byte: float | None
    method: str
    set: str
    errors: int
    words: int
    scores: Scores
    by_kind: dict[str, tuple[int, Scores]]  # how many errors each kind has, and its figures
    curve: list[tuple[float, float]]  # recall and precision, if curves were asked for

    def as_json(self) -> dict[str, Any]:
        kinds = {k: {"errors": size, **_flat(scores)} for k, (size, scores) in self.by_kind.items()}
        row = {name: value for name, value in vars(self).items() if name != "scores"}
        del row["by_kind"], row["curve"]
        curve = {"curve": self.curve} if self.curve else {}
        return {**row, **_flat(self.scores), "by_kind": kinds, **curve}


def bench_quality(
    paths: Paths,
    sets: Sequence[LabelledSet],
    *,
    vocab: int = FULL_VOCAB,
    cube_vocab: int = ROHRER_VOCAB,
    mlp_steps: int = 0,
    models: PathLike | None = None,
    curves: bool = False,
    pooled: bool = False,
    encoding: str | None = None,
    paragraphs: str = "auto",
) -> Iterator[QualityRow]:
    """Train every model on `paths`, or on the embedded corpus, and judge it on each set.

    The folder `models` keeps the trained models, and a later run uses them again. `pooled` adds
    rows for all the sets taken as one.
    """
    if not sets:
        raise NgramError("there is no labelled set to measure on")
    for size in (vocab, cube_vocab):
        check_settings("bpe", size)
    with tempfile.TemporaryDirectory(prefix="ngram-bench-") as scratch:
        corpus = split_corpus(paths, ReadOptions(encoding, paragraphs), Path(scratch))
        for path in contenders(corpus, Path(models or scratch), (cube_vocab, vocab), mlp_steps):
            model = load(path)
            bits = score(corpus.test, model, paragraphs="lines").bits_per_byte
            yield from evaluate(model, "ranker", sets, curves, pooled, bits)
            if isinstance(model, DenseModel):
                model.smoothing = "mle"  # as Rohrer has it
            yield from evaluate(model, "surprise", sets, curves, pooled, bits)
            del model  # a cube must be gone before the next is built
    yield from evaluate(None, "ranker", sets, curves, pooled)


def evaluate(
    model: Model | None,
    method: str,
    sets: Sequence[LabelledSet],
    curves: bool = False,
    pooled: bool = False,
    bits_per_byte: float | None = None,
) -> Iterator[QualityRow]:
    """A row for each set, at the method's default threshold. None is no language model."""
    options: dict[str, Any] = {"method": method, "language_model": model is not None}
    usual = Proofreader(model, **options)
    loose = Proofreader(model, threshold=LOOSEST[method], **options) if curves else None
    kind = model.kind if model else "none"

    def row(name: str, outcome: Outcome, curve: list[tuple[float, float]]) -> QualityRow:
        kinds = zip(*np.unique(outcome.kinds, return_counts=True), strict=True)
        return QualityRow(
            model=kind,
            order=model.order if model else None,
            vocab=model.vocab if model else None,
            smoothing=getattr(model, "smoothing", None),
            bits_per_byte=bits_per_byte,
            method=method,
            set=name,
            errors=len(outcome.kinds),
            words=int(outcome.words.sum()),
            scores=outcome.scores(),
            by_kind={str(each): (int(size), outcome.scores(each)) for each, size in kinds},
            curve=curve,
        )

    outcomes = []
    for labelled in sets:
        doing = f"Proofreading {labelled.name} ({kind}, {method})"
        outcomes.append(_outcome(usual, labelled, doing))
        curve = _outcome(loose, labelled, doing).curve() if loose else []
        yield row(labelled.name, outcomes[-1], curve)
    if pooled:
        yield row(POOLED, pool(outcomes), [])


def _outcome(proofreader: Proofreader, labelled: LabelledSet, doing: str) -> Outcome:
    """Each document is checked by itself, so that none teaches another's names."""
    with stage(doing, len(labelled.documents)) as progress:

        def findings() -> Iterator[Any]:
            for document, _ in labelled.documents:
                yield proofreader.check([document])[0]
                progress.advance()

        return judge(labelled.documents, findings())


def _flat(scores: Scores) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, (value, low, high) in scores._asdict().items():
        flat |= {name: value, f"{name}_interval": [low, high]}
    return flat
