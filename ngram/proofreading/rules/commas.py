"""A word such as `Yes` or `Besides` that opens a sentence with no comma after it."""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import after, marked
from ngram.proofreading.detections import Detection, by_rule

_OPENERS = "yes well besides anyway moreover furthermore"
_CLAUSES = "i he she we they i’m i’ve i’ll i’d it’s that’s he’s she’s we’re you’re there’s why"
HABIT = 0.3  # a writer who leaves out this share of such commas means to


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    opener = tokens.among(_OPENERS) & tokens.capital & ~tokens.inside & context.prose
    lapses = opener & after(tokens.among(_CLAUSES))
    if lapses.sum() <= HABIT * opener.sum() + 1:
        for i in marked(lapses):
            word, reason = tokens.typed(i), "it is an aside, and a new clause follows"
            message, fixed = f"A comma usually follows “{word}”.", f"{word}, {tokens.typed(i + 1)}"
            yield by_rule(tokens, (i, i + 1), "opener-comma", message, [fixed], 0.4, reason)
