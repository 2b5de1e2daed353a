"""Which n-grams a model would miss least (after Stolcke 1998, "Entropy-based pruning").

Dropping an n-gram moves its discounted share to the shorter context's distribution. Its worth is
the relative entropy that this causes, between the token and all the others, times how often its
context was seen.
"""

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.errors import NgramError
from ngram.models.sparse.model import SparseModel
from ngram.progress import stage
from ngram.storage.levels import row_starts

GRADES = 256  # a byte an n-gram
LEAST_LOG2, GRADES_AN_OCTAVE = -10, 14  # so worths from 0.001 to 300 nats, in steps of 5%
AT_ONCE = 1 << 19


def grade_ngrams(model: SparseModel) -> list[Ints]:
    """A grade from 0 to 255 for each entry of each level. None outranks its prefix or suffix."""
    levels = model.tables.levels
    grades = [np.zeros(level.entries, np.uint8) for level in levels]
    grades[0][:] = GRADES - 1
    with stage("Weighing n-grams", sum(map(len, grades[1:]))) as progress:
        for k in range(model.order, 0, -1):
            done = 0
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
                    _grade(model, ngrams, seen[:size], grades[k][done : done + size], grades[k - 1])
                    done, seen = done + size, seen[size:]
                    progress.advance(size)
    return grades


def _grade(model: SparseModel, ngrams: Ints, seen: Floats, grades: Ints, below: Ints) -> None:
    """Raise `grades` to these n-grams' own worth, and those `below` to the n-grams' grades."""
    contexts, tokens = ngrams[:, :-1], ngrams[:, -1]
    shorter, suffixes = model.entries(contexts[:, 1:], tokens)
    now = np.minimum(model.entries(contexts, tokens)[0], 1 - 1e-9)
    backoffs = model.backoffs(contexts)
    then = np.minimum((backoffs + now - backoffs * shorter) * shorter, 1 - 1e-9)
    worth = seen * (now * np.log(now / then) + (1 - now) * np.log((1 - now) / (1 - then)))
    own = (np.log2(np.maximum(worth, 1e-30)) - LEAST_LOG2) * GRADES_AN_OCTAVE
    np.maximum(grades, own.clip(0, GRADES - 2).astype(np.uint8), out=grades)
    if contexts.shape[1] > 1:
        prefixes = model.entries(contexts[:, :-1], contexts[:, -1])[1]
        np.maximum.at(below, suffixes, grades)
        np.maximum.at(below, prefixes, grades)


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
