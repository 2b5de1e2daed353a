"""Minibatch gradient descent: the article's plain loop, and AdamW."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

from ngram.arrays import Floats, Ints
from ngram.compiled import kernel
from ngram.models.base import within_paragraph
from ngram.models.mlp.network import Network
from ngram.progress import stage
from ngram.text.tokenization.tokenizer import BOUNDARY

EXAMPLES_AT_ONCE = 1 << 16  # gathered together, so that a step only slices
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.999  # Kingma and Ba (2015)
WARM_UP = 0.02  # the share of Adam's steps over which the rate rises


@dataclass(frozen=True)
class Descent:
    """How each step is taken."""

    optimizer: str  # "sgd" or "adam"
    batch: int
    weight_decay: float = 0.0
    dropout: float = 0.0

    def schedule(self, rate: float, steps: int) -> Floats:
        """Each step's learning rate. SGD drops to a tenth halfway; Adam falls steadily to zero."""
        done = np.arange(steps) / steps
        if self.optimizer == "sgd":
            return np.where(done < 0.5, rate, rate / 10)
        return rate * np.minimum((done + 1 / steps) / WARM_UP, 1 - done)

    def run(
        self, network: Network, tokens: Ints, rates: Floats, rng: np.random.Generator
    ) -> Floats:
        """Take one step at each of `rates`, and return the minibatches' losses.

        The steps end early if the loss stops being a number.
        """
        parameters, decayed = network.parameters, network.first_bias
        flat, averages = np.zeros_like(parameters), np.zeros((2, network.size), parameters.dtype)
        gradient, losses = network.view(flat), np.full(len(rates), np.nan)
        batches = minibatches(tokens, network.order, self.batch, rng)
        with (
            stage("Training the MLP", len(rates)) as progress,
            np.errstate(all="ignore"),
            # These products are small: a second thread gains little, and on a busy machine
            # waiting for it doubles the time.
            threadpool_limits(1, "blas"),
        ):
            for step, rate in enumerate(rates.tolist()):
                loss = network.backward(*next(batches), gradient, self._mask(network.hidden, rng))
                if not math.isfinite(loss):
                    break
                losses[step] = loss
                shrink = 1 - rate * self.weight_decay
                if self.optimizer == "sgd":
                    _sgd(parameters, flat, rate, shrink, decayed)
                else:
                    rate *= (1 - SQUARE_MOMENTUM ** (step + 1)) ** 0.5
                    rate /= 1 - MOMENTUM ** (step + 1)
                    _adam(parameters, flat, averages, rate, shrink, decayed)
                if step % 50 == 49:
                    progress.advance(50, f"loss {losses[step - 49 : step + 1].mean():.3f}")
        return losses

    def _mask(self, width: int, rng: np.random.Generator) -> Floats | None:
        if not self.dropout:
            return None
        size = self.batch * width
        draws = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)  # four from each call
        kept = draws[:size].reshape(self.batch, width) >= int(self.dropout * (1 << 16))
        return kept * np.float32(1 / (1 - self.dropout))


def minibatches(
    tokens: Ints, order: int, batch: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Contexts and their next tokens, without end, each example once before any comes again."""
    padded = np.concatenate([np.full(order, BOUNDARY, tokens.dtype), tokens])
    windows, wanted = sliding_window_view(padded, order + 1), max(EXAMPLES_AT_ONCE, batch)
    places = np.empty(0, np.intp)
    for more in _shuffled(len(tokens), rng):
        places = np.concatenate([places, more])
        if len(places) < wanted:
            continue
        whole = len(places) // batch * batch
        examples, places = windows[places[:whole]].astype(np.intp), places[whole:]
        contexts = np.ascontiguousarray(within_paragraph(examples[:, :-1]))
        targets = examples[:, -1].copy()
        yield from zip(contexts.reshape(-1, batch, order), targets.reshape(-1, batch), strict=True)


def _shuffled(size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """`range(size)` again and again, in shuffled blocks that each span the whole range."""
    blocks = -(-size // EXAMPLES_AT_ONCE)
    while True:
        for first in rng.permutation(blocks):
            yield rng.permutation(np.arange(first, size, blocks))


@kernel
def _sgd(parameters: Floats, gradient: Floats, rate: float, shrink: float, decayed: int) -> None:
    """Shrink the first `decayed` parameters, step down the gradient, and clear it."""
    for at in range(len(parameters)):
        keep = np.float32(shrink) if at < decayed else np.float32(1)
        parameters[at] = keep * parameters[at] - np.float32(rate) * gradient[at]
        gradient[at] = 0


@kernel
def _adam(
    parameters: Floats, gradient: Floats, averages: Floats, rate: float, shrink: float, decayed: int
) -> None:
    """As `_sgd`, with the step of AdamW (Loshchilov and Hutter 2019)."""
    mean, square, step, epsilon = averages[0], averages[1], np.float32(rate), np.float32(1e-8)
    fresh, fresh_square = np.float32(1 - MOMENTUM), np.float32(1 - SQUARE_MOMENTUM)
    tiny = np.float32(1e-15)  # keeps idle averages out of the slow, subnormal numbers
    for at in range(len(parameters)):
        keep = np.float32(shrink) if at < decayed else np.float32(1)
        slope = gradient[at] + tiny
        mean[at] += fresh * (slope - mean[at])
        square[at] += fresh_square * (slope * slope - square[at])
        parameters[at] = keep * parameters[at] - step * mean[at] / (np.sqrt(square[at]) + epsilon)
        gradient[at] = 0
