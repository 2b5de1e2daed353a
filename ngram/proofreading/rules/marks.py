"""Marks that are doubled, that clash, or that prose has no use for."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.book_stats import USES
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import after, before, marked, sequence
from ngram.proofreading.detections import LIKELY, PROBABLE, SURE, Detection, by_rule

_SYMBOLS = {
    "¸": ",",
    "<": ",",
    ">": ".",
    "@": "!",
    "^": "",
    "|": "",
    "\\": "",
    "{": "",
    "}": "",
    "=": "",
    "/": "",
}
BRACKETED = 40  # the most tokens between < and >
HABIT = 12  # uses of a symbol that show it to be meant


def check(context: Context) -> Iterator[Detection]:
    yield from _clashes(context)
    yield from _around_quote(context)
    yield from _symbols(context)


def _clashes(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    pause, tone = tokens.among(", . ; :") & ~tokens.abbreviation, tokens.among("! ?")
    mark = pause | tone
    second = mark & before(mark) & ~tokens.spaced & ~context.verbatim & before(tokens.is_word, 2)
    running_on = after(tokens.is_word & ~tokens.capital)
    # "?!" and "!!" are a matter of taste, unless the sentence goes on.
    second &= pause | before(pause) | running_on
    second &= ~(tokens.among(".") & before(tone) & after(tokens.among(".")))
    short = tokens.capital & (tokens.entry("length") <= 4)  # may be an abbreviation, as Bart. is
    second &= ~(
        before(context.verbatim | short, 2) & before(tokens.among(".")) & ~tokens.among(".")
    )
    dot = tokens.among(".")
    for i in marked(
        second & after(tokens.spaced | tokens.closes | (mark & ~dot & ~tokens.among(":")))
    ):
        word, both = tokens.typed(i - 2), dict.fromkeys([tokens.typed(i - 1), tokens.typed(i)])
        ends = not running_on[i]
        fixes = [word + each for each in sorted(both, key=lambda each: (each in ".!?") != ends)]
        fixes += [word + "..."] * bool(dot[i] and dot[i - 1])
        message = f"“{tokens.typed(i - 1, i)}” is one mark too many."
        chance = LIKELY if tone[i - 1] else SURE
        yield by_rule(
            tokens, (i - 2, i), "doubled-mark", message, fixes, chance, "two marks in a row"
        )


def _around_quote(context: Context) -> Iterator[Detection]:
    """`“Stop!”, he said` ends the speech on both sides of its closing mark."""
    tokens = context.tokens
    inner, outer = (
        tokens.among(". , ! ?") & ~tokens.abbreviation,
        tokens.among(". ,") & ~tokens.spaced,
    )
    whole = ~tokens.is_word[context.last_opener - 1]  # not a title or a phrase within a sentence
    found = sequence(tokens.is_word & ~context.foreign & whole, inner, tokens.among("”"), outer)
    for i in marked(found & after(tokens.spaced, 4)):
        message, fixed = "The mark inside the quotation is enough.", tokens.typed(i, i + 2)
        yield by_rule(
            tokens, (i, i + 3), "doubled-mark", message, [fixed], PROBABLE, "it ends twice"
        )


def _symbols(context: Context) -> Iterator[Detection]:
    tokens, uses = context.tokens, context.stats.counts[USES]
    vocabulary = tokens.vocabulary
    symbols = [vocabulary.ids[symbol] for symbol in _SYMBOLS if symbol in vocabulary.ids]
    stray = np.isin(tokens.word, [symbol for symbol in symbols if uses[symbol] < HABIT])
    stray &= (
        before(tokens.is_word)
        & ~tokens.spaced
        & after(tokens.spaced | tokens.closes)
        & ~context.verbatim
    )
    for i in marked(stray):
        word, symbol = tokens.typed(i - 1), tokens.folded(i)
        opener = {">": "<", "}": "{"}.get(symbol)
        earlier = tokens.word[max(i - BRACKETED, 0) : i] == vocabulary.ids.get(opener or "", -1)
        if opener and (earlier & tokens.spaced[max(i - BRACKETED, 0) : i]).any():
            continue  # <thoughts> are sometimes written so
        fixes = list(dict.fromkeys([word + _SYMBOLS[symbol], word]))
        message = f"This “{symbol}” looks like a typo."
        yield by_rule(
            tokens, (i - 1, i), "stray-symbol", message, fixes, LIKELY, "prose seldom uses it"
        )
    empty = tokens.among("[") & after(tokens.among("]")) & before(tokens.spaced | ~tokens.is_end)
    for i in marked(empty & ~before(tokens.is_end | tokens.among("- — *"))):
        message, reason = "These brackets are empty.", "nothing stands between them"
        yield by_rule(tokens, (i, i + 1), "stray-symbol", message, [""], LIKELY, reason)
