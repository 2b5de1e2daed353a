"""Taking batches of queries up through a sparse model's levels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ngram.arrays import Floats, Ints
from ngram.budget import Budget
from ngram.errors import NgramError
from ngram.models.sparse import lookup
from ngram.models.sparse.tables import Table, Tables
from ngram.text.tokenization.tokenizer import BOUNDARY
from ngram.threads import in_order

RULES = {"kneser-ney": lookup.INTERPOLATE, "mle": lookup.RATIO, "backoff": lookup.BACK_OFF}
BATCH = 1 << 14  # queries whose working arrays stay in cache
GROUPED_BATCH = 1 << 23  # sorted together: the more, the fewer cache misses for each
PAGED_BATCH = 1 << 20  # enough to repay a visit to every page, in about 40 MB


class Match(NamedTuple):
    """At one level: each query's probability so far, its context's row and its n-gram's entry.

    A row or entry that the level lacks is -1. The arrays are reused for the next level.
    """

    probs: Floats
    rows: Ints
    entries: Ints


class Matcher:
    """Answers queries from `tables`, starting from each token's probability in `unigrams`."""

    def __init__(self, tables: Tables, unigrams: Floats, budget: Budget) -> None:
        self._tables, self._unigrams, self._threads = tables, unigrams, budget.threads
        self._vocab, self._rule = len(unigrams) - 1, RULES[tables.smoothing]

    def log_probs(self, contexts: Ints, tokens: Ints) -> Floats:
        result, threads = np.empty(len(tokens), np.float32), self._threads
        if not self._tables.fit or len(tokens) < 4 * BATCH or not contexts.shape[1]:
            self._answer(contexts, tokens, result)
            return result
        per_query = self._tables.id_type.itemsize * (contexts.shape[1] + 2) + 8
        most = min(max(self._tables.free // 2 // threads // per_query, BATCH), GROUPED_BATCH)
        size = -(-len(tokens) // max(threads, -(-len(tokens) // most)))
        cuts = [slice(at, at + size) for at in range(0, len(tokens), size)]
        for _ in in_order(lambda c: self._group(contexts[c], tokens[c], result[c]), cuts, threads):
            pass
        return result

    def matches(self, contexts: Ints, tokens: Ints, entries: Ints | None = None) -> Iterator[Match]:
        """The match at each level. That of level 0 has its `entries` only if they are given."""
        tables, size = self._tables, len(tokens)
        id_type = np.int64 if tables.fit else tables.id_type
        tokens = self._ids(tokens, id_type)
        found = np.empty(size, np.int64) if entries is None else entries.take(tokens)
        match = Match(self._unigrams.take(tokens), np.zeros(size, np.int64), found)
        yield match
        for k in range(1, contexts.shape[1] + 1):
            before = self._ids(contexts[:, -k], id_type)
            if self._rule == lookup.RATIO and k > 1:  # the paragraph's start is the whole context
                match.rows[contexts[:, 1 - k] == BOUNDARY] = -1
            if tables.fit:
                self._extend(tables.whole()[k], before, tokens, match)
            else:
                self._extend_paged(k, before, tokens, match)
            yield match

    def _answer(self, contexts: Ints, tokens: Ints, result: Floats) -> None:
        size = BATCH if self._tables.fit else PAGED_BATCH
        for at in range(0, len(tokens), size):
            *_, last = self.matches(contexts[at : at + size], tokens[at : at + size])
            with np.errstate(divide="ignore"):
                np.log(last.probs, out=result[at : at + size])

    def _group(self, contexts: Ints, tokens: Ints, result: Floats) -> None:
        """Answer in the order of the latest context token, which is the order of the tables."""
        id_type, places = self._tables.id_type, np.empty(len(tokens), np.uint32)
        lookup.group_by(
            self._ids(contexts[:, -1], id_type), np.zeros(self._vocab + 1, np.uint32), places
        )
        grouped = np.empty((contexts.shape[1] + 1, len(tokens)), id_type)
        for column, row in zip((*contexts.T, tokens), grouped, strict=True):
            lookup.scatter(self._ids(column, id_type), places, row)
        answers = np.empty_like(result)
        self._answer(grouped[:-1].T, grouped[-1], answers)
        lookup.gather(answers, places, result)

    def _extend(self, table: Table, before: Ints, tokens: Ints, match: Match) -> None:
        probs, rows, entries = match
        lookup.extend(*table[:-1], self._vocab, self._rule, before, tokens, rows, probs, entries)

    def _extend_paged(self, k: int, before: Ints, tokens: Ints, match: Match) -> None:
        match.entries[:] = -1
        pages = self._tables.levels[k].pages
        if len(pages) == 1:  # pruning left the level empty
            if self._rule == lookup.RATIO:
                match.probs[match.rows >= 0] = 0
            match.rows[:] = -1
        for table, all_asked in self._tables.route(k, match.rows, before):
            first_entry = pages[np.searchsorted(pages[:, 0], table.first_row), 1]
            for at in range(0, len(all_asked), BATCH):
                asked = all_asked[at : at + BATCH].astype(np.intp)
                part = Match(match.probs[asked], match.rows[asked], np.empty(len(asked), np.int64))
                self._extend(
                    table, before[asked].astype(np.int64), tokens[asked].astype(np.int64), part
                )
                match.probs[asked], match.rows[asked] = part.probs, part.rows
                match.entries[asked] = part.entries + first_entry * (part.entries >= 0)

    def _ids(self, ids: Ints, dtype: DTypeLike) -> Ints:
        """The ids in a type that kernels are compiled for. They check no bounds, so this does."""
        kind = ids.dtype.kind
        if ids.size and (
            kind not in "iu" or ids.max() > self._vocab or (kind == "i" and ids.min() < 0)
        ):
            raise NgramError(f"token ids must be whole numbers below {self._vocab:,}")
        return ids.astype(dtype)
