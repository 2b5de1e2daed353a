"""What may have been meant by a word that the lexicon lacks."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram.proofreading.analysis.book_stats import USES, BookStats
from ngram.proofreading.analysis.vocabulary import base_of
from ngram.proofreading.english.edit_costs import TOO_FAR, edit_cost, sound_of, unaccented
from ngram.proofreading.english.error_types import ErrorType
from ngram.proofreading.english.lexicon import STANDARD

MOST_SPELLINGS = 5
SOUNDS_ALIKE = 6.5  # the most that a misspelling costs when it sounds right
MISSING_SPACE = 3.0


class Spelling(NamedTuple):
    """One word or two, as ids in the vocabulary."""

    error_type: ErrorType
    first: int
    second: int | None
    cost: float


class Speller:
    """Finds near spellings in the lexicon and among the book's recurring words."""

    def __init__(self, stats: BookStats) -> None:
        self.stats, self.vocabulary = stats, stats.vocabulary
        recurring = np.flatnonzero(stats.counts[USES] >= 3)
        own = recurring[recurring >= self.vocabulary.lexicon.suggestible]
        self._own = [self.vocabulary.words[i] for i in own] + self.vocabulary.accepted
        self._by_letter: dict[str, list[str]] = {}
        self._found: dict[int, list[Spelling]] = {}

    def spellings(self, word_id: int) -> list[Spelling]:
        """The likeliest few, best first."""
        if word_id not in self._found:
            word = unaccented(self.vocabulary.words[word_id])
            entries, uses = self.vocabulary.entries, self.stats.counts[USES]

            def odds(each: Spelling) -> float:
                own = np.log1p(uses[each.first]) + 5 * bool(uses[each.first])
                common = max(entries["log_count"][each.first], own, 2)
                second = 0 if each.second is None else entries["log_count"][each.second] - 16
                return float(common + second - 1.5 * each.cost)

            found = [*self._near(word), *self._splits(word)]
            self._found[word_id] = sorted(found, key=odds, reverse=True)[:MOST_SPELLINGS]
        return self._found[word_id]

    def _near(self, word: str) -> Iterator[Spelling]:
        vocabulary, lexicon = self.vocabulary, self.vocabulary.lexicon
        if word[0] not in self._by_letter:
            self._by_letter[word[0]] = vocabulary.starting_with(word[0])
        near = _within(word, self._by_letter[word[0]], 1 if len(word) < 4 else 2)
        near |= _within(word, self._own, 1)
        starts = [word[1:], word[1:2] + word[:1] + word[2:]]
        starts += [letter + rest for letter in ascii_lowercase for rest in (word, word[1:])]
        near |= {s: 1 for s in starts if 0 < lexicon.ids.get(s, 0) < lexicon.suggestible}
        near |= dict.fromkeys(self._apostrophes(word), 1)
        near.pop(word, None)
        alike = [lexicon.words[i] for i in np.flatnonzero(lexicon.sounds == sound_of(word))]
        alike = list(_within(word, alike, 1 + len(word) // 3))
        farther = sorted(
            (each for each, distance in near.items() if distance > 1),
            key=lambda each: -vocabulary.entries["log_count"][vocabulary.ids[each]],
        )
        closest = [each for each, distance in near.items() if distance == 1]
        for each in dict.fromkeys([*closest, *farther[: 2 if closest else 6], *alike[:4]]):
            cost = edit_cost(word, each)
            if each in alike:
                cost = min(cost - 0.5, SOUNDS_ALIKE + abs(len(word) - len(each)))
            if cost < TOO_FAR and each != word:
                yield Spelling(ErrorType.MISSPELLING, vocabulary.ids[each], None, cost)

    def _apostrophes(self, word: str) -> list[str]:
        """`didn’t` for `didnt`, `Tirrow’s` for `Tirrows`, and `captain’s` for `captian’s`."""
        vocabulary, base = self.vocabulary, base_of(word)
        forms = [word[:-1] + "’s"] if word.endswith("s") else []
        forms = [form for form in forms if form in vocabulary.ids and "’" not in word]
        if base != word:
            near = _within(base, self._by_letter[word[0]], 1)
            forms += [form for each in near if (form := each + word[len(base) :]) in vocabulary.ids]
        return forms

    def _splits(self, word: str) -> Iterator[Spelling]:
        vocabulary = self.vocabulary
        for cut in range(1, len(word)):
            parts = [vocabulary.ids.get(part, 0) for part in (word[:cut], word[cut:])]
            if all(parts) and all(self._stands_alone(part) for part in parts):
                yield Spelling(ErrorType.RUN_TOGETHER, parts[0], parts[1], MISSING_SPACE)

    def _stands_alone(self, word_id: int) -> bool:
        entries = self.vocabulary.entries
        known = min(entries["level"][word_id], entries["capital_level"][word_id]) <= STANDARD
        least = 9 if entries["length"][word_id] < 3 else 3
        return bool(known and entries["log_count"][word_id] >= least)


def _within(word: str, choices: list[str], distance: int) -> dict[str, int]:
    """The choices that are at most `distance` edits from the word, nearest first."""
    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=distance, limit=None)
    return {choice: int(edits) for choice, edits, _ in found}
