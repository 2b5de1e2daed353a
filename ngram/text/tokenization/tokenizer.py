"""Words to tokens, and tokens back to text."""

import io
import re
import threading
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sentencepiece import SentencePieceProcessor

from ngram.arrays import Bools, Ints
from ngram.errors import NgramError
from ngram.text.characters import code_points
from ngram.text.ragged import RaggedRows, from_lists, take_rows, with_room
from ngram.text.tokenization.word_table import WordTable
from ngram.text.tokenization.words import (
    Spellings,
    Words,
    folded_bytes,
    join_spellings,
    split_points,
)

BOUNDARY = 0
BOUNDARY_PIECE, START_PIECE, UNKNOWN_PIECE = "</s>", "<s>", "<unk>"
PIECE_KINDS = ("bpe", "unigram", "char")
WHITESPACE, IDS = "whitespace", "ids"
# The table of encoded words starts afresh past either size, which holds it under 60 MB.
MOST_CACHED_WORDS, MOST_CACHED_TOKENS = 1 << 20, 1 << 22
ENCODED_AT_ONCE = 1 << 15  # SentencePiece answers in Python lists, at 100 bytes or more a word
_NUMBER = re.compile("[1-9][0-9]{0,8}")


def id_type(vocab: int) -> np.dtype[Any]:
    """The narrowest type that holds every id up to `vocab` itself."""
    return np.dtype(np.uint16 if vocab < 1 << 16 else np.uint32)


def check_text(text: object) -> None:
    if not isinstance(text, str):
        advice = ": decode it first" if isinstance(text, bytes | bytearray) else ""
        raise NgramError(f"text must be a string, not {type(text).__name__}{advice}")


def check_ids(ids: Ints, greatest: int) -> Ints:
    """The ids, if they are from 0 to `greatest`. Kernels check no bounds, so their callers do."""
    kind = ids.dtype.kind
    if ids.size and (kind not in "iu" or ids.max() > greatest or (kind == "i" and ids.min() < 0)):
        raise NgramError(f"token ids must be whole numbers below {greatest:,}")
    return ids


class Encoded(NamedTuple):
    """Tokens, where each word's tokens start, and the size of each distinct word when folded."""

    tokens: Ints
    indptr: Ints
    sizes: Ints


