"""Sources to a stream of tokens."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ngram.arrays import Ints
from ngram.progress import stage
from ngram.text.passages import Passage, ReadOptions, read_passages
from ngram.text.ragged import take_rows
from ngram.text.sources import Source
from ngram.text.tokenization.tokenizer import Tokenizer
from ngram.text.tokenization.words import split_points
from ngram.threads import in_order


class Tokens(NamedTuple):
    """A stretch of tokens, and the bytes of folded text that they stand for.

    `unknown` has a row for each unknown word: where its tokens start and end.
    """

    ids: Ints
    size: int
    continued: bool
    unknown: Ints


def token_stream(
    sources: Sequence[Source], tokenizer: Tokenizer, reading: ReadOptions, threads: int, doing: str
) -> Generator[Tokens, None, None]:
    """The very tokens that `count` counts, with a heartbeat that says what one is `doing`."""

    def encode(passage: Passage) -> Tokens:
        words = split_points(passage.points, tokenizer.ready)
        encoded = tokenizer.encode_words(words, passage.continued)
        size, unknown = int(encoded.sizes.take(words.ids).sum()), tokenizer.unknown_words(encoded)
        spans = encoded.indptr[unknown[:, None] + [0, 1]]
        return Tokens(encoded.tokens, size, passage.continued, spans)

    reading = ReadOptions(reading.encoding, reading.paragraphs, tokenizer.ready)
    with stage(doing, sum(source.size for source in sources)) as progress:
        yield from in_order(encode, read_passages(sources, reading, progress.advance), threads)


def as_lines(tokens: Tokens, tokenizer: Tokenizer) -> bytes:
    """UTF-8 pieces with spaces between, and a line end for each boundary."""
    text = take_rows(*tokenizer.lined_pieces, tokens.ids.view(np.int32))[0].tobytes()
    text = text.replace(b"\n ", b"\n")
    return text if tokens.continued else text.removeprefix(b" ")
