"""Step 4, apply rules: checks for what two tokens of context cannot see.

To add a rule, write a module with one `check`, list it here, and give its id in `findings.RULES`.
Nothing needs training again.
"""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.detections import Detection
from ngram.proofreading.rules import (
    articles,
    brackets,
    capitals,
    commas,
    consistency,
    dialogue,
    doubles,
    elisions,
    end_stops,
    marks,
    names,
    spacing,
    unlisted_words,
)
from ngram.proofreading.rules.quotes import unpaired

_MODULES = (
    unpaired,
    brackets,
    dialogue,
    doubles,
    end_stops,
    commas,
    marks,
    spacing,
    articles,
    names,
    unlisted_words,
    capitals,
    consistency,
    elisions,
)


def apply_rules(context: Context) -> Iterator[Detection]:
    for module in _MODULES:
        yield from module.check(context)
