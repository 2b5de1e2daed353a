"""`ngram proofread`"""

import io
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from ngram.choices import METHODS, REPORT_FORMATS, SENSITIVITIES
from ngram.errors import NgramError
from ngram.proofreading.findings import KINDS
from ngram_cli import options
from ngram_cli.console import show_error

FOUND, FAILED = 1, 2
WIDEST_VIEW = 110


def _kinds(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [kind.strip() for kinds in given for kind in kinds.split(",") if kind.strip()]


@click.command(
    short_help="Find likely mistakes in a manuscript.",
    epilog="\b\nKinds of finding:\n" + "\n".join(f"  {k:15} {what}" for k, what in KINDS.items()),
)
@options.paths
@click.option(
    "--format",
    type=click.Choice(REPORT_FORMATS),
    help="How to show findings. By default pretty, or what the name after -o implies.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    help="Write to a file: report.html, or reviewed.docx for a copy with Word comments.",
)
@options.force
@click.option("-i", "--interactive", is_flag=True, help="Fix a text or Markdown file step by step.")
@click.option(
    "--sensitivity",
    type=click.Choice(SENSITIVITIES),
    help="low shows only the surest findings; high finds more, with more false alarms.",
)
@click.option(
    "--ignore", metavar="KIND,...", multiple=True, callback=_kinds, help="Turn these kinds off."
)
@click.option("--learn", metavar="PATH", multiple=True, help="Learn from your earlier books.")
@click.option("--explain", is_flag=True, help="Show the evidence for each finding.")
@options.model
@click.option(
    "--method",
    type=click.Choice(METHODS),
    help="ranker (the default) weighs small edits; surprise flags every improbable token.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="ranker: the least priority shown. surprise: flag tokens less probable (0.0005).",
)
@options.smoothing
@options.encoding
@options.paragraphs
@click.option(
    "--memory",
    default="1G",
    show_default=True,
    metavar="SIZE",
    help="A larger model is read in pages.",
)
def command(
    paths: tuple[str, ...],
    format: str | None,
    output: Path | None,
    force: bool,
    interactive: bool,
    explain: bool,
    **choices: Any,
) -> None:
    """Find likely mistakes in text, Markdown, Word, EPUB, HTML and RTF files, in folders of
    chapters, or in a Scrivener project. With no PATH, read standard input.

    Beside the manuscript, ngram-words.txt lists words to accept and ngram.toml holds settings.
    Exits with 0 if nothing was found, 1 if something was, and 2 if a file could not be checked.
    """
    from ngram.book.review import find_manuscripts, proofread
    from ngram.progress import note
    from ngram.reports.output import check_output, format_for, render, write_report
    from ngram.reports.terminal import View
    from ngram.reports.wording import headline

    paths, output = paths or ("-",), None if output == Path("-") else output
    context = click.get_current_context()
    if context.get_parameter_source("paragraphs") == click.core.ParameterSource.DEFAULT:
        choices["paragraphs"] = None  # the settings file decides
    if interactive and (output or format or "-" in paths):
        raise NgramError("--interactive needs a file to change, and takes no --format or -o")
    if output:  # before the work, not after it
        format_for(output, format)
        check_output(output, find_manuscripts([*paths, *choices["learn"]]), force)
    if "-" in paths and sys.stdin.isatty():
        note("Reading what you type; end with Ctrl-D. To check a file: ngram proofread FILE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8" if format == "html" else None, errors="replace")

    review = proofread(paths, **choices)
    on_terminal = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns - 1, WIDEST_VIEW) if on_terminal else 100
    colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    view = View(width, colour, explain)
    errors, left = list(review.errors), sum(len(chapter.findings) for chapter in review.chapters)
    if interactive:
        from ngram_cli.interactive import Dialogue

        dialogue = Dialogue(review, view, [Path(path) for path in paths])
        left = dialogue.run()
        errors += dialogue.errors
    elif output and review.chapters:
        write_report(review, output, format, explain=explain, force=force)
        note(f"{headline(review)}. Wrote {output}")
    elif review.chapters:
        for line in render(review, format or "pretty", view):
            click.echo(line, color=colour)
    for error in errors:
        show_error(NgramError(error))
    sys.stdout.flush()
    context.exit(FAILED if errors else FOUND if left else 0)
