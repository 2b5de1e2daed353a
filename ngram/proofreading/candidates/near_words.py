"""Finds the words that are one edit from a given one, in time that does not grow with the list."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA


class NearWords:
    """Two words that are one edit apart share a spelling with at most one letter dropped.

    >>> sorted(NearWords(["corvath", "carvoth", "corvaths"]).near("corvtah"))
    ['corvath']
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._by_remainder: dict[str, list[str]] = defaultdict(list)
        for word in words:
            for remainder in _remainders(word):
                self._by_remainder[remainder].append(word)

    def near(self, word: str) -> list[str]:
        found = {each for rest in _remainders(word) for each in self._by_remainder.get(rest, ())}
        return sorted(each for each in found if OSA.distance(word, each) == 1)


def _remainders(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}
