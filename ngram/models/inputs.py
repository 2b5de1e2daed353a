"""The arguments that say which text to read, turned into sources and tokens."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ngram.arrays import Ints
from ngram.budget import Budget
from ngram.counting.pipeline import empty_corpus
from ngram.errors import NgramError
from ngram.models.base import Model
from ngram.models.embedded import embedded_source
from ngram.places import PathLike, as_list, locate
from ngram.progress import note
from ngram.storage.arrays import Stored
from ngram.storage.manifest import check_path
from ngram.storage.tokenizers import stored_tokenizer
from ngram.text.passages import ReadOptions, read_passages
from ngram.text.sources import Source, find_sources
from ngram.text.tokenization.stream import token_stream
from ngram.text.tokenization.tokenizer import IDS, WHITESPACE, Tokenizer, check_text
from ngram.text.tokenization.training import KINDS, check_settings, train
from ngram.text.tokenization.words import split_points

Paths = PathLike | Iterable[PathLike]
Texts = str | Iterable[str] | None


def as_texts(texts: str | Iterable[str]) -> Iterable[str]:
    """One string or several, as several."""
    if isinstance(texts, str) or not _is_several(texts):
        check_text(texts)
        return [str(texts)]
    return texts


def _is_several(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, bytes | bytearray)


def text_sources(
    paths: Paths, texts: Texts, reading: ReadOptions
) -> tuple[list[Source], ReadOptions]:
    """The files under `paths`, or else `texts`, which have one paragraph a line."""
    given: list[Any] = as_list(paths) if _is_several(paths) else [paths]
    listed = [check_path(path) for path in given]
    if texts is not None:
        if listed:
            raise NgramError("give paths or texts, not both")
        source = Source.of_lines(as_texts(texts))
        return [source], ReadOptions("utf-8", "lines", reading.ready)
    if not listed and paths != ():
        raise NgramError("the corpus is empty: the list of paths has nothing in it")
    sources = find_sources(listed, announce=True)
    if listed and not sources:
        raise NgramError(f"the corpus is empty: {listed[0]} holds no text files")
    return sources, reading


def corpus_sources(
    paths: Paths, texts: Texts, reading: ReadOptions
) -> tuple[list[Source], ReadOptions]:
    """As `text_sources`, with the embedded corpus when no text is named."""
    sources, reading = text_sources(paths, texts, reading)
    if sources:
        return sources, reading
    note(
        "No text was named (- is standard input), so this is the embedded corpus: synthetic text"
        " sampled from the bundled model. For real books, name a folder, or use --corpus novels,"
        " which downloads some as `ngram fetch novels` does."
    )
    return [embedded_source()], ReadOptions("utf-8", "lines", reading.ready)


def choose_tokenizer(
    tokenizer: Tokenizer | Model | PathLike, vocab: int
) -> tuple[str, Tokenizer | None]:
    """Its kind, and the tokenizer itself unless it is yet to be trained."""
    if isinstance(tokenizer, str) and (tokenizer in KINDS or not locate(tokenizer).exists()):
        check_settings(tokenizer, vocab)
        return tokenizer, None
    if isinstance(tokenizer, Model) and tokenizer.kind != "kenlm":
        tokenizer = tokenizer.tokenizer
    elif not isinstance(tokenizer, Tokenizer):
        with Stored(tokenizer) as stored:
            tokenizer = stored_tokenizer(stored)
    return tokenizer.kind, tokenizer


def read_corpus(
    paths: Paths = (),
    *,
    texts: Texts = None,
    tokenizer: Tokenizer | PathLike = "bpe",
    vocab: int = 20_000,
    encoding: str | None = None,
    paragraphs: str = "auto",
) -> tuple[Tokenizer, Ints]:
    """A tokenizer and all of a corpus's tokens in memory, for models that need them so."""
    kind, given = choose_tokenizer(tokenizer, vocab)
    sources, reading = corpus_sources(
        paths, texts, ReadOptions(encoding, paragraphs, kind in (WHITESPACE, IDS))
    )
    if given:
        stream = token_stream(sources, given, reading, Budget.of().threads, "Reading")
        parts = [tokens.ids for tokens in stream]
    else:
        blocks = []
        for passage in read_passages(sources, reading, lambda *_: None):
            words = split_points(passage.points, reading.ready)
            if len(words.ids):
                blocks.append((words.distinct, words.ids, passage.continued))
        if blocks:
            given = train(((d, np.bincount(ids)) for d, ids, _ in blocks), kind, vocab)
        parts = [given.encode_ids(*block).tokens for block in blocks] if given else []
    if not given or not any(map(len, parts)):
        raise empty_corpus()
    return given, np.concatenate(parts)
