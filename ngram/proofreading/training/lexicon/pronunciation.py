"""What the lexicon takes from the CMU Pronouncing Dictionary: first sounds, and homophones."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from rapidfuzz.distance import Prefix

from ngram.proofreading.english.edit_costs import sound_key

Pronunciations = dict[str, list[tuple[str, ...]]]
_VOWELS = "AEIOU"
# Each consonant, as `sound_of` writes it. The others are their own first letter.
_CONSONANTS = {"CH": "X", "SH": "X", "ZH": "X", "Z": "s", "NG": "ng", "DH": "t", "ER": "r"}


def read_pronunciations(path: Path) -> Pronunciations:
    """Each word's phones, without stress. A line is like `read(2) R IY1 D  # a remark`."""
    found: Pronunciations = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        word, *phones = re.sub(r"#.*|\(\d\)|(?<=[A-Z])\d", "", line).split()
        found[word.replace("'", "’")].append(tuple(phones))
    return dict(sorted(found.items()))


def onsets(words: list[str], spoken: Pronunciations) -> Iterator[int]:
    """1 for a word that begins with a vowel sound, -1 for a consonant, and 0 for either.

    A word that the dictionary lacks is taken to begin like the one that begins most like it.
    """
    known = [word for word in spoken if word.isalpha() and len(word) > 3]
    for word in words:
        at = bisect_left(known, word)
        nearest = max(known[max(at - 1, 0) : at + 1], key=lambda w: Prefix.similarity(w, word))
        vowels = {phones[0][0] in _VOWELS for phones in spoken.get(word, spoken[nearest])}
        yield 0 if len(vowels) > 1 or not word[:1].isalpha() else 1 if True in vowels else -1


def spoken_sound(phones: tuple[str, ...]) -> int:
    """The number that `sound_of` gives a word spelt as this one is said."""
    letters = (_CONSONANTS.get(p, "" if p[0] in _VOWELS else p[0].lower()) for p in phones)
    return sound_key("A" * (phones[0][0] in _VOWELS) + "".join(letters))


def homophones(words: list[str], spoken: Pronunciations) -> Iterator[tuple[str, ...]]:
    """Each ordered pair of the words that are said alike."""
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for word in words:
        if word.isalpha() and len(word) > 2 and word in spoken:
            alike[spoken[word][0]].append(word)
    for group in alike.values():
        yield from permutations(group, 2)
