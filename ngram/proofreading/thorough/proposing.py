"""Turns what the tagger says of a token into edits that a writer could accept."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from ngram.arrays import Ints
from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.edits import Patch
from ngram.proofreading.analysis.tokens import after, before
from ngram.proofreading.analysis.vocabulary import ACCEPTED, LOWER, TITLE, in_case
from ngram.proofreading.candidates.generate import ALWAYS_CAPITAL, FIRST_PERSON
from ngram.proofreading.english.error_types import WORDING, ErrorType
from ngram.proofreading.english.inflection import stems_of
from ngram.proofreading.english.verbs import base_form
from ngram.proofreading.thorough.operations import Operation, straightened
from ngram.proofreading.thorough.pieces import PieceTokenizer

# Log probabilities: of a known confusion that the tagger did not name, and what is taken off a fix
# that is unlike the word written, since writers seldom slip so far.
UNNAMED, UNLIKE, COST_WEIGHT = -6.0, -2.5, 0.2
SMALL_LOG_COUNT = 10.5  # a word this common is one of the small words of grammar
MOST_EDITS_APART, MOST_NAMED = 2, 7  # the tagger's likeliest pieces are tried as words
FAR_BEHIND = 3.0  # an operation this much less likely than the likeliest is not tried
_ONLY_IF_NAMED = (ErrorType.PREPOSITION, ErrorType.SMALL_WORD, ErrorType.PRONOUN)


class Proposal(NamedTuple):
    """`patch` covers whole tokens. `log_prob` is the tagger's, that this is the edit needed."""

    patch: Patch
    error_type: ErrorType
    rule: str
    message: str
    log_prob: float


