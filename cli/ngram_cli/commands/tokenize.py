import click

from ngram_cli import options
from ngram_cli.console import write_lines


@click.command()
@options.paths
@options.model
@options.field
@options.encoding
@options.paragraphs
def command(
    paths: tuple[str, ...],
    model: str | None,
    field: str | None,
    encoding: str | None,
    paragraphs: str,
) -> None:
    """Print the tokens that count counts.

    One paragraph a line, with spaces between the pieces: fit to feed to KenLM. With no PATH, this
    reads standard input.
    """
    from ngram.api.querying import tokenize_to_lines
    from ngram.text.passages import ReadOptions

    reading = ReadOptions(encoding, paragraphs, field=field)
    for lines in tokenize_to_lines(paths or "-", model, reading):
        write_lines(lines)
