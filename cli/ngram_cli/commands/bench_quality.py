import json
from pathlib import Path
from typing import Any

import click

from ngram_cli import options
from ngram_cli.commands.bench_memory import plot_option


@click.command()
@options.paths
@click.option(
    "--evals",
    multiple=True,
    metavar="FILE",
    help="A labelled set in JSON Lines, or a folder of them. May be repeated. "
    " [default: the two model-written sets]",
)
@click.option(
    "--clean", multiple=True, metavar="PATH", help="Clean text to put errors into and measure on."
)
@click.option(
    "--error-rate",
    type=click.FloatRange(0, 100, min_open=True),
    default=5.0,
    show_default=True,
    help="Errors put into each 1,000 words of clean text.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the errors put in.")
@click.option("--vocab", default=20_000, show_default=True, help="The larger dictionary.")
@click.option("--cube-vocab", default=1000, show_default=True, help="The dense cube's dictionary.")
@click.option(
    "--mlp-steps",
    type=click.IntRange(min=0),
    default=0,
    help="How long the MLP trains.  [default: as train-mlp]",
)
@click.option("--models", metavar="FOLDER", help="Keep the models here, and use them next time.")
@click.option("--pooled", is_flag=True, help="Also report on all the sets taken as one.")
@plot_option
@options.as_json
@options.encoding
@options.paragraphs
def command(
    paths: tuple[str, ...],
    evals: tuple[str, ...],
    clean: tuple[str, ...],
    error_rate: float,
    seed: int,
    plot: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare how well each kind of model proofreads.

    The models are trained on PATH, or with no text on the embedded corpus, which is synthetic.
    Each then runs under Rohrer's rule and under the full proofreader.
    """
    from ngram.evaluation.labelled import inject, read_sets
    from ngram.evaluation.quality import bench_quality
    from ngram.evaluation.tables import quality_report
    from ngram_corpora import LABELLED_SETS

    sets = read_sets(evals if evals or clean else LABELLED_SETS)
    if clean:
        sets.append(inject(clean, error_rate, seed))
    rows = []
    for row in bench_quality(paths, sets, curves=bool(plot), **settings):
        rows.append(row)
        if as_json:
            click.echo(json.dumps({**row.as_json(), "synthetic": not paths}))
    if not as_json:
        click.echo(
            "Trained on the embedded corpus, which is synthetic.\n\n" * (not paths), nl=False
        )
        click.echo(quality_report(rows))
    if plot:
        from ngram.evaluation.plots.benchmarks import plot_quality

        plot_quality(rows, plot)
