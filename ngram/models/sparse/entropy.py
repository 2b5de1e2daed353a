"""Which n-grams a model would miss least (after Stolcke 1998, "Entropy-based pruning").

Dropping an n-gram moves its discounted share to the shorter context's distribution. Its worth is
the relative entropy that this causes, between the token and all the others, times how often its
context was seen. A model with no counts has the context's own probability in place of that.
"""

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.errors import NgramError
from ngram.models.sparse.backoff import left_over
from ngram.models.sparse.model import SparseModel
from ngram.progress import stage
from ngram.storage.levels import row_starts, whole_rows

GRADES = 256  # a byte an n-gram
LEAST_LOG2, GRADES_AN_OCTAVE = -10, 14  # so worths from 0.001 to 300 nats, in steps of 5%
# The probabilities of long contexts span far more than counts do, so their steps are 12%.
LEAST_BACKOFF_LOG2, BACKOFF_GRADES_AN_OCTAVE = -52, 6
AT_ONCE = 1 << 19


def grade_ngrams(model: SparseModel) -> list[Ints]:
    """A grade from 0 to 255 for each entry of each level. None outranks its prefix or suffix."""
    levels = model.tables.levels
    grades = [np.zeros(level.entries, np.uint8) for level in levels]
    grades[0][:] = GRADES - 1
    with stage("Weighing n-grams", sum(map(len, grades[1:]))) as progress:
        for k in range(model.order, 0, -1):
            done = 0
            if model.smoothing == "backoff":
                for ngrams, rows in whole_rows(levels, k, AT_ONCE // 2):
                    own = _backoff_grades(model, ngrams, rows["lengths"])
                    _pass_down(model, ngrams, own, grades[k][done : done + len(own)], grades[k - 1])
                    done += len(own)
                    progress.advance(len(own))
                continue
            for page in range(len(levels[k])):
                rows = levels[k].read(("lengths", "counts"), page)
                starts = row_starts(rows)
                seen = (
                    np.add.reduceat(rows["counts"], starts)
                    .astype(np.float32)
                    .repeat(rows["lengths"])
                )
                for ngrams in model.ngrams(k, AT_ONCE, page):
                    size = len(ngrams)
                    own = _counted_grades(model, ngrams, seen[:size])
                    _pass_down(model, ngrams, own, grades[k][done : done + size], grades[k - 1])
                    done, seen = done + size, seen[size:]
                    progress.advance(size)
    return grades


def _counted_grades(model: SparseModel, ngrams: Ints, seen: Floats) -> Floats:
    contexts, tokens = ngrams[:, :-1], ngrams[:, -1]
    shorter = model.entries(contexts[:, 1:], tokens)[0]
    now = np.minimum(model.entries(contexts, tokens)[0], 1 - 1e-9)
    backoffs = model.backoffs(contexts)
    then = np.minimum((backoffs + now - backoffs * shorter) * shorter, 1 - 1e-9)
    worth = seen * (now * np.log(now / then) + (1 - now) * np.log((1 - now) / (1 - then)))
    own: Floats = (np.log2(np.maximum(worth, 1e-30)) - LEAST_LOG2) * GRADES_AN_OCTAVE
    return own


def _backoff_grades(model: SparseModel, ngrams: Ints, lengths: Ints) -> Floats:
    """Stolcke's equation 3, for whole rows."""
    sizes = lengths[lengths > 0].astype(np.int64)
    starts = np.cumsum(sizes) - sizes
    contexts, tokens = ngrams[:, :-1], ngrams[:, -1]
    now, shorter = (np.maximum(model.entries(contexts[:, i:], tokens)[0], 1e-99) for i in (0, 1))
    left, room = (left_over(probs, starts).repeat(sizes) for probs in (now, shorter))
    backoffs = (left + now) / (room + shorter)
    change = now * np.log(now / (backoffs * shorter)) + left * np.log(left / room / backoffs)
    chance, rows = np.ones(len(starts)), contexts[starts]
    for i in range(contexts.shape[1]):  # `<s>` is as likely as `</s>`, which is the same id
        chance *= model.entries(rows[:, :i], rows[:, i])[0]
    worth = np.maximum(chance.repeat(sizes) * change, 1e-30)
    own: Floats = (np.log2(worth) - LEAST_BACKOFF_LOG2) * BACKOFF_GRADES_AN_OCTAVE
    return own


def _pass_down(model: SparseModel, ngrams: Ints, own: Floats, grades: Ints, below: Ints) -> None:
    """Raise `grades` to these n-grams' `own`, and those `below` to the n-grams' grades."""
    np.maximum(grades, own.clip(0, GRADES - 2).astype(np.uint8), out=grades)
    for part in (ngrams[:, 1:], ngrams[:, :-1]) if ngrams.shape[1] > 2 else ():
        places = model.entries(part[:, :-1], part[:, -1])[1]
        listed = places >= 0  # an ARPA file may leave it out
        np.maximum.at(below, places[listed], grades[listed])


def kept_at_each_grade(grades: list[Ints]) -> Ints:
    """For each grade, how many n-grams have it or better."""
    counts = np.zeros(GRADES, np.int64)
    for level in grades:
        for start in range(0, len(level), AT_ONCE):
            counts += np.bincount(level[start : start + AT_ONCE], minlength=GRADES)
    return np.cumsum(counts[::-1])[::-1]


def check_room(ngrams: int, spare: int) -> None:
    if 2 * ngrams > spare:
        needed = (2 * ngrams >> 20) + 400
        raise NgramError(f"weighing {ngrams:,} n-grams takes more memory: use --memory {needed}M")
