"""The benchmarks' rows as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Sequence

from ngram.budget import show_size
from ngram.evaluation.judging import Estimate, Scores
from ngram.evaluation.memory import MemoryRow
from ngram.evaluation.quality import QualityRow
from ngram.text.printable import printable

METHODS = {"surprise": "Rohrer's rule", "ranker": "the full proofreader"}


def label(row: MemoryRow | QualityRow) -> str:
    """For example `dense, order 2, 1,000`."""
    if row.vocab is None:
        return "no language model"
    return row.model if row.model == "random" else f"{row.model}, order {row.order}, {row.vocab:,}"


def set_name(row: QualityRow) -> str:
    return printable(row.set.partition(".jsonl")[0])


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is set to the left, and the others to the right."""
    lines = [[printable(cell).replace("|", "\\|") for cell in row] for row in (head, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    padded = [
        [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        for first, *rest in (lines[0], rule, *lines[1:])
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def memory_table(rows: Sequence[MemoryRow], times: bool = True) -> str:
    def cells(row: MemoryRow) -> list[str]:
        sizes = (
            *(row.array_bytes, row.touched_bytes, row.disk_bytes),
            *(row.build_peak_bytes, row.query_peak_bytes),
        )
        seconds = (row.build_seconds, row.query_seconds) if times else ()
        return [
            label(row) + " (computed)" * (not row.measured),
            *[f"{row.fraction:.3g}"] * swept,
            *("" if size is None else show_size(size) for size in sizes),
            *("" if time is None else f"{time:.1f} s" for time in seconds),
        ]

    swept = any(row.fraction != 1 for row in rows)
    sizes = ["Allocated", "Touched", "On disk", "Build peak", "Query peak"]
    head = ["Model, order, dictionary", *["Corpus"] * swept, *sizes, *["Build", "Query"] * times]
    return table(head, [cells(row) for row in rows])


def bits_table(rows: Sequence[QualityRow]) -> str:
    bits = {label(row): f"{row.bits_per_byte:.3f}" for row in rows if row.bits_per_byte}
    return table(["Model", "Held-out bits per byte"], list(bits.items()))


def overview_table(rows: Sequence[QualityRow]) -> str:
    """One method's rows, with a line for each model and a column for each set."""
    lines: dict[str, list[str]] = {}
    for row in rows:
        lines.setdefault(label(row), []).append(brief(row.scores))
    head = ["Model", *dict.fromkeys(map(set_name, rows))]
    return table(head, [[name, *cells] for name, cells in lines.items()])


def scores_table(rows: Sequence[QualityRow]) -> str:
    head = ["Model", "Precision", "Recall", "F1", "False alarms / 1,000 words"]
    return table(head, [[label(row), *map(with_interval, row.scores)] for row in rows])


def kinds_table(rows: Sequence[QualityRow]) -> str:
    """One method's rows on one set, with precision / recall / F1 for each kind of error."""
    head = ["Model", *(f"{kind} ({size})" for kind, (size, _) in rows[0].by_kind.items())]
    lines = [[label(row), *(brief(scores) for _, scores in row.by_kind.values())] for row in rows]
    return table(head, lines)


def quality_report(rows: Sequence[QualityRow]) -> str:
    parts = [bits_table(rows)]
    for name in dict.fromkeys(row.set for row in rows):
        for method, wording in METHODS.items():
            chosen = [row for row in rows if (row.set, row.method) == (name, method)]
            first = chosen[0]
            parts += [
                f"{set_name(first)} ({first.errors:,} errors in {first.words:,} words),"
                f" under {wording}, with 95% intervals:",
                scores_table(chosen),
            ]
            if len(first.by_kind) > 1:
                parts += ["By kind of error, precision/recall/F1:", kinds_table(chosen)]
    return "\n\n".join(parts)


def brief(scores: Scores) -> str:
    return "/".join(f"{estimate.value:.0f}" for estimate in scores[:3])


def with_interval(estimate: Estimate) -> str:
    digits = int(estimate.high < 10)
    return "{1:.{0}f} ({2:.{0}f}–{3:.{0}f})".format(digits, *estimate)
