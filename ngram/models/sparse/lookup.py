"""The inner loops of a query: finding contexts and tokens in one level's table."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from ngram.arrays import Floats, Ints
from ngram.compiled import kernel, lean_kernel

# How a level's answer joins that of the shorter context.
INTERPOLATE, BACK_OFF, RATIO = range(3)
WINDOW = 16  # tokens compared in one instruction
GUIDE_SHIFT = 2  # a long row has a bucket in its guide for every four tokens
STRIDE = 64  # weights summed together, so that a draw can skip through a long row
BLOCK = 256  # searches that advance in step


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into cache. An index out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        call = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        builder.call(call, [address, flag(0), flag(3), flag(1)])  # to read, to keep, as data

    return types.void(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _equal_in_window(_: Any, array: Any, start: Any, wanted: Any) -> Any:
    """A bit for each of the `WINDOW` elements from `start`, set if it is `wanted`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        element = ir.IntType(array.dtype.bitwidth)
        vector = ir.VectorType(element, WINDOW)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        copies, token = vector(None), builder.trunc(arguments[2], element)
        for lane in range(WINDOW):
            copies = builder.insert_element(copies, token, ir.IntType(32)(lane))
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), copies)
        return builder.zext(builder.bitcast(equal, ir.IntType(WINDOW)), ir.IntType(64))

    return types.int64(array, types.int64, types.int64), generate


def searchable(size: int, dtype: DTypeLike) -> Ints:
    """An array for tokens, with room past its end for a window to look at."""
    return np.zeros(size + WINDOW, dtype)[:size]


@lean_kernel
def _slot(start: int, size: int, token: int, vocab: int) -> int:
    """Where a row's guide has the token's bucket. The common, low ids have finer buckets."""
    buckets = max((size >> GUIDE_SHIFT) - 1, 0)
    share = np.sqrt(np.float32(np.int32(token)) * (np.float32(1) / np.float32(1.001 * vocab)))
    return (start >> GUIDE_SHIFT) + int(np.int32(share * np.float32(np.int32(buckets)))) + 2


@lean_kernel
def fill_guide(indptr: Ints, tokens: Ints, vocab: int, guide: Ints) -> None:
    """Note where each bucket of tokens starts within each row that is longer than a window.

    `guide` starts as zeros: one for every four tokens, and two more.
    """
    for row in range(len(indptr) - 1):
        start = int(np.int64(indptr[row]))
        size = indptr[row + 1] - start
        if size > WINDOW:
            for i in range(size):
                token = tokens[np.uint64(start + i)]
                guide[np.uint64(_slot(start, size, token, vocab) + 1)] = i + 1
            for slot in range(_slot(start, size, 0, vocab), _slot(start, size, vocab, vocab) + 1):
                guide[slot + 1] = max(guide[slot + 1], guide[slot])


@lean_kernel
def _search(tokens: Ints, guide: Ints, count: int, vocab: int, work: Ints) -> None:
    """Move each `low` to its `wanted` token in `tokens[low : low + size]`, or to -1.

    Each loop prefetches what the next reads, so that the searches' cache misses overlap.
    """
    wanted, low, size, slots = work[1], work[2], work[3], work[4]
    for j in range(count):
        slots[j] = _slot(low[j], size[j], wanted[j], vocab) & (WINDOW - size[j]) >> 63
    for j in range(count):
        _prefetch(guide, slots[j])
    for j in range(count):
        slot = np.uint64(slots[j])
        first, end = np.int64(guide[slot]), np.int64(guide[slot + np.uint64(1)])
        start, short = low[j] + first, (size[j] - WINDOW - 1) >> 63
        low[j], size[j] = start, end - first + (size[j] & short)
        _prefetch(tokens, start)
        _prefetch(tokens, start + WINDOW - 1)
    for j in range(count):
        start, left = low[j], size[j]
        while left > WINDOW:
            half = left >> 1
            start += half * (tokens[np.uint64(start + half)] <= wanted[j])
            left -= half
        found = _equal_in_window(tokens, start, wanted[j]) & (1 << left) - 1
        low[j] = start + trailing_zeros(found | 1 << WINDOW) | (found - 1) >> 63


