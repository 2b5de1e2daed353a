"""The sparse model: smoothed counts, or imported probabilities, in CSR levels."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.budget import Budget
from ngram.choices import SMOOTHINGS
from ngram.counting.discounts import floor_shares
from ngram.errors import NgramError
from ngram.models.base import Model, Shape
from ngram.models.sparse import lookup
from ngram.models.sparse.matching import Match, Matcher
from ngram.models.sparse.tables import Tables
from ngram.storage.arrays import Stored
from ngram.storage.levels import contexts_of_rows
from ngram.storage.tokenizers import stored_tokenizer

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def check_smoothing(smoothing: str) -> None:
    if smoothing not in SMOOTHINGS:
        raise NgramError(f"smoothing must be {' or '.join(SMOOTHINGS)}, not {smoothing!r}")


class SparseModel(Model):
    """A stored model, read when first asked. One that outgrows the budget is read in pages."""

    kind = "sparse"

    def __init__(
        self, stored: Stored, smoothing: str | None = None, budget: Budget | None = None
    ) -> None:
        self.stored, self.path, self.order = stored, stored.path, stored.attrs["order"]
        self.tokenizer, self.budget = stored_tokenizer(stored), budget or Budget.of()
        if smoothing is not None:
            check_smoothing(smoothing)
            self._check_counts()
        self.smoothing: str = smoothing or stored.attrs["smoothing"]
        self.tables = Tables(stored, self.smoothing, self.budget.beside(self.vocab))

    @property
    def array_bytes(self) -> int:
        return self.tables.nbytes + self.unigrams.nbytes

    def details(self) -> dict[str, Any]:
        return {**self.stored.attrs, "smoothing": self.smoothing}

    @cached_property
    def unigrams(self) -> Floats:
        """The probability of each token with no context, and then that of an unknown character."""
        root = self.tables.root
        if self.smoothing == "backoff":  # in double precision, which can hold ARPA's 1e-99
            logs = self.tables.levels[0].read(["log10_probs"])["log10_probs"].astype(np.float64)
            return 10 ** np.append(logs, logs[self.tokenizer.unknown])
        probs: Floats = self._floor * root.backoffs[0]
        probs[root.indices] += root.weights
        return probs

    def log_probs(self, contexts: Ints, tokens: Ints) -> Floats:
        contexts, tokens = np.asarray(contexts), np.asarray(tokens)
        self._check_shapes(contexts, tokens)
        return self._matcher.log_probs(contexts, tokens)

    def matches(self, contexts: Ints, tokens: Ints) -> Iterator[Match]:
        """How each query fares at level 0, 1 and so on, up to the length of the contexts."""
        self._check_shapes(contexts, tokens)
        return self._matcher.matches(contexts, tokens, self._entries)

    def matched_orders(self, contexts: Ints, tokens: Ints) -> Ints:
        """The longest context after which each token was seen, or -1 if it never was."""
        orders = np.full(len(tokens), -1, np.int8)
        for k, match in enumerate(self.matches(contexts, tokens)):
            orders[match.entries >= 0] = k
        return orders

    def backoffs(self, contexts: Ints) -> Floats:
        """The weight that each context gives to the next shorter one: 1 if it was never seen."""
        for k, match in enumerate(self.matches(contexts, np.full(len(contexts), self.vocab))):
            if k < contexts.shape[1]:
                match.probs[:] = 1
        return match.probs

    def distribution(self, contexts: Ints) -> Floats:
        contexts = self.check_contexts(contexts)
        probs = np.tile(self.unigrams[:-1], (len(contexts), 1))
        for k, rows in enumerate(self._rows(contexts)[1:], 1):
            for table, asked in self.tables.holding(k, rows):
                for i, row in zip(asked, rows[asked] - table.first_row, strict=True):
                    span = slice(table.indptr[row], table.indptr[row + 1])
                    probs[i] *= table.backoffs[row]
                    shorter = 0 if self.smoothing == "backoff" else probs[i, table.indices[span]]
                    probs[i, table.indices[span]] = shorter + table.weights[span]
        if self.smoothing == "mle":
            probs[self.log_probs(contexts, probs.argmax(axis=1)) == -np.inf] = 0
        return probs

    def draw(self, contexts: Ints, uniforms: Floats, shape: Shape | None = None) -> Ints:
        if shape or self.smoothing != "kneser-ney":
            return super().draw(contexts, uniforms, shape)
        contexts, left = self.check_draw(contexts, uniforms)
        tokens = np.full(len(contexts), -1, np.int64)
        for k, rows in reversed(list(enumerate(self._rows(contexts)))):
            for table, asked in self.tables.holding(k, np.where(tokens < 0, rows, -1)):
                arrays = table.indptr, table.indices, table.weights, table.backoffs, table.sums
                lookup.draw(*arrays, asked.astype(np.int64), rows - table.first_row, left, tokens)
        tokens[tokens < 0] = np.searchsorted(self._floor_sums, left[tokens < 0], "right")
        return tokens

    def counts(self, order: int | None = None) -> "csr_array[np.int64]":
        """The raw counts after contexts of `order` tokens: a row a context, a column a token."""
        from scipy.sparse import csr_array

        self._check_counts()
        rows = self.tables.levels[self._level(order)].read(("lengths", "indices", "counts"))
        indptr = np.concatenate([[0], np.cumsum(rows["lengths"], dtype=np.int64)])
        arrays = rows["counts"].astype(np.int64), rows["indices"].astype(np.int64), indptr
        return csr_array(arrays, shape=(len(indptr) - 1, self.vocab))

    def contexts(self, order: int | None = None) -> Ints:
        """The context of each row of `counts(order)`, oldest token first."""
        levels, k = self.tables.levels, self._level(order)
        return contexts_of_rows(levels[:k], levels[k].read(("parents", "oldest")))

    def ngrams(self, order: int, size: int, only_page: int | None = None) -> Iterator[Ints]:
        """The tokens of every n-gram with `order` tokens of context, in batches of `size`."""
        levels = self.tables.levels
        for page in range(len(levels[order])) if only_page is None else [only_page]:
            rows = levels[order].read(("parents", "oldest", "lengths", "indices"), page)
            contexts = contexts_of_rows(levels[:order], rows)
            owners = np.repeat(np.arange(len(contexts), dtype=np.int32), rows["lengths"])
            for cut in (slice(at, at + size) for at in range(0, len(owners), size)):
                yield np.column_stack([contexts[owners[cut]], rows["indices"][cut]]).astype(
                    np.int32
                )

    def _rows(self, contexts: Ints) -> list[Ints]:
        """Each context's row at each level."""
        unseen = np.full(len(contexts), self.vocab)
        return [match.rows.copy() for match in self.matches(np.asarray(contexts), unseen)]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.tables, self.unigrams, self.budget)

    @cached_property
    def _floor(self) -> Floats:
        """The distribution below the unigrams."""
        seen, floor = self.tables.root.indices, np.empty(self.vocab + 1, np.float32)
        floor[seen], floor[self._entries < 0] = floor_shares(len(seen), self.vocab)
        return floor

    @cached_property
    def _floor_sums(self) -> Floats:
        return np.cumsum(self._floor[: self.vocab - 1], dtype=np.float64)

    @cached_property
    def _entries(self) -> Ints:
        seen, entries = self.tables.root.indices, np.full(self.vocab + 1, -1, np.int64)
        entries[seen] = np.arange(len(seen))
        return entries

    def _check_shapes(self, contexts: Ints, tokens: Ints) -> None:
        if (
            tokens.ndim != 1
            or contexts.ndim != 2
            or len(contexts) != len(tokens)
            or contexts.shape[1] > self.order
        ):
            raise NgramError(
                f"contexts must have a row for each token, of {self.order} ids at most"
            )

    def _check_counts(self) -> None:
        if self.stored.attrs["smoothing"] == "backoff":
            raise NgramError(f"{self.path} was imported, so it has probabilities and no counts")

    def _level(self, order: int | None) -> int:
        if order is not None and not 0 <= order <= self.order:
            raise NgramError(f"this model has orders 0 to {self.order}, not {order}")
        return self.order if order is None else order
