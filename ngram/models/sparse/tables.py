"""A sparse model's levels in the form that answers queries, whole or a page at a time."""

import threading
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.budget import Budget
from ngram.compiled import kernel, lean_kernel
from ngram.models.sparse import lookup
from ngram.models.sparse.lookup import STRIDE
from ngram.progress import stage
from ngram.storage.arrays import Stored
from ngram.storage.levels import open_levels
from ngram.storage.shelf import Shelf
from ngram.text.tokenization.tokenizer import id_type
from ngram.threads import in_order

_NOT_YET = np.empty(0)
_LN_10 = np.float32(np.log(10))
WORKING_MEMORY = 96 << 20  # for batches of queries, and for pages while they are decoded


class Table(NamedTuple):
    """Consecutive rows of a level. With `i` the entry of token `w` in row `r`:

    P(w | context) = weights[i] + backoffs[r] * P(w | shorter context)

    The rows whose parent is `first_parent + p` are `children[p]` to `children[p + 1]`.
    """

    first_row: int
    first_parent: int
    children: Ints
    oldest: Ints
    indptr: Ints
    indices: Ints
    weights: Floats
    backoffs: Floats
    row_guide: Ints = _NOT_YET  # into `oldest` and `indices`: see `lookup.fill_guide`
    entry_guide: Ints = _NOT_YET
    sums: Floats = _NOT_YET  # of each `STRIDE` weights

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self[2:])


