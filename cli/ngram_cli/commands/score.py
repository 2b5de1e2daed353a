import json
import math
from typing import Any

import click

import ngram
from ngram_cli import options


@click.command()
@options.paths
@options.model
@click.option("--per-line", is_flag=True, help="A row for each input line, blank ones too.")
@click.option("--per-token", is_flag=True, help="A row for each token of each input line.")
@click.option("--no-bos", is_flag=True, help="Give each line's first token no context at all.")
@click.option("--no-eos", is_flag=True, help="Leave each line's end unscored.")
@options.as_json
@options.smoothing
@options.encoding
@options.paragraphs
@options.budget
def command(
    paths: tuple[str, ...],
    model: str | None,
    per_line: bool,
    per_token: bool,
    no_bos: bool,
    no_eos: bool,
    as_json: bool,
    encoding: str | None,
    paragraphs: str,
    **settings: Any,
) -> None:
    """Measure how likely a model finds text.

    Log probabilities are in base 10. With no PATH, this reads standard input.
    """
    if per_line + per_token + (paragraphs == "wrapped") > 1:
        raise ngram.NgramError("choose one of --per-line, --per-token and --paragraphs wrapped")
    loaded = ngram.load(model, **settings)
    how: dict[str, Any] = {"encoding": encoding, "bos": not no_bos, "eos": not no_eos}
    if per_line or per_token:
        from ngram_cli.score_rows import show_rows

        show_rows(loaded, ngram.score_lines(paths or "-", loaded, **how), per_token, as_json)
        return
    score = ngram.score(paths or "-", loaded, paragraphs=paragraphs, **how)
    figures = {
        "tokens": score.tokens,
        "bytes": score.size,
        "log10_prob": score.log_prob / math.log(10),
        "perplexity": score.perplexity,
        "bits_per_byte": score.bits_per_byte,
        "unknown_words": score.unknown,
        "perplexity_without_unknown": score.perplexity_without_unknown,
    }
    if as_json:  # which has no infinity
        finite = {key: value if math.isfinite(value) else None for key, value in figures.items()}
        click.echo(json.dumps({**finite, "impossible_tokens": score.impossible}))
        return
    for key, value in figures.items():
        click.echo(f"{key.replace('_', ' '):26} {value:,{'.4f' * isinstance(value, float)}}")
