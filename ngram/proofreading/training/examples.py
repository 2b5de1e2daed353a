"""Training examples: candidates in spoilt text, labelled by whether they mend it."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.models.base import Model
from ngram.proofreading import continuation
from ngram.proofreading.edits import NONE, Edits, Patch, patch_of
from ngram.proofreading.manuscript import Manuscript
from ngram.proofreading.network import Inputs, Network
from ngram.proofreading.passage import Passage, after, before, last_of
from ngram.proofreading.ranker import shortlists
from ngram.proofreading.reading import Reading
from ngram.proofreading.spelling import VOWEL, slip_cost
from ngram.proofreading.training.injection import LabelledError, inject_errors, patched
from ngram.proofreading.training.novelty import with_new_words
from ngram.proofreading.vocabulary import Vocabulary

RATES = (8, 24, 40, 55)  # errors per 1,000 words
HABITS = 0.15  # the share of plausible misspellings that are made every time
NEAR = 8  # characters; deleting either of two like words mends a doubling
SIZES = (400, 2_000, 8_000, 30_000, 150_000, 1_000_000)  # characters in a text checked by itself
SIZE_WEIGHTS = (
    30,
    24,
    12,
    4,
    1.5,
    0.6,
)  # so that short texts are many, and long ones hold most words


class Examples(NamedTuple):
    inputs: Inputs
    targets: Floats


def joined(parts: list[Examples]) -> Examples:
    inputs = Inputs(*map(np.concatenate, zip(*(part.inputs for part in parts), strict=True)))
    return Examples(inputs, np.concatenate([part.targets for part in parts]))


def excerpts(book: str, choose: random.Random) -> Iterator[str]:
    """A book cut into texts from a paragraph long to the whole, since users bring all of those."""
    start = 0
    while start < len(book):
        end = book.find("\n", start + choose.choices(SIZES, SIZE_WEIGHTS)[0]) + 1 or len(book)
        yield book[start:end].strip("\n")
        start = end


def read(text: str, model: Model | None) -> Reading:
    passage = Passage(text, Vocabulary())
    return Reading(passage, Manuscript(passage.vocabulary, [passage]), model)


def ranker_examples(
    clean: str, model: Model | None, syntax: Network, choose: random.Random
) -> Iterator[Examples]:
    """For each candidate: whether it is the very edit needed, and whether it is at an error."""
    clean = with_new_words(clean, choose)
    text, errors = inject_errors(clean, choose.choice(RATES), choose.getrandbits(32))
    text, errors = _with_habits(text, errors, choose)
    reading = read(text, model)
    for shortlist, inputs in shortlists(reading, syntax):
        targets = _targets(reading.passage, shortlist.edits, errors)
        yield Examples(Inputs(inputs.numbers.astype(np.float16, order="C"), inputs.labels), targets)


def _with_habits(
    text: str, errors: list[LabelledError], choose: random.Random
) -> tuple[str, list[LabelledError]]:
    """Some writers misspell a word every time, so repeat a few of the misspellings throughout."""
    uses = Counter(re.findall(r"\b[a-z]{6,}\b", text))
    habits = {
        error.right: error.wrong
        for error in errors
        if error.kind == "spelling" and 0 < uses[error.right] < 25 and choose.random() < HABITS
        if slip_cost(error.wrong, error.right) <= VOWEL
    }
    patches = [(Patch(e.start, e.end, e.wrong), e.right, e.kind) for e in errors]
    spoilt = np.zeros(len(text), bool)
    for error in errors:
        spoilt[error.start : error.end] = True
    for found in re.finditer(r"(?<= )[a-z]{6,}(?=[ ,.])", text):
        if found[0] in habits and not spoilt[found.start()]:
            patches.append((Patch(*found.span(), habits[found[0]]), found[0], "spelling"))
    return patched(text, patches)


def _targets(passage: Passage, edits: Edits, errors: list[LabelledError]) -> Floats:
    targets = np.zeros((edits.size, 2), np.float32)
    if not errors:
        return targets
    text = passage.text
    starts, ends = np.array([_changed(error) for error in errors]).T
    # An edit's reach is its own tokens, or the gap where it inserts.
    low = np.where(edits.length, passage.starts[edits.at], passage.ends[edits.at - 1])
    high = np.where(edits.length, passage.ends[edits.end - 1], passage.starts[edits.at])
    nearest: Ints = np.minimum(np.searchsorted(ends + NEAR, low), len(errors) - 1)
    targets[:, 1] = (low <= ends[nearest]) & (high >= starts[nearest])
    near = (low <= ends[nearest] + NEAR) & (high >= starts[nearest] - NEAR)
    for row in np.flatnonzero(near & ((targets[:, 1] > 0) | (edits.first == NONE))).tolist():
        error, patch = errors[nearest[row]], patch_of(passage, edits, row)
        start, end = min(error.start, patch.start), max(error.end, patch.end)
        right = Patch(error.start, error.end, error.right).within(text, start, end)
        if patch.within(text, start, end).replace("'", "’") == right.replace("'", "’"):
            targets[row] = 1
    return targets


def _changed(error: LabelledError) -> tuple[int, int]:
    """The error's span, less the words at either end that are the same in the right text."""
    wrong, right = (re.findall(r"[\w’']+|.", each) for each in (error.wrong, error.right))
    start, end = error.start, error.end
    while wrong and right and wrong[0] == right[0]:
        start += len(wrong.pop(0))
        del right[0]
    while wrong and right and wrong[-1] == right[-1]:
        end -= len(wrong.pop())
        del right[-1]
    return start, end


def continuation_examples(text: str) -> Examples:
    """For each speech that ends a paragraph before another opens: whether it is closed."""
    reading = read(text, None)
    passage = reading.passage
    ends = np.flatnonzero(passage.is_end & after(passage.opens) & before(passage.quoted, 2))
    ends = ends[passage.quoted[ends - 1] | passage.closes[ends - 1]]
    openers = last_of(passage.quoted & ~before(passage.quoted))[ends]
    closed = ~passage.quoted[ends - 1]
    return Examples(
        continuation.describe(reading, openers, ends), closed[:, None].astype(np.float32)
    )
