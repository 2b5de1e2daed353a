"""The proofreader's speed and memory, as a whole process, beside Harper's in the same run.

python -m benchmarks.proofreading NOVEL.txt [MORE.txt...] [--repeats 3] [--no-scaling]

Harper is `pip install harper-py`. The million-word rows repeat the texts if they hold fewer words.
"""

import statistics
import sys
import tempfile
from importlib.util import find_spec
from itertools import accumulate, cycle, takewhile
from pathlib import Path

import click

from benchmarks.processes import NGRAM, measure
from ngram.text.formats import read_document
from ngram.text.sources import find_sources

OURS = [*NGRAM, "proofread", "--format", "json"]
HARPER = [
    sys.executable,
    "-c",
    """
import sys, harper
linter = harper.Linter(harper.Dialect.AMERICAN)
linter.set_lint_config({"LongSentences": False})
for paragraph in open(sys.argv[1], encoding="utf-8").read().split("\\n\\n"):
    for lint in linter.lint(paragraph, language=harper.Language.PLAINTEXT):
        print([suggestion.replacement_text for suggestion in lint.suggestions])
""",
]


def report(name: str, program: list[str], text: str, repeats: int) -> float:
    """Print one row, and return its median seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "draft.txt")
        path.write_text(text, encoding="utf-8")
        runs = [measure([*program, path]) for _ in range(repeats)]
    seconds = statistics.median(each.seconds for each in runs)
    memory, words = max(each.peak for each in runs) / 1e6, len(text.split())
    findings = runs[0].output.count("\n")
    click.echo(f"{name:36}{words:>10,}{seconds:>9.2f}{memory:>8.0f}{findings:>10,}")
    return seconds


def first_words(paragraphs: list[str], words: int) -> list[str]:
    totals = accumulate(len(paragraph.split()) for paragraph in cycle(paragraphs))
    within = takewhile(lambda total: total <= words, totals)
    return [paragraph for _, paragraph in zip(within, cycle(paragraphs))]


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--repeats", default=3, type=click.IntRange(1))
@click.option("--scaling/--no-scaling", default=True)
def main(paths: tuple[str, ...], repeats: int, scaling: bool) -> None:
    texts = [read_document(source).text for source in find_sources(paths)]
    paragraphs = [line for text in texts for line in text.split("\n") if line]
    novel = "\n\n".join(first_words(paragraphs, 100_000))
    paragraph = min(paragraphs[:200], key=lambda each: abs(len(each.split()) - 100))
    click.echo(f"{'':36}{'words':>10}{'seconds':>9}{'MB':>8}{'findings':>10}")
    with tempfile.TemporaryDirectory() as empty:
        fresh = ["env", f"NUMBA_CACHE_DIR={empty}/numba", f"NGRAM_CACHE={empty}/ngram"]
        report("ngram, the first run on a machine", [*fresh, *OURS], paragraph, 1)
    report("ngram, to fill any cold cache", OURS, paragraph, 1)
    report("ngram, one paragraph", OURS, paragraph, repeats)
    ours = report("ngram, a novel", OURS, novel, repeats)
    if find_spec("harper"):
        theirs = report("Harper, the same novel", HARPER, novel, 1)
        click.echo(f"ngram is {theirs / ours:.1f} times as fast as Harper")
    report("ngram style, the same novel", [*NGRAM, "style"], novel, repeats)
    if scaling:
        million = first_words(paragraphs, 1_000_000)
        report("ngram, a million words", OURS, "\n\n".join(million), 1)
        report("ngram style, the same", [*NGRAM, "style"], "\n\n".join(million), 1)
        report("ngram, the same as one paragraph", OURS, " ".join(million), 1)
        report("ngram, a novel and a very long word", OURS, f"{novel} {'ab' * 50_000} end.", 1)


if __name__ == "__main__":
    main()