class Tokenizer(ABC):
    """A dictionary of `vocab` tokens, of which the first is the paragraph boundary."""

    kind: str
    data: bytes
    vocab: int
    unknown: int

    @property
    def ready(self) -> bool:
        """Whether it takes ready-made words, one sentence a line, rather than prose."""
        return self.kind in (WHITESPACE, IDS)

    @property
    @abstractmethod
    def pieces(self) -> list[str]:
        """Each token as `tokenize` and `export` write it."""

    @cached_property
    def unspelled(self) -> Bools:
        """For each id up to `vocab`, whether it stands for something that the dictionary lacks."""
        flags = np.zeros(self.vocab + 1, bool)
        flags[self.unknown] = True
        if not self.ready and self.pieces[2:3] == ["<0x00>"]:
            flags[2:258] = True  # bytes
        return flags

    @cached_property
    def spaced_pieces(self) -> tuple[Ints, Ints]:
        """Each piece after a space, then `<unk>` and `<s>`, as rows of UTF-8 bytes."""
        data = np.frombuffer(self._spaced() + f" {UNKNOWN_PIECE} {START_PIECE}".encode(), np.uint8)
        return data, np.append(np.flatnonzero(data == ord(" ")), len(data))

    @cached_property
    def lined_pieces(self) -> tuple[Ints, Ints]:
        """The same, with a line end for the boundary."""
        data, indptr = self.spaced_pieces
        data, skipped = data[len(BOUNDARY_PIECE) :].copy(), len(BOUNDARY_PIECE)
        data[0] = ord("\n")
        return data, np.maximum(indptr - skipped, 0)

    def piece(self, token: int) -> str:
        """One of `pieces`, without the memory that millions of strings take."""
        if not 0 <= token <= self.vocab + 1:
            raise NgramError(f"token ids must be whole numbers below {self.vocab:,}")
        data, indptr = self.spaced_pieces
        return str(data.data[indptr[token] + 1 : indptr[token + 1]], "utf-8", "replace")

    def _spaced(self) -> bytes:
        return "".join(f" {piece}" for piece in self.pieces).encode()

    def encode(self, text: str) -> Ints:
        """The tokens of text that has one paragraph a line, each paragraph ended by 0."""
        return self.encode_words(self.split(text))[0]

    def split(self, text: str) -> Words:
        check_text(text)
        return split_points(code_points(text if text.endswith("\n") else text + "\n"), self.ready)

    def encode_words(self, words: Words, continued: bool = False) -> Encoded:
        """The words' tokens. `continued` says that the first does not begin a paragraph."""
        return self.encode_ids(words.distinct, words.ids, continued)

    @abstractmethod
    def encode_ids(self, distinct: Spellings, ids: Ints, continued: bool) -> Encoded:
        """As `encode_words`, for words given as places in `distinct`."""

    @abstractmethod
    def encode_spellings(self, spellings: Sequence[str]) -> tuple[Ints, Ints]:
        """The tokens of each folded spelling, end to end, and where each one's tokens start."""

    def unknown_words(self, encoded: Encoded) -> Ints:
        """The places of the words that need a token that is `unspelled`."""
        strange = np.flatnonzero(self.unspelled.take(encoded.tokens))
        words = np.searchsorted(encoded.indptr, strange, "right") - 1
        return words[np.diff(words, prepend=-1) > 0]

    def decode(self, tokens: Ints) -> str:
        """The folded text, one paragraph a line."""
        ids = check_ids(np.asarray(tokens), self.vocab)
        if ids.ndim != 1:
            raise NgramError("decode takes one row of token ids")
        ids = ids.astype(np.int32)
        text = take_rows(*self._written, ids)[0].tobytes().decode(errors="replace")
        text = text.replace("\n ", "\n").removeprefix(" ") if self.ready else join_spellings(text)
        return text.removesuffix("\n")

    @property
    @abstractmethod
    def _written(self) -> tuple[Ints, Ints]:
        """What each id adds to the text, as rows of UTF-8 bytes."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokenizer) and (self.kind, self.data) == (other.kind, other.data)

    def __hash__(self) -> int:
        return hash((self.kind, self.data))

    def __reduce__(self) -> tuple[Any, ...]:
        return open_tokenizer, (self.kind, self.data)


@lru_cache(maxsize=1)  # a worker gets it with every task, and keeps its table of words
def open_tokenizer(kind: str, data: bytes) -> Tokenizer:
    """The tokenizer that has this `kind` and `data`."""
    if kind == IDS:
        return IdTokenizer(data)
    return WordTokenizer(data) if kind == WHITESPACE else PieceTokenizer(kind, data)


class PieceTokenizer(Tokenizer):
    """SentencePiece, asked once for each distinct word. `data` is its model file."""

    def __init__(self, kind: str, data: bytes) -> None:
        self.kind, self.data = kind, data
        try:
            self._processor = SentencePieceProcessor(model_proto=data)
        except (RuntimeError, OSError) as error:
            raise NgramError("the model's tokenizer is damaged") from error
        self.unknown = self._processor.unk_id()
        # Past the dictionary's end lie the `<unk>` of `char`, and the idle pieces of `bpe`.
        size = self.unknown if kind == "char" else self._processor.get_piece_size()
        self.vocab = bisect_left(range(size), True, key=self._processor.is_unused)
        self._lock = threading.Lock()
        self._bytes: Ints
        self._forget()

    @cached_property
    def pieces(self) -> list[str]:
        return list(self._processor.id_to_piece(list(range(self.vocab))))

    def encode_spelling(self, spelling: str) -> list[int]:
        return list(self._processor.encode(spelling)) or [BOUNDARY]

    def encode_spellings(self, spellings: Sequence[str]) -> tuple[Ints, Ints]:
        if self.kind == "char":  # `encode` would make one token of several unknown letters
            rows = [self._processor.piece_to_id(list(spelling)) for spelling in spellings]
        elif len(spellings) < 64:  # a batch starts a thread, which costs more than a few words
            rows = [self.encode_spelling(spelling) for spelling in spellings]
        else:
            rows = self._processor.encode(list(spellings), num_threads=1)
        return from_lists([row or [BOUNDARY] for row in rows])

    def encode_ids(self, distinct: Spellings, ids: Ints, continued: bool) -> Encoded:
        check_ids(ids, len(distinct.fingerprints) - 1)
        with self._lock:
            if (
                self._cached.size > MOST_CACHED_WORDS
                or len(self._tokens.values) > MOST_CACHED_TOKENS
            ):
                self._forget()
            rows, new = self._cached.add(distinct.fingerprints)
            try:
                for start in range(0, len(new), ENCODED_AT_ONCE):
                    self._remember(distinct.take(new[start : start + ENCODED_AT_ONCE]).composed())
            except BaseException:
                self._forget()
                raise
            values, indptr = self._tokens.take(rows)
            sizes = self._bytes[rows]
        encoded = Encoded(*take_rows(values, indptr, ids), sizes)
        return _without_first_spaces(encoded, continued) if self.kind == "char" else encoded

    def _remember(self, spellings: list[str]) -> None:
        start = self._tokens.size
        self._tokens.append(*self.encode_spellings(spellings))
        self._bytes = with_room(self._bytes, self._tokens.size)
        self._bytes[start : self._tokens.size] = [folded_bytes(word) for word in spellings]

    def _forget(self) -> None:
        self._cached, self._tokens, self._bytes = (
            WordTable(),
            RaggedRows(),
            np.zeros(1024, np.int32),
        )

    @cached_property
    def _written(self) -> tuple[Ints, Ints]:
        written = [piece.encode() for piece in [*self.pieces, ""]]
        for token in np.flatnonzero(self.unspelled).tolist():
            byte = int(written[token][3:5], 16) if token != self.unknown else 0
            written[token] = bytes([byte]) if byte > 32 else "\ufffd".encode()
        written[BOUNDARY] = b"\n"
        return np.frombuffer(b"".join(written), np.uint8), np.cumsum([0, *map(len, written)])


def _without_first_spaces(encoded: Encoded, continued: bool) -> Encoded:
    """A name is its letters alone: drop the `▁` that each paragraph begins with."""
    keep = np.ones(len(encoded.tokens), bool)
    keep[:1] = continued
    keep[1:] = encoded.tokens[:-1] != BOUNDARY
    places = np.concatenate([[0], np.cumsum(keep)])
    return Encoded(encoded.tokens[keep], places[encoded.indptr], encoded.sizes)


class ReadyTokenizer(Tokenizer):
    """Ready-made words, each one token."""

    @cached_property
    def pieces(self) -> list[str]:
        return self._spaced().decode(errors="replace").split(" ")[1:]

    @abstractmethod
    def _find(self, distinct: Spellings) -> Ints:
        """The id of each spelling, as uint32. The empty one is the boundary."""

    def encode_ids(self, distinct: Spellings, ids: Ints, continued: bool) -> Encoded:
        sizes = np.diff(distinct.utf8_indptr())
        return Encoded(self._find(distinct).take(ids), np.arange(len(ids) + 1), sizes + (sizes > 0))

    def encode_spellings(self, spellings: Sequence[str]) -> tuple[Ints, Ints]:
        line = " ".join(join_spellings(spelling) or "\n" for spelling in spellings)
        return self.encode_words(split_points(code_points(line), ready=True))[:2]

    @property
    def _written(self) -> tuple[Ints, Ints]:
        return self.lined_pieces


class WordTokenizer(ReadyTokenizer):
    """`data` lists the words in UTF-8, one a line, from id 2."""

    kind, unknown = WHITESPACE, 1

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.vocab = 2 + data.count(b"\n")

    @cached_property
    def lexicon(self) -> WordTable:
        """Its words' fingerprints, numbered by id."""
        lexicon, start = WordTable(self.vocab), 0
        listing = f"\n{UNKNOWN_PIECE} ".encode() + self.data.replace(b"\n", b" ")
        while start < len(listing):  # in parts, as splitting takes 50 bytes a letter
            end = listing.find(b" ", start + (1 << 19)) + 1 or len(listing)
            words = split_points(code_points(listing[start:end].decode()), ready=True)
            lexicon.add(words.distinct.fingerprints)
            start = end
        return lexicon

    def _find(self, distinct: Spellings) -> Ints:
        tokens = self.lexicon.find(distinct.fingerprints)
        tokens[tokens < 0] = self.unknown
        return tokens.view(np.uint32)

    def _spaced(self) -> bytes:
        words = self.data.replace(b"\n", b" ")
        return (f" {BOUNDARY_PIECE} {UNKNOWN_PIECE} ".encode() + words)[:-1]


class IdTokenizer(ReadyTokenizer):
    """A caller's own ids, each spelled as its number. `data` is the dictionary's size, in digits.

    Every id but 0 is the caller's, so the unknown word lies one past the dictionary.
    """

    kind = IDS

    def __init__(self, data: bytes) -> None:
        if not data.isdigit():
            raise NgramError("the model's tokenizer is damaged")
        self.data = data
        self.vocab = self.unknown = int(data)

    def _find(self, distinct: Spellings) -> Ints:
        ids = [
            int(word) if _NUMBER.fullmatch(word) else self.unknown if word else BOUNDARY
            for word in distinct.strings()
        ]
        return np.minimum(ids, self.unknown).astype(np.uint32)

    def _spaced(self) -> bytes:
        numbers = io.BytesIO()
        numbers.writelines(b" %d" % token for token in range(1, self.vocab))
        return f" {BOUNDARY_PIECE}".encode() + numbers.getvalue()
