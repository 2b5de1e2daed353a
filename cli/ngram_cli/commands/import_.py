from typing import Any

import click

import ngram
from ngram_cli import options


@click.command("import")
@click.argument("file")
@options.counts_file
@options.output
@options.encoding
@options.budget
@options.scratch
def command(file: str, counts: bool, **settings: Any) -> None:
    """Read an ARPA file, or a file of counts, into a model.

    FILE is from KenLM, SRILM or IRSTLM, plain or compressed, or - for standard input. The model
    takes ready-made words, one sentence a line.
    """
    from ngram_cli.summary import show_built

    read = ngram.import_counts if options.is_counts_file(file, counts) else ngram.import_arpa
    show_built(read(file, **settings).path)
