"""Recognises dialogue tags and people addressed."""

from typing import NamedTuple

import numpy as np

from ngram.arrays import Bools, Ints
from ngram.proofreading.analysis.tokens import TITLES, Tokens, after

# Verbs that report speech and do little else, and those that may also be an action of their own.
SAYING = (
    "said says asked asks replied replies answered whispered whispers muttered mutters murmured "
    "murmurs shouted shouts yelled exclaimed added remarked demanded inquired enquired retorted "
    "mumbled stammered declared announced suggested insisted admitted explained repeated responded"
)
ALSO_SAYING = (
    "cried called continued began agreed observed snapped growled hissed sighed laughed gasped "
    "groaned roared screamed protested pleaded begged warned offered ordered urged told thought "
    "interrupted grumbled breathed went returned concluded commented countered promised barked"
)
SUBJECTS = "he she i they we"
DETERMINERS = "the a an his her my their our"
_ADDRESSES = "sir madam ma’am dear darling honey sweetheart mate buddy kid dude lad miss"


class Tags(NamedTuple):
    """For each token, whether a tag such as `he said` or `said Tom` starts there."""

    plain: Bools  # with a verb that can only report speech
    any: Bools
    end: Ints  # the token after the tag's subject and verb


def find_tags(tokens: Tokens) -> Tags:
    places = np.arange(len(tokens))
    named = tokens.is_word & tokens.capital & ~tokens.among(f"{SUBJECTS} {DETERMINERS}")
    titled = tokens.among(TITLES) & after(tokens.abbreviation)
    described = tokens.among(DETERMINERS) & after(tokens.is_word)
    # How many tokens a subject takes, longest first: Mr. Holmes, the old man, Tom Swift, Tom, he.
    subjects = [
        (3, titled & after(named, 2)),
        (3, described & after(tokens.is_word, 2)),
        (2, described | (named & after(named))),
        (1, named | tokens.among(f"{SUBJECTS} someone somebody")),
    ]
    saying, speaking = tokens.among(SAYING), tokens.among(f"{SAYING} {ALSO_SAYING}")
    sizes, plain = np.zeros(len(tokens), np.int32), np.zeros(len(tokens), bool)
    for size, subject in subjects:
        direct, inverted = subject & after(speaking, size), speaking & after(subject)
        plain |= (direct & after(saying, size)) | (inverted & saying)
        sizes[direct | (inverted & ((sizes == 0) | ~after(tokens.is_word, size + 1)))] = size + 1
    return Tags(plain, sizes > 0, places + sizes)


def addressed(tokens: Tokens) -> Bools:
    """Names and forms of address, in speech, that end a clause."""
    name = tokens.is_word & tokens.capital & ~tokens.among("i")
    ends = tokens.among(", . ! ? — …") & ~tokens.abbreviation
    last = (name | tokens.among(_ADDRESSES)) & after(ends)
    titled = tokens.among(TITLES) & (after(last) | (after(tokens.abbreviation) & after(last, 2)))
    found: Bools = tokens.quoted & (last | titled)
    return found
