import json
import math
from typing import TYPE_CHECKING, Any

import click

import ngram
from ngram_cli import options

if TYPE_CHECKING:
    from ngram.models.scoring import Score


@click.command()
@options.paths
@options.model
@options.tokenizer_file
@options.field
@click.option("--per-document", is_flag=True, help="Each record again, with its scores added.")
@click.option(
    "--prefix", default="", metavar="TEXT", help="Begin the added fields' names with this."
)
@click.option("--per-line", is_flag=True, help="A row for each input line, blank ones too.")
@click.option("--per-token", is_flag=True, help="A row for each token of each input line.")
@click.option("--no-bos", is_flag=True, help="Give each line's first token no context at all.")
@click.option("--no-eos", is_flag=True, help="Leave each line's end unscored.")
@click.option(
    "--output",
    "-o",
    default="-",
    metavar="FILE",
    help="Write here; documents may go to .jsonl, .jsonl.gz, .jsonl.zst or .parquet.",
)
@options.force
@options.as_json
@options.smoothing
@options.encoding
@options.paragraphs
@options.budget
@options.scratch
@options.scheduler
def command(
    paths: tuple[str, ...],
    model: str | None,
    field: str | None,
    per_document: bool,
    output: str,
    force: bool,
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
    from ngram.api.documents import check_not_read
    from ngram.storage.files import output_file
    from ngram.text.datasets import PARQUET
    from ngram_cli.score_rows import Printer, show_rows

    if per_line + per_token + (per_document or paragraphs == "wrapped") > 1:
        raise ngram.NgramError(
            "choose one of --per-line, --per-token, and --per-document or --paragraphs wrapped"
        )
    for_documents = {name: settings.pop(name) for name in ("prefix", "scratch", "scheduler")}
    if not per_document and (any(for_documents.values()) or output.lower().endswith(PARQUET)):
        raise ngram.NgramError("--prefix, --scratch, --scheduler and Parquet need --per-document")
    loaded, inputs = ngram.load(model, **settings), paths or ("-",)
    how: dict[str, Any] = {
        "encoding": encoding,
        "field": field,
        "bos": not no_bos,
        "eos": not no_eos,
    }
    if per_document:
        place: Any = Printer() if output == "-" else output
        how.update(for_documents, paragraphs=paragraphs, force=force)
        ngram.write_document_scores(inputs, place, loaded, **how)
        return
    with output_file(output, force, lambda path: check_not_read(path, inputs)) as file:
        write = Printer().write if output == "-" else file.write
        if per_line or per_token:
            show_rows(loaded, ngram.score_lines(inputs, loaded, **how), per_token, as_json, write)
        else:
            score = ngram.score(inputs, loaded, paragraphs=paragraphs, **how)
            write("".join(f"{line}\n" for line in _summary(score, as_json)).encode())


def _summary(score: "Score", as_json: bool) -> list[str]:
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
        return [json.dumps({**finite, "impossible_tokens": score.impossible})]
    return [
        f"{key.replace('_', ' '):26} {value:,{'.4f' * isinstance(value, float)}}"
        for key, value in figures.items()
    ]
