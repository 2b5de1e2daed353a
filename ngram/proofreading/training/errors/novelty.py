"""Makes old books read more like new ones, by giving them words that the model hardly knows.

The corpus is a century old. Without this, the ranker would learn that a rare word one letter from a
common one is usually a typo, and would turn every `taco` into a `tack`.
"""

import random
import re
from collections import Counter
from functools import cache

import numpy as np

from ngram.proofreading.english.lexicon import CLASSES, english

NEW_WORDS = 0.03  # the most of a text's ordinary words that are swapped for rare ones
INVENTED, BRANDED = 0.1, 0.06  # of those swaps: with a made-up word, and with a capital
RARE_LOG_COUNT, COMMON_LEVEL = 5.5, 50
SHARED_CLASS = 150  # members; a class this large is one of nouns, verbs or adjectives
_WORD = re.compile(r"(?<= )[a-z]{3,}(?=[ ,.?!])")


def with_new_words(text: str, choose: random.Random, only_invented: bool = False) -> str:
    """The text with some words swapped, wherever they occur, for rare words of the same class.

    A reader that knows what words mean should learn from `only_invented` ones.
    """
    lexicon, uses, rare = english(), Counter(_WORD.findall(text)), _rare_words()
    share, swaps = choose.uniform(0, NEW_WORDS), {}
    for word, times in uses.items():
        pool = rare.get(lexicon.entries["word_class"][lexicon.ids.get(word, 0)])
        if pool and choose.random() < 4 * share * (1 + 2 * (1 < times < 30)) / times**0.3:
            new, roll = choose.choice(pool), choose.random()
            if roll < INVENTED * (3 if times > 1 else 0.5):
                other = choose.choice(pool)
                new = other[: choose.randint(2, 4)] + new[-choose.randint(2, 4) :]
            elif only_invented:
                new = word
            if (new[0] in "aeiou") == (word[0] in "aeiou"):
                swaps[word] = new.capitalize() if roll > 1 - BRANDED else new
    return _WORD.sub(lambda found: swaps.get(found[0], found[0]), text)


@cache
def _rare_words() -> dict[int, list[str]]:
    """For each open class, its words that are common today and rare in the corpus."""
    lexicon = english()
    entries = lexicon.entries
    sizes = np.bincount(entries["word_class"], minlength=CLASSES)
    rare = (entries["log_count"] < RARE_LOG_COUNT) & (entries["level"] <= COMMON_LEVEL)
    rare &= (sizes[entries["word_class"]] >= SHARED_CLASS) & (entries["length"] > 2)
    pools: dict[int, list[str]] = {}
    for i in np.flatnonzero(rare & (entries["capital_share"] < 0.3)):
        if lexicon.words[i].isalpha():
            # Short words are the ones that look like typos, and basic ones the ones that are used.
            weight = (4 if entries["length"][i] < 7 else 1) * (
                2 if entries["level"][i] <= 35 else 1
            )
            pools.setdefault(entries["word_class"][i], []).extend([lexicon.words[i]] * weight)
    return pools
