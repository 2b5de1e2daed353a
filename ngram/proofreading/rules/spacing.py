"""Spaces missing after a mark, or standing before one."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.dialogue import SUBJECTS
from ngram.proofreading.analysis.tokens import after, before, marked
from ngram.proofreading.analysis.vocabulary import TITLE, in_case
from ngram.proofreading.detections import LIKELY, SURE, Detection, by_rule
from ngram.proofreading.english.inflection import CLITICS
from ngram.proofreading.english.lexicon import BASIC


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    word, spaced = tokens.is_word, tokens.spaced
    mark = tokens.among(", . ; : ! ?") & ~context.foreign
    early = mark & spaced & before(word | tokens.closes) & after(spaced | tokens.closes)
    for each in np.unique(tokens.word[early]):
        these, everywhere = early & (tokens.word == each), (tokens.word == each).sum()
        if these.sum() > 3 and 3 * these.sum() > everywhere:
            continue  # the writer's habit, as in French typography
        for i in marked(these):
            message = f"There is a space before this “{tokens.typed(i)}”."
            fixed = tokens.typed(i - 1) + tokens.typed(i)
            yield by_rule(
                tokens,
                (i - 1, i),
                "space-before-mark",
                message,
                [fixed],
                SURE,
                "a mark follows its word",
            )

    long = word & (tokens.entry("length") > 1)
    ordinary = ~context.verbatim | before(tokens.abbreviation)
    cramped = (
        mark & after(word & ~spaced & ordinary & ~tokens.is_number) & before(word | tokens.closes)
    )
    sentence = before(long) & after((tokens.case == TITLE) & (long | tokens.among("i a")))
    sentence &= ~after(tokens.among("."), 2) | after(long)
    both_words = before(long & (tokens.level <= BASIC)) & after(long & (tokens.level <= BASIC))
    cramped &= ~tokens.among(".") | sentence | (both_words & ~tokens.abbreviation)
    cramped &= ~after(tokens.among(CLITICS))  # that mark stands for an apostrophe
    for i in marked(cramped & (~context.verbatim | tokens.abbreviation)):
        message = f"A space is missing after this “{tokens.typed(i)}”."
        left, right = tokens.typed(i - 1), tokens.typed(i + 1)
        fixes = [f"{left}{tokens.typed(i)} {right}"]
        if tokens.folded(i) == "." and not tokens.capital[i + 1]:
            message = "This stop seems to stand for a space."
            fixes = [f"{left} {right}", f"{left}. {in_case(right, TITLE)}"]
            if tokens.folded(i + 1).partition("’")[0] in SUBJECTS.split():
                fixes.reverse()
                message = "A space and a capital are missing after this stop."
        yield by_rule(
            tokens,
            (i - 1, i + 1),
            "space-after-mark",
            message,
            fixes,
            SURE,
            "a space follows a mark",
        )

    double = tokens.among("“ ”") & ~context.foreign
    opener, closer = double & tokens.opens, double & tokens.closes
    for i in marked((opener | tokens.among("(")) & after(word & spaced)):
        fixed = tokens.typed(i) + tokens.typed(i + 1)
        message = "There is a space after this opening mark."
        yield by_rule(
            tokens,
            (i, i + 1),
            "space-inside-quote",
            message,
            [fixed],
            LIKELY,
            "it belongs to the next word",
        )
    loose = (closer | tokens.among(")")) & spaced & before(word | mark)
    for i in marked(loose | (closer & after(word & ~spaced) & before(mark))):
        first, last = int(i - 1 - mark[i - 1]), int(i + (word[i + 1] and not spaced[i + 1]))
        fixed = (
            tokens.typed(first, i - 1) + tokens.typed(i) + f" {tokens.typed(last)}" * bool(last > i)
        )
        message = "The space belongs after this closing mark."
        yield by_rule(
            tokens,
            (first, last),
            "space-inside-quote",
            message,
            [fixed],
            LIKELY,
            "it belongs to the last word",
        )