class Proposer:
    def __init__(self, context: Context, tokenizer: PieceTokenizer) -> None:
        self._context, self._tokens, self._vocabulary = context, context.tokens, context.vocabulary
        self._decode = cache(tokenizer.decode)
        self._related = cache(self._relation)
        self._first_piece = cache(lambda word: tokenizer.encode(word.replace("’", "'"))[0])
        tokens = context.tokens
        self._free = context.prose & (tokens.level != ACCEPTED) & ~context.idiomatic
        self._plain = self._free & tokens.is_word & ~context.is_name & ~context.nonstandard
        hyphen = tokens.among("-") & ~tokens.spaced
        self._joined = before(hyphen) | after(hyphen)

    def proposals(self, token: int, tag: Ints) -> Iterator[Proposal]:
        """The edits to one token, given the `TAG` record of its first piece."""
        tokens, operations = self._tokens, tag["operations"]
        logits = tag["logits"].astype(np.float32)
        # The piece that is there already is the encoder's favourite, and is no fix.
        own = [self._decode(piece).strip() for piece in tag["fixes"][0].tolist()]
        logits[0, [each == straightened(tokens.typed(token)) for each in own]] = -np.inf
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        replacements, insertions = (
            dict(zip(pieces.tolist(), row.tolist(), strict=True))
            for pieces, row in zip(tag["fixes"], logits, strict=True)
        )
        replace = self._words_for if tokens.is_word[token] else self._marks_for
        found = {
            Operation.REPLACE: replace(token, replacements),
            Operation.INSERT: self._insertions(token, insertions),
            Operation.DELETE: self._deletion(token),
            Operation.RECASE: self._recasing(token),
            Operation.SWAP: self._swap(token),
            Operation.RESPACE: self._joining(token),
        }
        for operation, edits in found.items():
            if operations[operation] > operations[1:].max() - FAR_BEHIND:
                for each in edits:
                    yield each._replace(log_prob=each.log_prob + float(operations[operation]))

    def _made(
        self,
        first: int,
        last: int,
        text: str,
        error_type: ErrorType,
        log_prob: float = 0,
        old: str = "",
        new: str = "",
    ) -> Proposal:
        tokens, (rule, message) = self._tokens, WORDING[error_type]
        text, new = (each.replace("’", tokens.typed_apostrophe) for each in (text, new or text))
        patch = Patch(int(tokens.starts[first]), int(tokens.ends[last]), text)
        message = message.format(old=old or tokens.typed(first, last), new=new)
        return Proposal(patch, error_type, rule, message, log_prob)

    def _words(self, fixes: dict[int, float]) -> Iterator[tuple[int, float]]:
        """The standard words among the pieces, as ids."""
        for piece, log_prob in islice(fixes.items(), MOST_NAMED):
            word = self._decode(piece).strip().lower()
            if (entry := self._vocabulary.ids.get(word)) is None:
                continue
            common = self._vocabulary.entries["log_count"][entry] > SMALL_LOG_COUNT
            if word.isalpha() and (
                common or (len(word) > 2 and self._vocabulary.is_standard(word))
            ):
                yield entry, log_prob

    def _cased(self, entry: int, case: int) -> str:
        proper = self._vocabulary.entries["capital_share"][entry] > ALWAYS_CAPITAL
        return in_case(self._vocabulary.words[entry], TITLE if proper and case == LOWER else case)

    def _words_for(self, token: int, fixes: dict[int, float]) -> Iterator[Proposal]:
        if not self._plain[token]:
            return
        tokens, lexicon, entry = self._tokens, self._vocabulary.lexicon, self._tokens.word[token]
        word = tokens.folded(token)
        case = (
            LOWER if word in FIRST_PERSON.split() and tokens.inside[token] else tokens.case[token]
        )
        found: dict[int, tuple[ErrorType, float]] = {}
        for other, log_prob in self._words(fixes):
            error_type, penalty = self._related(int(entry), other)
            found.setdefault(other, (error_type, log_prob + penalty))
        space = " " * bool(
            tokens.is_word[token - 1] or tokens.text[tokens.starts[token] - 1] == " "
        )
        for row in (
            range(*lexicon.confusion_indptr[entry : entry + 2])
            if entry < len(lexicon.words)
            else ()
        ):
            other = int(lexicon.confusion_words[row])
            named = max(
                fixes.get(self._first_piece(space + self._cased(other, case)), UNNAMED), UNNAMED
            )
            if named == UNNAMED and lexicon.confusion_types[row] in _ONLY_IF_NAMED:
                continue
            found[other] = (
                ErrorType(lexicon.confusion_types[row]),
                named - COST_WEIGHT * lexicon.confusion_costs[row],
            )
        for other, (error_type, log_prob) in found.items():
            if other not in (entry, self._vocabulary.entries["twin"][entry]):
                yield self._made(
                    token, token, self._cased(other, case), error_type, float(log_prob)
                )

    def _relation(self, entry: int, other: int) -> tuple[ErrorType, float]:
        """What sort of slip one word would be for another, and how far that counts against it."""
        word, meant = self._vocabulary.words[entry], self._vocabulary.words[other]
        if (
            (base_form(word) or word) == (base_form(meant) or meant)
            or word in stems_of(meant)
            or meant in stems_of(word)
        ):
            return ErrorType.FORM, 0.0
        if OSA.distance(word, meant) <= min(MOST_EDITS_APART, len(word) // 2):
            return ErrorType.TYPO, UNLIKE / 4
        small = self._vocabulary.entries["log_count"][[entry, other]].min() > SMALL_LOG_COUNT
        return (ErrorType.SMALL_WORD, UNLIKE / 2) if small else (ErrorType.TYPO, 2 * UNLIKE)

    def _marks(self, fixes: dict[int, float], marks: str) -> dict[str, float]:
        return {
            text[0]: log_prob
            for piece, log_prob in reversed(fixes.items())
            if (text := self._decode(piece)) and text[0] in marks
        }

    def _following(self, token: int, mark: str) -> str:
        """A word as it is written after this mark."""
        typed, name = self._tokens.typed(token), self._context.is_name[token]
        if mark in ".?!":
            return in_case(typed, TITLE)
        return (
            typed
            if name
            or self._tokens.folded(token) in FIRST_PERSON.split()
            or self._tokens.case[token] != TITLE
            else typed.lower()
        )

    def _marks_for(self, token: int, fixes: dict[int, float]) -> Iterator[Proposal]:
        tokens, old = self._tokens, self._tokens.folded(token)
        if old not in (",", ".", ";", "?") or not (self._free[token] and tokens.is_word[token - 1]):
            return
        last = token + int(tokens.is_word[token + 1] and tokens.spaced[token + 1])
        for mark, log_prob in self._marks(fixes, ",.?".replace(old, "")).items():
            text = (
                tokens.typed(token - 1) + mark + f" {self._following(last, mark)}" * (last > token)
            )
            found = self._made(token - 1, last, text, ErrorType.WRONG_MARK, log_prob, old, mark)
            if old + mark == ",." and last > token:
                found = found._replace(
                    rule="comma-splice", message="A comma joins two sentences here."
                )
            yield found

    def _insertions(self, token: int, fixes: dict[int, float]) -> Iterator[Proposal]:
        tokens, ends = self._tokens, not self._tokens.is_word[token]
        if (
            not (self._context.prose[token - 1] and self._context.prose[token])
            or tokens.is_end[token - 1]
        ):
            return
        left, right = tokens.typed(token - 1), tokens.typed(token)
        gap = tokens.text[tokens.ends[token - 1] : tokens.starts[token]]
        if self._context.idiomatic[token] or (not ends and gap != " "):
            return
        if not tokens.is_end[token] and (
            tokens.is_word[token - 1] or not (ends or tokens.capital[token])
        ):
            for entry, log_prob in self._words(fixes):
                word = self._cased(entry, LOWER)
                if entry in (tokens.word[token - 1], tokens.word[token]):
                    continue
                yield self._made(
                    token - 1,
                    token,
                    f"{left} {word}{gap}{right}",
                    ErrorType.MISSING_WORD,
                    log_prob,
                    new=word,
                )
        if ends or not tokens.is_word[token - 1]:
            return
        for mark, log_prob in self._marks(fixes, ",.-").items():
            if mark == "-":
                found = self._made(token - 1, token, f"{left}-{right}", ErrorType.SPLIT, log_prob)
                yield found._replace(
                    rule="compound-modifier", message=f"Write “{left}-{right}” with a hyphen."
                )
                continue
            comma = (
                ErrorType.ADDRESS_COMMA
                if self._context.addressed[token]
                else ErrorType.MISSING_COMMA
            )
            text = f"{left}, {right}" if mark == "," else f"{left}. {self._following(token, mark)}"
            yield self._made(
                token - 1, token, text, comma if mark == "," else ErrorType.MISSING_STOP, log_prob
            )

    def _deletion(self, token: int) -> Iterator[Proposal]:
        tokens, old = self._tokens, self._tokens.typed(token)
        if self._plain[token] and not self._joined[token]:
            if tokens.is_word[token - 1]:
                yield self._made(
                    token - 1, token, tokens.typed(token - 1), ErrorType.EXTRA_WORD, old=old
                )
            elif tokens.is_word[token + 1]:
                kept = (
                    self._following(token + 1, ".")
                    if tokens.opens_sentence[token]
                    else tokens.typed(token + 1)
                )
                yield self._made(token, token + 1, kept, ErrorType.EXTRA_WORD, old=old)
        elif (
            old in (",", ";")
            and self._free[token]
            and tokens.is_word[token - 1]
            and tokens.is_word[token + 1]
        ):
            error_type = ErrorType.STRAY_COMMA if old == "," else ErrorType.STRAY_MARK
            yield self._made(token - 1, token, tokens.typed(token - 1), error_type, old=old)

    def _recasing(self, token: int) -> Iterator[Proposal]:
        tokens = self._tokens
        if self._plain[token] and tokens.case[token] <= TITLE:
            error_type = (
                ErrorType.STRAY_CAPITAL if tokens.capital[token] else ErrorType.MISSING_CAPITAL
            )
            typed = tokens.typed(token)
            yield self._made(token, token, typed[0].swapcase() + typed[1:], error_type)

    def _swap(self, token: int) -> Iterator[Proposal]:
        tokens = self._tokens
        if (
            self._plain[token : token + 2].all()
            and tokens.inside[token]
            and tokens.word[token] != tokens.word[token + 1]
        ):
            text = f"{tokens.typed(token + 1)} {tokens.typed(token)}"
            yield self._made(token, token + 1, text, ErrorType.SWAPPED_WORDS)

    def _joining(self, token: int) -> Iterator[Proposal]:
        tokens = self._tokens
        if self._free[token : token + 2].all() and tokens.is_word[token : token + 2].all():
            text = tokens.typed(token) + tokens.typed(token + 1)
            if self._vocabulary.is_standard(text.lower()):
                yield self._made(token, token + 1, text, ErrorType.SPLIT)
