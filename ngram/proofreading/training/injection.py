"""Puts labelled errors into clean text."""

import random
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ngram.arrays import Bools, Floats, Ints
from ngram.errors import NgramError
from ngram.proofreading.candidates import FIRST_PERSON, SMALL_WORDS
from ngram.proofreading.edits import Patch
from ngram.proofreading.exemptions import find_exemptions
from ngram.proofreading.lexicon import POSSESSIVE, STANDARD, english
from ngram.proofreading.misspelling import misspell
from ngram.proofreading.passage import Passage, after, before
from ngram.proofreading.slips import WORDING, Slip
from ngram.proofreading.speech import ALSO_SAYING, SAYING, addressed, find_tags
from ngram.proofreading.vocabulary import LOWER, TITLE, Vocabulary, in_case

APART = 3  # clean tokens between errors
_SPELT_OUT = {
    "i’m": "am was", "it’s": "is was", "i’ll": "will", "we’ll": "will", "i’ve": "have",
    "you’re": "are", "that’s": "is", "he’s": "is was", "we’re": "are were", "there’s": "is",
}  # fmt: skip
_QUANTIFIERS = "two three four five six ten few several many both these those various"
_QUESTION_TAGS = "right eh huh okay isn’t aren’t don’t didn’t wasn’t won’t haven’t"


class LabelledError(NamedTuple):
    """`text[start:end]` is `wrong`, and should be `right`."""

    start: int
    end: int
    wrong: str
    right: str
    kind: str


class Way(NamedTuple):
    """One way to spoil text: where it can, how often, and what it makes of tokens `i` to `last`."""

    kind: str
    share: float
    where: Floats
    spoil: Callable[[int], str]
    tokens: int = 1


def inject_errors(
    text: str, rate: float = 5.0, seed: int = 0, emphasis: Mapping[str, float] = {}
) -> tuple[str, list[LabelledError]]:
    """Text with about `rate` errors per 1,000 words, and where they are.

    The text has one paragraph a line. `emphasis` multiplies the share of some kinds of finding.
    """
    passage, draw = Passage(text, Vocabulary()), np.random.default_rng(seed)
    ways = _Spoiler(passage, random.Random(seed)).ways()
    if unknown := set(emphasis) - {way.kind for way in ways}:
        raise NgramError(f"cannot put in errors of the kind {min(unknown)!r}")
    ways = [way for way in ways if emphasis.get(way.kind, 1) and way.where.any()]
    if not ways:
        return text, []
    shares = np.array([way.share * emphasis.get(way.kind, 1) for way in ways])
    wanted = draw.multinomial(round(rate * passage.words / 1000), shares / shares.sum())
    taken, patches = np.zeros(len(passage), bool), []
    for way, count in sorted(zip(ways, wanted, strict=True), key=lambda each: each[1]):
        weights = way.where.astype(np.float64)
        for i in draw.choice(len(passage), 4 * count, p=weights / weights.sum()).tolist():
            last = i + way.tokens - 1
            if count and not taken[i : last + 1].any():
                wrong = way.spoil(i)
                if wrong != passage.typed(i, last):
                    taken[i - APART : last + APART + 1], count = True, count - 1
                    span = int(passage.starts[i]), int(passage.ends[last])
                    patches.append((Patch(*span, wrong), passage.typed(i, last), way.kind))
    return patched(text, patches)


def patched(text: str, patches: list[tuple[Patch, str, str]]) -> tuple[str, list[LabelledError]]:
    """The text with each patch made, labelled with its right text and its kind."""
    parts, errors, done, growth = [], [], 0, 0
    for (start, end, wrong), right, kind in sorted(patches):
        parts += [text[done:start], wrong]
        at = start + growth
        errors.append(LabelledError(at, at + len(wrong), wrong, right, kind))
        done, growth = end, growth + len(wrong) - (end - start)
    return "".join([*parts, text[done:]]), errors


@cache
def _confused_for() -> dict[int, dict[int, list[tuple[int, float]]]]:
    """For each slip and word meant, the words that are written for it, and their weights."""
    lexicon = english()
    written = np.repeat(np.arange(len(lexicon.words)), np.diff(lexicon.confusion_indptr))
    # A slip that makes a familiar word is likelier, since fingers and memory both favour it.
    weights = np.exp(0.2 * lexicon.entries["log_count"][written] - 0.7 * lexicon.confusion_costs)
    table: dict[int, dict[int, list[tuple[int, float]]]] = {}
    columns = (lexicon.confusion_slips, lexicon.confusion_words, written, weights)
    for slip, meant, word, weight in zip(*(each.tolist() for each in columns), strict=True):
        table.setdefault(slip, {}).setdefault(meant, []).append((word, weight))
    return table


