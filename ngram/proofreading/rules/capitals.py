"""A sentence that begins without a capital."""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import before, marked
from ngram.proofreading.analysis.vocabulary import TITLE, in_case
from ngram.proofreading.detections import PROBABLE, Detection, by_rule
from ngram.proofreading.english.lexicon import STANDARD

HABIT = 0.2  # a writer who begins this share of sentences so means to


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    ordinary = tokens.is_word & context.prose & (tokens.entry("level") <= STANDARD)
    ended = (
        tokens.among(".")
        & tokens.is_stop
        & before(tokens.is_word & ~context.heading & ~tokens.is_number)
    )
    ended &= before((ordinary & ~tokens.capital) | (tokens.capital & ~before(tokens.among("."))))
    first = tokens.is_word & tokens.spaced & before(ended)
    lapses = marked(first & ordinary & ~tokens.capital)
    if len(lapses) <= HABIT * first.sum() + 2:
        for i in lapses:
            word, following = tokens.typed(i - 2), tokens.typed(i)
            fixes = [f"{word}. {in_case(following, TITLE)}", f"{word}, {following}"]
            message, reason = "A sentence begins with a capital.", "a full stop comes before it"
            yield by_rule(tokens, (i - 2, i), "sentence-capital", message, fixes, PROBABLE, reason)
