"""Round and square brackets that do not pair up."""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import after, before, marked
from ngram.proofreading.detections import LIKELY, Detection, by_rule

_OPENER = {")": "(", "]": "["}
REACH = 400  # tokens; a bracket may close in a later paragraph, if it does so soon


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    face = (
        before(tokens.among(": ; -"))
        & ~tokens.spaced
        & before(tokens.spaced | ~before(tokens.is_word))
    )
    item = tokens.among(")") & before(
        tokens.is_number | (tokens.entry("length") == 1) & tokens.is_word
    )
    opened: dict[str, list[int]] = {"(": [], "[": []}
    unpaired = []
    for i in marked(tokens.among("( ) [ ]") & ~context.foreign & ~face):
        mark = tokens.folded(i)
        if mark in opened:
            opened[mark].append(i)
            continue
        waiting = opened[_OPENER[mark]]
        if waiting and (
            tokens.paragraph[waiting[-1]] == tokens.paragraph[i] or i - waiting[-1] < REACH
        ):
            waiting.pop()
        elif not item[i]:
            unpaired.append(i)
    leads = after(~tokens.is_end)
    for i in unpaired + opened["("] + opened["["]:
        opens = tokens.folded(i) in opened
        first, last = (i, i + leads[i]) if opens else (i - (not tokens.is_end[i - 1]), i)
        without = tokens.typed(first, last).replace(tokens.typed(i), "", 1)
        message = f"This bracket is never {'closed' if opens else 'opened'}."
        yield by_rule(
            tokens,
            (first, last),
            "unpaired-bracket",
            message,
            [without],
            LIKELY,
            "brackets come in pairs",
        )