@kernel
def extend(
    first_row: int,
    first_parent: int,
    children: Ints,
    oldest: Ints,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    backoffs: Floats,
    row_guide: Ints,
    entry_guide: Ints,
    vocab: int,
    rule: int,
    before: Ints,
    tokens: Ints,
    rows: Ints,
    probs: Floats,
    entries: Ints,
) -> None:
    """Lengthen each context by the token `before` it, and update the probability of its token.

    `rows` goes from rows of the level below to rows of this one, or -1 for a context that this
    level lacks. `entries` gets the place of each n-gram in the table, or -1.
    """
    work = np.empty((5, min(BLOCK, len(rows))), np.int64)
    asked, wanted, low, size = work[0].view(np.uint64), work[1], work[2], work[3]
    for start in range(0, len(rows), BLOCK):
        count = 0
        for query in range(np.uint64(start), np.uint64(min(start + BLOCK, len(rows)))):
            parent = rows[query] - first_parent
            if rule == RATIO and rows[query] >= 0:
                probs[query] = 0  # the ratio knows nothing of shorter contexts
            _prefetch(children, parent)
            asked[np.uint64(count)], low[np.uint64(count)] = query, parent
            count += (parent >= 0) & (parent < len(children) - 1)
            rows[query] = entries[query] = -1
        for j in range(count):
            first, end = children[np.uint64(low[j])], children[np.uint64(low[j] + 1)]
            wanted[j], low[j], size[j] = before[asked[j]], first, end - first
        _search(oldest, row_guide, count, vocab, work)
        count = _keep_found(asked, low, count, indptr, backoffs)
        for j in range(count):
            i, row = asked[j], np.uint64(low[j])
            rows[i] = first_row + low[j]
            probs[i] *= backoffs[row]
            first, end = indptr[row], indptr[row + np.uint64(1)]
            wanted[j], low[j], size[j] = tokens[i], first, end - first
        _search(indices, entry_guide, count, vocab, work)
        for j in range(_keep_found(asked, low, count, weights, weights)):
            i = asked[j]
            probs[i] = (0 if rule == BACK_OFF else probs[i]) + weights[np.uint64(low[j])]
            entries[i] = low[j]


@lean_kernel
def _keep_found(asked: Ints, low: Ints, count: int, first: Ints, second: Floats) -> int:
    """Keep the searches that succeeded, and prefetch what two arrays hold at their places."""
    found = 0
    for j in range(count):
        place = low[j]
        _prefetch(first, place)
        _prefetch(second, place)
        asked[np.uint64(found)], low[np.uint64(found)] = asked[j], place
        found += place >= 0
    return found


@lean_kernel
def draw(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    backoffs: Floats,
    sums: Floats,
    asked: Ints,
    rows: Ints,
    uniforms: Floats,
    tokens: Ints,
) -> None:
    """Choose a token from each asked row, or rescale its uniform number for the shorter context."""
    for i in asked:
        row = rows[i]
        left = uniforms[i] - backoffs[row]
        if left < 0:
            uniforms[i] /= backoffs[row]
            continue
        entry, last = np.int64(indptr[row]), np.int64(indptr[row + 1]) - 1
        for stop in (min(entry + -entry % STRIDE, last), last):  # to a stride's start, then on
            while stop == last and entry + STRIDE <= last and left >= sums[entry // STRIDE]:
                left -= sums[entry // STRIDE]
                entry += STRIDE
            while entry < stop and left >= weights[np.uint64(entry)]:
                left -= weights[np.uint64(entry)]
                entry += 1
            if entry < stop:
                break
        tokens[i] = indices[entry]


@lean_kernel
def group_by(column: Ints, starts: Ints, places: Ints) -> None:
    """Each element's place in a stable sort: `[5, 2, 5]` gives `[1, 0, 2]`. `starts` is zeros."""
    for token in column:
        starts[token] += 1
    total = 0
    for token in range(len(starts)):
        starts[token], total = total, total + starts[token]
    for i in range(len(column)):
        places[i] = starts[column[i]]
        starts[column[i]] += 1


@lean_kernel
def scatter(values: Ints, places: Ints, out: Ints) -> None:
    """`out[places] = values`, without NumPy's copy of the places."""
    for i in range(len(values)):
        out[places[i]] = values[i]


@lean_kernel
def gather(values: Floats, places: Ints, out: Floats) -> None:
    """`out[:] = values[places]`, likewise."""
    for i in range(len(places)):
        out[i] = values[places[i]]