class _Spoiler:
    def __init__(self, passage: Passage, choose: random.Random) -> None:
        self.passage, self.choose, self.typed = passage, choose, passage.typed
        exempt = find_exemptions(passage)
        self.prose: Bools = ~exempt.verbatim & ~exempt.heading
        self.word: Bools = self.prose & passage.is_word
        self.common: Bools = self.word & (passage.entry("level") <= STANDARD)
        self.common &= (passage.case == LOWER) | ((passage.case == TITLE) & ~passage.inside)
        self.pair: Bools = self.word & after(self.word & passage.spaced)
        # Slips fall on rarer words more often than on "the", though less than word for word.
        self.evenly: Floats = np.exp(-0.25 * np.maximum(passage.entry("log_count"), 7))

    def ways(self) -> list[Way]:
        return [
            *self._words(),
            *self._revisions(),
            *self._confusions(),
            *self._capitals(),
            *self._marks(),
            *self._habits(),
        ]

    def _words(self) -> list[Way]:
        passage, typed, choose, pair = self.passage, self.typed, self.choose, self.pair
        length, small = passage.entry("length"), passage.among(SMALL_WORDS) & ~passage.capital
        lower = pair & ~after(passage.capital) & self.common
        uses = np.bincount(passage.word)[passage.word]
        name = self.word & passage.capital & (passage.entry("level") > STANDARD) & (length > 4)
        bag: Ints = np.flatnonzero(self.common & passage.inside)

        def stray(i: int) -> str:
            other = typed(bag[choose.randrange(len(bag))])
            if choose.random() < 0.6:
                other = choose.choice(SMALL_WORDS.replace(" i ", " ").split()[:18])
            return f"{typed(i)} {other} {typed(i + 1)}"

        classes = passage.entry("word_class")

        def second_thought(i: int) -> str:
            return f"{typed(choose.choice(bag[classes[bag] == classes[i]]))} {typed(i)}"

        def split(i: int) -> str:
            word, standard = typed(i), passage.vocabulary.is_standard
            cuts = range(1, len(word))
            good = [
                c
                for c in cuts
                if 1 < c < len(word) - 1 and all(map(standard, (word[:c], word[c:])))
            ]
            cut = choose.choice(good or cuts)
            return f"{word[:cut]} {word[cut:]}" if good or choose.random() < 0.1 else word

        def shift(i: int) -> str:
            both, cut = typed(i) + typed(i + 1), len(typed(i)) + choose.choice((-1, 1))
            return f"{both[:cut]} {both[cut:]}" if 0 < cut < len(both) else typed(i, i + 1)

        def spelling(i: int) -> str:
            return misspell(typed(i), choose)

        inner = self.common & passage.inside
        return [
            Way("spelling", 16, (self.common & (length > 2)) * self.evenly, spelling),
            Way(
                "name",
                0.7,
                name & (uses >= 6),
                lambda i: typed(i)[0] + misspell(typed(i)[1:], choose),
            ),
            Way("spacing", 1.5, lower, lambda i: typed(i) + typed(i + 1), 2),
            Way("spacing", 1, self.common & (length > 4), split),
            Way("spacing", 0.5, lower, shift, 2),
            Way(
                "missing-word",
                7,
                pair & after(pair & small),
                lambda i: f"{typed(i)} {typed(i + 2)}",
                3,
            ),
            Way("extra-word", 2.5, inner, lambda i: f"{typed(i)} {typed(i)}"),
            Way("extra-word", 2.5, pair & inner.any(), stray, 2),
            Way("extra-word", 1.5, inner & (length > 3), second_thought),
            Way("grammar", 1, lower & inner, lambda i: f"{typed(i + 1)} {typed(i)}", 2),
            Way("grammar", 1, self.word & passage.among("an"), lambda i: typed(i)[0]),
            Way("grammar", 0.5, pair & passage.among("a") & ~passage.capital, lambda i: "an"),
        ]

    def _revisions(self) -> list[Way]:
        """What a half-finished revision leaves behind, or takes away."""
        passage, typed, choose, pair = self.passage, self.typed, self.choose, self.pair
        triple = pair & after(pair) & self.common
        needed = passage.among("a an the to of") & ~passage.capital
        verb = (passage.entry("tense") != 0) | before(passage.among("to could would will can"))
        verb &= self.common & before(passage.capital | passage.among("he she they we to could"))
        contracted = self.word & passage.among(" ".join(_SPELT_OUT))

        def dropped(i: int) -> str:
            return f"{typed(i)} {typed(i + 2)}"

        def echo(i: int) -> str:
            near = i + choose.choice((-3, -2, -1, 2, 3))
            return (
                f"{typed(i)} {typed(near)} {typed(i + 1)}" if self.common[near] else typed(i, i + 1)
            )

        def twice(i: int) -> str:
            return f"{typed(i)} {choose.choice(_SPELT_OUT[passage.folded(i)].split())}"

        return [
            Way("missing-word", 3, pair & after(pair & needed), dropped, 3),
            Way("missing-word", 2, pair & after(pair & verb), dropped, 3),
            Way("extra-word", 1.5, pair & passage.inside, echo, 2),
            Way(
                "extra-word",
                0.5,
                triple & passage.inside,
                lambda i: f"{typed(i, i + 1)} " * 2 + typed(i + 2),
                3,
            ),
            Way("extra-word", 0.4, pair & contracted, twice),
        ]

    def _confusions(self) -> list[Way]:
        passage = self.passage
        shares = {
            Slip.TYPO: 7, Slip.HOMOPHONE: 9, Slip.APOSTROPHE: 2, Slip.AGREEMENT: 3.5, Slip.TENSE: 3,
            Slip.FORM: 6, Slip.PRONOUN: 2.5, Slip.PREPOSITION: 2, Slip.SMALL_WORD: 1.5,
        }  # fmt: skip
        first_person = passage.among(FIRST_PERSON)

        def confuse(slip: Slip, i: int) -> str:
            words, weights = zip(*_confused_for()[slip][passage.word[i]], strict=True)
            word = passage.vocabulary.words[self.choose.choices(words, weights)[0]]
            case = LOWER if first_person[i] and passage.inside[i] else passage.case[i]
            case = TITLE if word in FIRST_PERSON.split() else case
            return in_case(word, case).replace("’", passage.typed_apostrophe)

        ways, (distinct, which) = [], np.unique(passage.word, return_inverse=True)
        for slip, share in shares.items():
            possible = np.array([word in _confused_for()[slip] for word in distinct.tolist()], bool)
            where = (possible[which] & (self.common | first_person & self.word)) * self.evenly
            ways.append(Way(WORDING[slip][0], share, where, partial(confuse, slip)))
        helper = passage.among(
            "is are was were has have does doesn’t don’t wasn’t weren’t this these"
        )
        typos = next(way.where for way in ways if way.kind == "word-choice") > 0
        small = typos & (passage.entry("log_count") > 11) & (passage.entry("length") < 5)
        shorter = [
            len(word) > 2 and word[-1] != "s" and passage.vocabulary.is_standard(word[:-1])
            for word in map(passage.vocabulary.words.__getitem__, distinct.tolist())
        ]
        counted = self.common & before(passage.among(_QUANTIFIERS) | before(passage.among("of")))
        counted &= np.array([each.endswith("s") for each in passage.spellings])[passage.spelling]
        counted &= np.isin(passage.word, list(_confused_for()[Slip.AGREEMENT]))
        cut_short = self.common & np.array(shorter)[which]
        return [
            *ways,
            Way("grammar", 3, helper & self.common, partial(confuse, Slip.AGREEMENT)),
            Way("grammar", 1, counted, partial(confuse, Slip.AGREEMENT)),
            Way("word-choice", 4, small * self.evenly, partial(confuse, Slip.TYPO)),
            Way("word-choice", 2, cut_short * self.evenly, lambda i: self.typed(i)[:-1]),
        ]

    def _capitals(self) -> list[Way]:
        passage, typed, word = self.passage, self.typed, self.word
        title, lower = word & (passage.case == TITLE), word & (passage.case == LOWER)
        uses = np.bincount(passage.word)[passage.word]

        def mid_word(i: int) -> str:
            at = self.choose.randrange(1, len(typed(i)))
            return typed(i)[:at] + typed(i)[at:].capitalize()

        kind, long = "capitalization", lower & (passage.entry("length") > 2)
        return [
            Way(kind, 2, title & ~passage.inside, lambda i: typed(i).lower()),
            Way(kind, 2.5, (title & passage.inside) / uses**0.5, lambda i: typed(i).lower()),
            Way(kind, 4.5, lower * self.evenly, lambda i: typed(i).capitalize()),
            Way(kind, 0.15, long, mid_word),
            Way(kind, 0.1, long, lambda i: typed(i).upper()),
        ]

    def _marks(self) -> list[Way]:
        passage, typed, pair, pick = self.passage, self.typed, self.pair, self.choose.choice
        marked = self.word & after(self.prose) & after(self.word & passage.spaced, 2)
        comma, stop = (marked & after(passage.among(mark)) for mark in ",.")
        lower = pair & ~after(passage.capital)
        closed = self.word & after(passage.among(", . ? !")) & after(passage.closes, 2)
        opened = passage.opens & after(self.word) & before(passage.spaced | passage.is_word)
        owner = self.word & passage.capital & (passage.entry("word_class") == POSSESSIVE)
        asked = self.word & after(passage.among("?")) & passage.quoted

        def between(marks: str | list[str], tokens: int) -> Callable[[int], str]:
            return lambda i: f"{typed(i)}{pick(marks)} {typed(i + tokens - 1)}"

        kind = "punctuation"
        return [
            Way(kind, 4, comma, between([""], 3), 3),
            Way(kind, 2, comma & after(addressed(passage), 2), between([""], 3), 3),
            Way(kind, 2.5, stop, between([""], 3), 3),
            Way(kind, 3, stop, between(",", 3), 3),
            Way(kind, 1.5, comma & ~after(passage.capital, 2), between("....;?!:", 3), 3),
            Way(kind, 3.5, pair, between(",", 2), 2),
            Way(kind, 1.5, lower, between("....;;?!:…", 2), 2),
            Way(kind, 0.6, lower, lambda i: f"{typed(i)}-{typed(i + 1)}", 2),
            Way(kind, 0.4, owner, lambda i: typed(i)[:-2] + "s"),
            Way(kind, 0.5, asked, lambda i: typed(i) + ".", 2),
            Way("spacing", 0.5, comma | stop, lambda i: typed(i, i + 1) + typed(i + 2), 3),
            Way("spacing", 0.5, comma | stop, lambda i: f"{typed(i)} {typed(i + 1)}", 2),
            Way("quotes", 2, closed, lambda i: typed(i, i + 1), 3),
            Way("quotes", 1, opened, lambda i: typed(i + 1), 2),
        ]

    def _habits(self) -> list[Way]:
        """Mistakes in dialogue and sentence ends that some writers make again and again."""
        passage, typed, word = self.passage, self.typed, self.word
        tag, speaks = find_tags(passage).any, passage.among(f"{SAYING} {ALSO_SAYING}")
        stop, comma = (word & after(passage.among(mark) & self.prose) for mark in ".,")
        closed = after(passage.closes, 2) & after(word, 3)
        resumed = after(passage.opens, 2) & after(word, 3) & ~passage.quoted
        clause = after(passage.among("he she it they we i that there you"), 2)
        modifier = after(passage.compounds) & after(self.pair, 2) & before(passage.is_word)
        endings = [each.endswith(("ing", "ed")) for each in passage.spellings]
        modifier &= after(np.array(endings)[passage.spelling], 2) & self.common
        question_tag = after(passage.among(_QUESTION_TAGS), 2) & passage.quoted
        question_tag &= after(passage.among("?"), 3) | after(passage.among("?"), 4)
        called = passage.capital & before(passage.opens) & ~passage.among("i")
        owners = word & after(passage.among("’") & ~passage.closes) & after(word, 2) & self.common

        def marked_as(mark: str, tokens: int) -> Callable[[int], str]:
            def spoil(i: int) -> str:
                return typed(i) + mark + typed(i, i + tokens - 1)[len(typed(i, i + 1)) :]

            return spoil

        def recased(i: int) -> str:
            return typed(i)[0].swapcase() + typed(i)[1:]

        def spliced(i: int) -> str:
            return f"{typed(i)}, {typed(i + 2) if passage.folded(i + 2) == 'i' else recased(i + 2)}"

        kind, lower = "punctuation", word & ~passage.capital
        return [
            Way(kind, 1, stop & resumed & ~speaks, marked_as(",", 3), 3),
            Way(kind, 1, stop & closed & ~after(tag, 3), marked_as(",", 3), 3),
            Way(kind, 1, comma & closed & after(tag, 3), marked_as(".", 3), 3),
            Way(kind, 0.7, (comma | stop) & after(passage.closes, 2), marked_as("", 3), 3),
            Way(kind, 0.5, stop & after(passage.is_end, 2), typed, 2),
            Way(kind, 1.5, stop & clause & ~passage.quoted, spliced, 3),
            Way(kind, 0.7, comma & question_tag, marked_as("", 3), 3),
            Way(kind, 0.7, comma & called & after(word, 2), marked_as("", 3), 3),
            Way(kind, 0.7, modifier, lambda i: f"{typed(i)} {typed(i + 2)}", 3),
            Way(kind, 0.3, owners, typed, 2),
            Way("capitalization", 0.7, lower & before(passage.closes) & tag, recased),
            Way(
                "capitalization",
                0.7,
                lower & before(passage.opens) & before(passage.among(","), 2),
                recased,
            ),
        ]
