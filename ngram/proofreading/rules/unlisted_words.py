"""A word that is in no list, and is one easy slip from a common one.

The ranker grows doubtful when such a word recurs, as invented words do. But a misspelling that the
writer makes every time is no more right for being repeated.
"""

from collections.abc import Iterator

from ngram.proofreading.analysis.book_stats import CAPITAL_INSIDE, USES
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.tokens import marked, sum_near
from ngram.proofreading.analysis.vocabulary import TITLE, in_case
from ngram.proofreading.candidates.speller import Speller
from ngram.proofreading.detections import Detection, by_rule
from ngram.proofreading.english.edit_costs import DOUBLING, VOWEL
from ngram.proofreading.english.error_types import WORDING, ErrorType
from ngram.proofreading.english.lexicon import OBSCURE, UNLISTED

FAMILIAR_LEVEL = 35
SHORT, LONG = 5, 8  # letters; a short word is near so many that only the easiest slip counts
MOST_DATES = 12  # a word with a capital that is used more often than this is a name
CHANCE, CAPITAL_CHANCE = 0.45, 0.2  # under even, so that the ranker's account wins if it is surer
_CALENDAR = "tuesday wednesday thursday saturday january february september november december"


def check(context: Context) -> Iterator[Detection]:
    tokens, counts, vocabulary = context.tokens, context.stats.counts, context.vocabulary
    uses, length = counts[USES][tokens.word], tokens.entry("length")
    named = counts[CAPITAL_INSIDE][tokens.word] > 0
    dialect = sum_near(tokens.apostrophe | (context.nonstandard & ~tokens.capital), 25) > 1
    dialect &= tokens.quoted & (sum_near(tokens.apostrophe, 200) > 0)
    strange = context.nonstandard & (tokens.level > OBSCURE) & (tokens.case <= TITLE) & ~dialect
    strange &= (length > 2) & ((uses > 1) | ((length >= LONG) & (tokens.level == UNLISTED)))
    strange &= ~tokens.capital | ((length > SHORT) & (uses < MOST_DATES))
    speller = Speller(context.stats)
    for i in marked(strange):
        word = tokens.folded(i)
        for error_type, meant, _, cost in speller.spellings(tokens.word[i])[:1]:
            right = vocabulary.words[meant]
            easy = error_type == ErrorType.MISSPELLING and cost <= (
                VOWEL if len(word) > SHORT else DOUBLING
            )
            familiar = vocabulary.entries["level"][meant] <= FAMILIAR_LEVEL
            # Fantasy spells with a "y" on purpose: vampyre, wytch.
            coined = word.count("y") > right.count("y") or vocabulary.is_derived(word)
            if easy and (right in _CALENDAR.split() if named[i] else familiar and not coined):
                fixed = in_case(right, tokens.case[i]).replace("’", tokens.typed_apostrophe)
                rule, message = WORDING[ErrorType.MISSPELLING]
                message = message.format(old=tokens.typed(i), new=fixed)
                chance = CAPITAL_CHANCE if tokens.capital[i] and not named[i] else CHANCE
                reason = "it is in no word list, and is one easy slip from a common word"
                yield by_rule(tokens, (i, i), rule, message, [fixed], chance, reason)
