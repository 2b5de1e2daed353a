"""Words that describe a noun together, with no hyphen: `a blood curdling yell`."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.dialogue import DETERMINERS
from ngram.proofreading.analysis.tokens import after, before, marked, sequence
from ngram.proofreading.detections import (
    POSSIBLE,
    Detection,
    by_rule,
)
from ngram.proofreading.english.lexicon import Part

_NUMBERS = "two three four five six seven eight nine ten twelve fifteen twenty thirty forty fifty"
_UNITS = "year month week day hour minute second foot mile inch pound dollar man story storey page"
_PAIRS = "long term, short term, full time, part time, high speed, last minute, old fashioned"


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    word = tokens.is_word & ~tokens.capital & tokens.spaced & context.prose
    article = tokens.among("a an")
    # A bare singular that can be counted is no object, so the participle before it is no verb.
    head = (
        word
        & tokens.can_be(Part.COUNTABLE)
        & ~tokens.can_be(Part.ADJECTIVE)
        & ~after(tokens.among("-"))
    )
    head &= ~tokens.among("home water fire back right place way time side face hand head")
    noun = word & tokens.can_be(Part.NOUN) & ~tokens.can_be(Part.ADJECTIVE | Part.PLURAL)
    participle = np.array([each.endswith("ing") for each in tokens.spellings])[tokens.spelling]
    participle &= word & ~tokens.can_be(Part.NOUN) & ~tokens.among("during")
    found = sequence(noun, participle, head) & before(article)
    modified = word & tokens.can_be(Part.NOUN)
    number = (tokens.among(_NUMBERS) | tokens.is_number) & tokens.spaced
    measure = sequence(number, word & tokens.among(_UNITS)) & before(tokens.among(DETERMINERS))
    found |= measure & after(modified, 2)
    found |= sequence(tokens.among("well self") & before(article), word, modified)
    for pair in _PAIRS.split(", "):
        found |= sequence(*map(tokens.among, pair.split()), modified) & after(word)
    aged = measure & after(word & tokens.among("old"), 2)
    for i in marked(found | aged):
        last = i + 1 + int(aged[i])
        fixed = "-".join(map(tokens.typed, range(i, last + 1)))
        message, reason = f"Write “{fixed}” before a noun.", "the words describe it together"
        yield by_rule(tokens, (i, last), "compound-modifier", message, [fixed], POSSIBLE, reason)
