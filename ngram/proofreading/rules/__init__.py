"""Step 4, apply rules: checks for what two tokens of context cannot see.

To add a rule, write a module with one `check`, list it here, and give its id in `findings.RULES`.
Nothing needs training again.
"""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.detections import Detection
from ngram.proofreading.rules import (
    action_beats,
    agreement,
    apostrophes,
    articles,
    brackets,
    capitals,
    comma_splices,
    commas,
    consistency,
    dialogue,
    doubles,
    elisions,
    end_stops,
    hyphens,
    irregular_forms,
    lookalikes,
    marks,
    names,
    phrases,
    plurals,
    spacing,
    tense_slips,
)
from ngram.proofreading.rules.quotes import unpaired

_MODULES = (
    action_beats,
    agreement,
    apostrophes,
    articles,
    brackets,
    capitals,
    comma_splices,
    commas,
    consistency,
    dialogue,
    doubles,
    elisions,
    end_stops,
    hyphens,
    irregular_forms,
    lookalikes,
    marks,
    names,
    phrases,
    plurals,
    spacing,
    tense_slips,
    unpaired,
)


def apply_rules(context: Context) -> Iterator[Detection]:
    for module in _MODULES:
        yield from module.check(context)
