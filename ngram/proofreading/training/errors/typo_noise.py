"""Misspells a word as fingers and memories do."""

import random
import re
from string import ascii_lowercase

from ngram.proofreading.english.edit_costs import VOWELS, keys_near

# Spellings that sound alike, each with what is written in its place.
_BY_EAR = [
    (re.compile(pattern), spelled.split("|"))
    for pattern, spelled in [
        (r"([a-z])\1", r"\1"),
        (r"(?<=[aeiou])([cdflmnprst])(?=[aeiouy])", r"\1\1"),
        (r"(?<=.)[aeiou](?=[^aeiou])", "a|e|i|o|u"),
        (r"(?<=[^aeiou])[aeio](?=[lnr][aeiouy])", ""),
        (r"(?<=.)e(?=ly|ment|ful|able|less)", ""),
        (r"(?<=[^aeiouy])(?=ing$|y$|able$|ly$|ment$)", "e"),
        (r"ie", "ei|ee"),
        (r"ei", "ie|ee"),
        (r"ea|ee", "ee|ea|e|ie"),
        (r"ou|ow", "ou|ow|o|u"),
        (r"(?<=..)[ae](?=n(t|ce|cy)|ble|r$|ry$)", "a|e|i"),
        (r"ally$|ely$", "ly|aly"),
        (r"s?c(?=[eiy])|ss|(?<=[aeiou])s(?=[aeiou])", "s|c|ss|z"),
        (r"ck|c(?=[aou])|cq", "k|c|q"),
        (r"ph|gh", "f|g|"),
        (r"d?g(?=[eiy])", "j|g|dg"),
        (r"[ts]i(?=on|ous|al)", "si|ti|sh|ci"),
        (r"(?<=[wrc])h|(?<=s)t(?=[le])|(?<=m)[bn]|t(?=ch)|(?<=g)u", ""),
        (r"['’]", ""),
    ]
]
BY_EAR, TWICE = 0.5, 0.12  # the share of typos made by ear, and of words with two typos


def misspell(word: str, choose: random.Random) -> str:
    """A word with a typo or two in it. Now and then it is unchanged, or another real word."""
    for _ in range(2 if len(word) > 5 and choose.random() < TWICE else 1):
        by_ear = choose.random() < BY_EAR or "’" in word or "'" in word
        word = (_by_ear if by_ear else _by_hand)(word, choose)
    return word


def _by_ear(word: str, choose: random.Random) -> str:
    options = [(found, new) for pattern, new in _BY_EAR for found in pattern.finditer(word)]
    if not options:
        return _by_hand(word, choose)
    found, new = choose.choice(options)
    return word[: found.start()] + found.expand(choose.choice(new)) + word[found.end() :]


def _by_hand(word: str, choose: random.Random) -> str:
    at = choose.randrange(0 if word.islower() and choose.random() < 0.4 else 1, max(len(word), 2))
    head, letter, tail = word[:at], word[at : at + 1], word[at + 1 :]
    other = choose.choice(choose.choice([keys_near(letter) or VOWELS] * 3 + [ascii_lowercase]))
    typos = [
        tail,
        tail[:1] + letter + tail[1:],
        letter * 2 + tail,
        other + tail,
        letter + other + tail,
    ]
    return head + choose.choices(typos, (6, 4, 1.5, 3, 2.5))[0] or word
