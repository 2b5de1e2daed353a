"""Tables of distinct words."""

import numpy as np

from ngram.arrays import Ints
from ngram.text.ragged import RaggedRows, with_room
from ngram.text.tokenization.words import Spellings, number


class WordTable:
    """Numbers fingerprints from 0, in the order that they are first added."""

    def __init__(self, expected: int = 1024) -> None:
        self.size = 0
        self.fingerprints = np.zeros(expected, np.uint64)
        self._slots = np.zeros(1 << (3 * expected // 2).bit_length(), np.int32)

    def add(self, fingerprints: Ints) -> tuple[Ints, Ints]:
        """The number of each fingerprint, and the places of those that are new."""
        most = self.size + len(fingerprints)
        self.fingerprints = with_room(self.fingerprints, most)
        if 3 * most > 2 * len(self._slots):
            self._slots = np.zeros(1 << (2 * most).bit_length(), np.int32)
            number(self._slots, self.fingerprints, 0, self.fingerprints[: self.size], True)
        ids, new = number(self._slots, self.fingerprints, self.size, fingerprints, True)
        self.size += len(new)
        return ids, new

    def find(self, fingerprints: Ints) -> Ints:
        """The number of each fingerprint, or -1."""
        return number(self._slots, self.fingerprints, self.size, fingerprints, False)[0]


class Census:
    """How often each spelling occurs."""

    def __init__(self) -> None:
        self._lexicon, self._spelled = WordTable(), RaggedRows()
        self._counts = np.zeros(1024, np.int64)

    def __len__(self) -> int:
        return self._lexicon.size

    @property
    def letters(self) -> int:
        """The length of all its spellings together."""
        return int(self._spelled.indptr[len(self)])

    def add(self, spellings: Spellings, counts: Ints) -> None:
        ids, new = self._lexicon.add(spellings.fingerprints)
        added = spellings.take(new)
        self._spelled.append(added.points, added.indptr)
        self._counts = with_room(self._counts, len(self))
        self._counts[ids] += counts

    def commonest(self, words: int, letters: int) -> tuple[Spellings, Ints]:
        """The most frequent spellings that fit both limits, and their counts.

        Ties go by fingerprint, so the order in which text was read does not matter.
        """
        size = len(self)
        fingerprints, indptr = self._lexicon.fingerprints[:size], self._spelled.indptr[: size + 1]
        rows = np.lexsort((fingerprints, -self._counts[:size]))[:words].astype(np.int32)
        rows = rows[: np.searchsorted(np.cumsum(np.diff(indptr)[rows]), letters, "right")]
        return Spellings(fingerprints, self._spelled.values, indptr).take(rows), self._counts[rows]
