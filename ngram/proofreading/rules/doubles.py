"""A small word written twice, where no sentence could need it. The ranker judges `had had`."""

from collections.abc import Iterator

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import after, marked
from ngram.proofreading.detections import Detection, by_rule
from ngram.proofreading.english.error_types import WORDING, ErrorType

_NEVER_TWICE = "the a an of and from into his their my your our they he she we were"


def check(context: Context) -> Iterator[Detection]:
    tokens = context.tokens
    small = tokens.among(_NEVER_TWICE) & context.prose
    again = after(small & ~tokens.capital) & (tokens.word == after(tokens.word))
    for i in marked(small & again & ~after(tokens.among("-"), 2)):
        word, (rule, message) = tokens.typed(i), WORDING[ErrorType.DOUBLED_WORD]
        reason = "this word never follows itself"
        yield by_rule(tokens, (i, i + 1), rule, message.format(old=word), [word], 0.9, reason)
