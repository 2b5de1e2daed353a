"""The models that the quality benchmark compares, trained on one corpus and kept in a folder."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ngram.api.building import count_ids
from ngram.arrays import Ints
from ngram.errors import NgramError
from ngram.evaluation.corpus import ROHRER_VOCAB, deal_paragraphs
from ngram.models.dense import DenseModel
from ngram.models.dense.room import dense_bytes, room
from ngram.models.inputs import Paths, read_corpus
from ngram.models.mixture import mix
from ngram.models.mlp.recipe import Recipe
from ngram.models.mlp.training import fit
from ngram.models.random import RandomModel
from ngram.progress import note
from ngram.text.passages import ReadOptions
from ngram.text.tokenization.tokenizer import Tokenizer

# Of every 50 paragraphs, one fits the mixture's weights and one measures bits per byte.
HELD_OUT, CYCLE = {3: 1, 7: 2}, 50
STAMP = "benchmark.json"


class Corpus(NamedTuple):
    """Three files, with one paragraph a line."""

    train: Path
    validation: Path
    test: Path


def split_corpus(paths: Paths, reading: ReadOptions, scratch: Path) -> Corpus:
    corpus = Corpus(*(scratch / f"{name}.txt" for name in Corpus._fields))
    deal_paragraphs(paths, reading, corpus, lambda number: HELD_OUT.get(number % CYCLE, 0))
    return corpus


def contenders(corpus: Corpus, folder: Path, vocabs: tuple[int, int], steps: int) -> Iterator[Path]:
    """Each model's path, as soon as it is trained. Those already in `folder` are used again."""
    _stamp(folder, corpus, {"vocabs": list(vocabs), "mlp_steps": steps})
    small, large = vocabs

    @cache
    def tokenized(vocab: int) -> tuple[Tokenizer, Ints]:
        return read_corpus(corpus.train, vocab=vocab, paragraphs="lines")

    def place(model: str, order: int, vocab: int) -> Path:
        return folder / f"{model}-{order}-{vocab}.zarr"

    sparse, mlp = ("sparse", 2, large), ("mlp", Recipe.order, large)
    for model, order, vocab in dict.fromkeys(
        [
            ("random", 2, min(small, ROHRER_VOCAB)),
            ("dense", 1, large),
            ("dense", 2, small),
            ("sparse", 2, small),
            sparse,
            mlp,
            ("mixture", Recipe.order, large),
        ]
    ):
        path = place(model, order, vocab)
        if model == "dense" and dense_bytes(vocab, order) > room():
            note(f"Leaving out dense order {order} at {vocab:,} tokens, which would not fit.")
            continue
        if path.exists():
            pass
        elif model == "mixture":
            mix([place(*sparse), place(*mlp)], corpus.validation, path, paragraphs="lines")
        elif model == "random":
            RandomModel(tokenized(vocab)[0]).save(path)
        elif model == "dense":
            DenseModel.of_tokens(*tokenized(vocab), order).save(path)
        elif model == "mlp":
            fit(*tokenized(vocab), Recipe(steps=steps))[0].save(path)
        else:
            count_ids([tokenized(vocab)[1]], path, tokenizer=tokenized(vocab)[0], order=order)
        yield path


def _stamp(folder: Path, corpus: Corpus, settings: dict[str, object]) -> None:
    """Record what the folder's models come from, and refuse a folder that has others."""
    with corpus.train.open("rb") as file:
        stamp = json.dumps({"corpus": hashlib.file_digest(file, "sha256").hexdigest(), **settings})
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.glob("*.zarr")):
        (folder / STAMP).write_text(stamp)
    elif not (folder / STAMP).exists() or (folder / STAMP).read_text() != stamp:
        raise NgramError(
            f"the models in {folder} come from another corpus or other options: name a new folder"
        )
