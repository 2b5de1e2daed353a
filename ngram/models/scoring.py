"""How likely any model finds a text: as a whole, line by line, or token by token."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.errors import NgramError
from ngram.models.base import Model, contexts_of
from ngram.text.characters import code_points
from ngram.text.tokenization.stream import Tokens
from ngram.text.tokenization.words import split_points

SCORED_AT_ONCE = 1 << 21  # a model that is read in pages reads all of them for each batch


@dataclass(frozen=True)
class Score:
    """The natural `log_prob` of `tokens` tokens, paragraph ends included, and of `size` bytes.

    `impossible` tokens had no probability at all, which happens only without smoothing.
    """

    tokens: int
    size: int
    log_prob: float
    impossible: int = 0

    @property
    def perplexity(self) -> float:
        return math.exp(-self.log_prob / self.tokens)

    @property
    def bits_per_byte(self) -> float:
        return -self.log_prob / math.log(2) / max(self.size, 1)


@dataclass(frozen=True)
class LineScores:
    """Each line's natural log probability and unknown words, and the tokens behind them.

    The tokens of line `i` are `tokens[indptr[i] : indptr[i + 1]]`.
    """

    log_probs: Floats
    unknown: Ints
    indptr: Ints
    tokens: Ints
    token_log_probs: Floats


def score_stream(model: Model, stream: Iterable[Tokens]) -> Score:
    tokens = size = impossible = 0
    log_prob, history = 0.0, np.zeros(model.order, np.uint32)
    for batch in _batches(stream):
        ids = np.concatenate([part.ids for part in batch])
        log_probs = model.log_probs(contexts_of(ids, model.order, history), ids)
        log_prob += float(log_probs.sum(dtype=np.float64))
        impossible += int(np.isneginf(log_probs).sum()) if log_prob == -math.inf else 0
        tokens, size = tokens + len(ids), size + sum(part.size for part in batch)
        history = np.concatenate([history, ids[-model.order :]])[-model.order :]
    if not tokens:
        raise NgramError("there is no text to score")
    return Score(tokens, size, log_prob, impossible)


def score_batch(model: Model, lines: Sequence[str]) -> LineScores:
    """Score each line as a paragraph of its own. A blank line of prose has no tokens."""
    tokenizer = model.tokenizer
    words = split_points(code_points("\n".join([*lines, ""])), tokenizer.ready)
    tokens, token_starts, _ = tokenizer.encode_words(words)
    log_probs = model.log_probs(contexts_of(tokens, model.order), tokens)
    line_starts = np.cumsum([0, *(len(line) + 1 for line in lines)])
    first_words = np.searchsorted(words.starts, line_starts)
    indptr = token_starts[first_words]
    sums = np.zeros(len(lines))
    filled = np.flatnonzero(np.diff(indptr))
    sums[filled] = np.add.reduceat(log_probs, indptr[filled], dtype=np.float64)
    strange = np.flatnonzero(tokenizer.unspelled[tokens])
    strange_words = np.unique(np.searchsorted(token_starts, strange, "right") - 1)
    unknown = np.diff(np.searchsorted(strange_words, first_words))
    return LineScores(sums, unknown, indptr, tokens, log_probs)


def _batches(stream: Iterable[Tokens]) -> Iterator[list[Tokens]]:
    batch: list[Tokens] = []
    for part in stream:
        batch.append(part)
        if sum(len(part.ids) for part in batch) >= 0.75 * SCORED_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch
