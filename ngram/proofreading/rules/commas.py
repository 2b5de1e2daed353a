"""A comma left out after an opening word such as `Yes`, or before a question tag."""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.dialogue import ASKING
from ngram.proofreading.analysis.tokens import (
    Tokens,
    after,
    last_of,
    marked,
    sequence,
)
from ngram.proofreading.detections import (
    PROBABLE,
    Detection,
    by_rule,
)
from ngram.proofreading.english.lexicon import Part

_OPENERS = "yes well besides anyway moreover furthermore"
_CLAUSES = "i he she we they i’m i’ve i’ll i’d it’s that’s he’s she’s we’re you’re there’s why"
HABIT = 0.3  # a writer who leaves out this share of such commas means to
_BEFORE_RIGHT = (
    "all is was are were be am that’s it’s you’re he’s she’s i’m not the a my your his her no or "
    "it this that you he she i we they them me him us go turn quite just to so any what been seem "
    "feel"
)


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    opener = tokens.among(_OPENERS) & tokens.capital & ~tokens.inside & context.prose
    lapses = opener & after(tokens.among(_CLAUSES))
    if lapses.sum() <= HABIT * opener.sum() + 1:
        for i in marked(lapses):
            message = f"A comma usually follows “{tokens.typed(i)}”."
            yield _between(
                tokens, i, "opener-comma", message, "it is an aside, and a new clause follows"
            )

    asked, word = tokens.among("?"), tokens.is_word & context.prose
    statement = ~tokens.among(ASKING)[last_of(tokens.opens_sentence)]
    noun = tokens.can_be(Part.NOUN) & ~tokens.can_be(Part.BASE_VERB) & ~tokens.among(_BEFORE_RIGHT)
    tagged = sequence(word & noun & statement, tokens.among("right okay"), asked)
    tagged |= sequence(word, tokens.among("eh huh"), asked)
    negative = tokens.among(
        "isn’t aren’t wasn’t weren’t don’t doesn’t didn’t won’t haven’t wouldn’t"
    )
    pronoun = tokens.among("it you he she they we there")
    tagged |= sequence(
        word & statement & ~tokens.among("why or but and so well"), negative, pronoun, asked
    )
    for i in marked(tagged & tokens.quoted):
        message = "A comma comes before a question tag."
        yield _between(tokens, i, "question-tag", message, "it turns a statement into a question")


def _between(tokens: Tokens, token: int, rule: str, message: str, reason: str) -> Detection:
    fixed = f"{tokens.typed(token)}, {tokens.typed(token + 1)}"
    return by_rule(tokens, (token, token + 1), rule, message, [fixed], PROBABLE, reason)