class Tables:
    """Loads a model's tables when they are first needed, and keeps them in memory if they `fit`."""

    def __init__(self, stored: Stored, smoothing: str, budget: Budget) -> None:
        self._stored, self.smoothing, self._budget = stored, smoothing, budget
        self.levels = open_levels(stored)
        self._vocab: int = stored.attrs["vocab"]
        self.id_type = id_type(self._vocab)
        width = self.id_type.itemsize
        self.nbytes = sum(
            (4 + width) * level.entries
            + (8 + width) * level.rows
            + 4 * (below.rows + level.entries // STRIDE)
            + width * (level.entries + level.rows >> lookup.GUIDE_SHIFT)
            for below, level in zip([self.levels[0], *self.levels], self.levels, strict=False)
        )
        self.free = budget.spare - self.nbytes
        largest = max(level.entries for level in self.levels)
        self.fit = self.free >= WORKING_MEMORY and largest < 1 << 32
        self._shelf = Shelf()
        self._whole: list[Table] = []
        self._lock = threading.Lock()

    def whole(self) -> list[Table]:
        """One table for each level. Only for a model that does `fit`."""
        if not self._whole:
            with self._lock, stage("Loading the model", self._stored.attrs["ngrams"]) as progress:
                tables = []
                for k in range(0 if self._whole else len(self.levels)):
                    tables.append(self._join(k))
                    progress.advance(self.levels[k].entries)
                self._whole = self._whole or tables
        return self._whole

    @cached_property
    def root(self) -> Table:
        """Level 0, which has one row."""
        return self._indexed(self._decode(0, 0))

    def page(self, k: int, page: int) -> Table:
        if arrays := self._shelf.get((k, page)):
            row, _, parent, _ = self.levels[k].pages[page].tolist()
            return Table(row, parent, *arrays)
        table = self._indexed(self._decode(k, page))
        self._shelf.put((k, page), table[2:])
        return table

    def route(self, k: int, parents: Ints, oldest: Ints) -> Iterator[tuple[Table, Ints]]:
        """Each page of level `k` that some of these contexts would be in, and which of them."""
        return self._by_page(k, self.levels[k].pages[:-1, 2:].copy(), parents, oldest)

    def holding(self, k: int, rows: Ints) -> Iterator[tuple[Table, Ints]]:
        """Each table that has some of these rows of level `k`, and which of them."""
        if self.fit:
            return iter([(self.whole()[k], np.flatnonzero(rows >= 0))])
        firsts = self.levels[k].pages[:-1, :2] * [1, 0]
        return self._by_page(k, firsts, rows, np.zeros(len(rows), self.id_type))

    def _by_page(
        self, k: int, firsts: Ints, major: Ints, minor: Ints
    ) -> Iterator[tuple[Table, Ints]]:
        pages, places = np.empty((2, len(major)), np.uint32)
        ends = np.zeros(len(firsts) + 1, np.uint32)
        _find_pages(firsts, major, minor, pages)
        lookup.group_by(pages, ends, places)
        asked = pages
        lookup.scatter(np.arange(len(major), dtype=np.uint32), places, asked)
        starts = np.concatenate([[0], ends])
        needed = np.flatnonzero(np.diff(starts[:-1])).tolist()
        threads = min(
            self._budget.threads, len(needed) // 4 + 1, 1 + self._budget.spare // (256 << 20)
        )
        for page, table in zip(
            needed, in_order(partial(self.page, k), needed, threads), strict=True
        ):
            yield table, asked[starts[page] : ends[page]]

    def _join(self, k: int) -> Table:
        level, parents = self.levels[k], self.levels[k - 1].rows if k else 1
        children, indptr = np.zeros(parents + 1, np.uint32), np.zeros(level.rows + 1, np.uint32)
        oldest, indices = (lookup.searchable(n, self.id_type) for n in (level.rows, level.entries))
        weights, backoffs = np.empty(level.entries, np.float32), np.empty(level.rows, np.float32)
        threads = min(self._budget.threads, len(level) or 1, 2)
        for page, part in enumerate(in_order(partial(self._decode, k), range(len(level)), threads)):
            (row, entry), (end_row, end_entry) = level.pages[page : page + 2, :2].tolist()
            children[part.first_parent + 1 :][: len(part.children) - 1] += np.diff(part.children)
            oldest[row:end_row], backoffs[row:end_row] = part.oldest, part.backoffs
            indptr[row : end_row + 1] = part.indptr + np.uint32(entry)
            indices[entry:end_entry], weights[entry:end_entry] = part.indices, part.weights
        np.cumsum(children, out=children)
        return self._indexed(Table(0, 0, children, oldest, indptr, indices, weights, backoffs))

    def _indexed(self, table: Table) -> Table:
        guides = []
        for indptr, tokens in ((table.children, table.oldest), (table.indptr, table.indices)):
            guides.append(np.zeros((len(tokens) >> lookup.GUIDE_SHIFT) + 2, tokens.dtype))
            lookup.fill_guide(indptr, tokens, self._vocab, guides[-1])
        strides = table.weights[: len(table.weights) // STRIDE * STRIDE].reshape(-1, STRIDE)
        return Table(*table[:8], guides[0], guides[1], np.einsum("ij->i", strides))

    def _decode(self, k: int, page: int) -> Table:
        level, smoothing = self.levels[k], self.smoothing
        rows = level.read(("parents", "oldest", "lengths", "indices"), page)
        parents, indptr = rows["parents"], np.zeros(len(rows["lengths"]) + 1, np.uint32)
        np.cumsum(rows["lengths"], dtype=np.uint32, out=indptr[1:])
        if (  # the kernels check no bounds
            not len(parents)
            or rows["lengths"].sum(dtype=np.int64) != len(rows["indices"])
            or max(rows["indices"].max(initial=0), rows["oldest"].max()) >= self._vocab
            or parents[-1] >= (self.levels[k - 1].rows if k else 1)
            or (parents[1:] < parents[:-1]).any()
        ):
            raise self._stored.manifest.damaged(f"the arrays of order {k} disagree")
        if smoothing == "backoff":
            logs = level.read(("log10_probs", "log10_backoffs"), page)
            weights, backoffs = (np.exp(values.clip(-37, 30) * _LN_10) for values in logs.values())
        else:
            kneser_ney = smoothing == "kneser-ney"
            name = "continuations" if kneser_ney and "continuations" in level else "counts"
            counts = level.read([name, *["dropped"] * (kneser_ney and "dropped" in level)], page)
            discounts = np.array([0, *self._stored.attrs["levels"][k]["discounts"]]) * kneser_ney
            dropped = counts.get("dropped", counts[name][:0])
            weights, backoffs = _weigh(indptr, counts[name], dropped, discounts.reshape(4))
        children = np.zeros(int(parents[-1] - parents[0]) + 2, np.uint32)
        np.cumsum(np.bincount((parents - parents[0]).astype(np.intp)), out=children[1:])
        oldest, indices = (lookup.searchable(n, self.id_type) for n in (len(parents), len(weights)))
        oldest[:], indices[:] = rows["oldest"], rows["indices"]
        first = int(level.pages[page, 0]), int(parents[0])
        return Table(*first, children, oldest, indptr, indices, weights, backoffs)


@lean_kernel
def _find_pages(firsts: Ints, major: Ints, minor: Ints, pages: Ints) -> None:
    """The last page that starts at or before each pair, or `len(firsts)` for a `major` of -1."""
    for i in range(len(major)):
        page, left = 0, len(firsts)
        while left > 1:
            half = left >> 1
            first, second = firsts[page + half, 0], firsts[page + half, 1]
            page += half * ((first < major[i]) | (first == major[i]) & (second <= minor[i]))
            left -= half
        pages[i] = page if major[i] >= 0 else len(firsts)


@kernel
def _weigh(indptr: Ints, counts: Ints, dropped: Ints, discounts: Floats) -> tuple[Floats, Floats]:
    """Discounted shares and what is left: counts `[1, 3]`, less 0.5, give 1/8, 5/8 and 1/4.

    Chen and Goodman 1998, section 3. With no discount these are the plain count ratios.
    """
    weights, backoffs = np.empty(len(counts), np.float32), np.empty(len(indptr) - 1, np.float32)
    for row in range(len(backoffs)):
        total = left = float(dropped[row]) if len(dropped) else 0.0
        for i in range(indptr[row], indptr[row + 1]):
            discount = discounts[min(np.uint64(counts[i]), np.uint64(3))]
            weights[i] = counts[i] - discount
            total += counts[i]
            left += discount
        share = 1 / total
        for i in range(indptr[row], indptr[row + 1]):
            weights[i] *= share
        backoffs[row] = left * share
    return weights, backoffs
