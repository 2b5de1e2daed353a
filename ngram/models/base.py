"""The one interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, SupportsIndex

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.errors import NgramError
from ngram.text.tokenization.tokenizer import BOUNDARY, Tokenizer, check_ids

DENSE_AT_ONCE = 1 << 20  # probabilities held together when whole distributions are needed
Shape = Callable[[Floats], Floats]


class Model(ABC):
    """A language model: the probability of each token after the `order` tokens before it.

    Token 0 is the paragraph boundary. As a prediction it ends a paragraph. In a context it starts
    one, and every token older than it is ignored. The id `vocab`, one past the dictionary, is a
    character that a `char` tokenizer lacks: a model gives it a small probability of its choosing.
    """

    kind: ClassVar[str]
    tokenizer: Tokenizer
    order: int
    path: str | None = None
    reopening: tuple[Any, ...] = ()  # a function that opens it again, and its arguments

    def __fspath__(self) -> str:
        """A stored model can stand wherever its path can."""
        if self.path is None:
            raise NgramError("this model has not been saved")
        return self.path

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A stored model pickles as its path."""
        return self.reopening or super().__reduce_ex__(protocol)

    def __str__(self) -> str:
        return self.path or f"an unsaved {self.kind} model"

    @property
    def vocab(self) -> int:
        """How many tokens the dictionary has, the boundary included."""
        return self.tokenizer.vocab

    @property
    @abstractmethod
    def array_bytes(self) -> int:
        """The size of the arrays that answer queries, when all of them are in memory."""

    @abstractmethod
    def log_probs(self, contexts: Ints, tokens: Ints) -> Floats:
        """The natural log probability of `tokens[i]` after `contexts[i]`, as float32.

        `contexts` has shape `(len(tokens), order)`, with the oldest token first.
        """

    def distribution(self, contexts: Ints) -> Floats:
        """The probability of every token after each context, shape `(len(contexts), vocab)`."""
        contexts = self.check_contexts(contexts)
        tokens = np.tile(np.arange(self.vocab), len(contexts))
        log_probs = self.log_probs(np.repeat(contexts, self.vocab, axis=0), tokens)
        return np.exp(log_probs).reshape(len(contexts), self.vocab)

    def draw(self, contexts: Ints, uniforms: Floats, shape: Shape | None = None) -> Ints:
        """A token for each context, chosen by its number from 0 to 1.

        `shape` turns rows of probabilities into the weights to choose by. Where all of those are
        zero, the token is the boundary.
        """
        contexts, uniforms = self.check_draw(contexts, uniforms)
        tokens, size = np.empty(len(contexts), np.int64), max(DENSE_AT_ONCE // self.vocab, 1)
        for cut in (slice(at, at + size) for at in range(0, len(contexts), size)):
            probs = self.distribution(contexts[cut])
            sums = np.cumsum(shape(probs) if shape else probs, axis=1, dtype=np.float64)
            tokens[cut] = np.argmax(sums > (uniforms[cut] * sums[:, -1])[:, None], axis=1)
        return tokens

    def score(self, text: str) -> float:
        """The natural log probability of a text, with the end of each of its lines."""
        tokens = self.tokenizer.encode(text)
        return float(self.log_probs(contexts_of(tokens, self.order), tokens).sum(dtype=np.float64))

    def details(self) -> dict[str, Any]:
        """What `info` shows about this kind of model, as JSON values."""
        return {}

    def check_contexts(self, contexts: Ints) -> Ints:
        """The contexts as an array, if they are rows of this model's ids."""
        contexts = np.asarray(contexts)
        if contexts.ndim != 2 or contexts.shape[1] > self.order:
            raise NgramError(f"contexts must be rows of {self.order} ids at most")
        return check_ids(contexts, self.vocab)

    def check_query(self, contexts: Ints, tokens: Ints) -> tuple[Ints, Ints]:
        """The arguments of `log_probs` as arrays, if they are this model's ids and they pair up."""
        contexts, tokens = self.check_contexts(contexts), np.asarray(tokens)
        if tokens.shape != contexts.shape[:1]:
            raise NgramError("contexts must have a row for each token")
        return contexts, check_ids(tokens, self.vocab)

    def check_draw(self, contexts: Ints, uniforms: Floats) -> tuple[Ints, Floats]:
        """The arguments of `draw` as arrays, if they pair up."""
        contexts, uniforms = self.check_contexts(contexts), np.asarray(uniforms)
        if (
            uniforms.shape != contexts.shape[:1]
            or uniforms.dtype.kind not in "iuf"
            or not ((uniforms >= 0) & (uniforms <= 1)).all()
        ):
            raise NgramError("a draw takes one number from 0 to 1 for each context")
        return contexts, np.minimum(uniforms, np.nextafter(1, 0), dtype=np.float64)


def contexts_of(tokens: Ints, order: int, history: Ints | None = None) -> Ints:
    """The context of each token of a stream, which begins a paragraph unless it has a `history`.

    >>> contexts_of(np.array([5, 6, 0]), 2).tolist()
    [[0, 0], [0, 5], [5, 6]]
    """
    tokens = np.asarray(tokens)
    if tokens.ndim != 1 or order < 0 or (tokens.size and tokens.dtype.kind not in "iu"):
        raise NgramError("contexts are those of one row of token ids, and of an order from 0")
    padded = np.zeros(order + len(tokens), tokens.dtype)
    padded[order:] = tokens
    if history is not None and order and len(history):
        padded[max(order - len(history), 0) : order] = history[-order:]
    # A sliding window, made directly because NumPy's helper takes longer than scoring a sentence.
    return np.ndarray((len(tokens), order), padded.dtype, padded, strides=2 * padded.strides)


def within_paragraph(contexts: Ints) -> Ints:
    """The contexts with boundaries in place of all that lies before a boundary.

    >>> within_paragraph(np.array([[7, 0, 5], [4, 5, 6]])).tolist()
    [[0, 0, 5], [4, 5, 6]]
    """
    ignored = np.logical_or.accumulate(contexts[:, ::-1] == BOUNDARY, axis=1)[:, ::-1]
    return np.where(ignored, BOUNDARY, contexts)
