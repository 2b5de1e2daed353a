"""A benchmark's corpus as plain files, so that every model reads the very same text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from logging import LogRecord
from pathlib import Path

from ngram.errors import NgramError
from ngram.models.inputs import Paths, corpus_sources
from ngram.progress import logger, stage
from ngram.text.characters import text_of
from ngram.text.passages import ReadOptions, read_passages

ROHRER_VOCAB, FULL_VOCAB = 1000, 20_000


def deal_paragraphs(
    paths: Paths, reading: ReadOptions, files: Sequence[Path], choose: Callable[[int], int]
) -> None:
    """Write paragraph `n` as a line of `files[choose(n)]`. No paths means the embedded corpus."""
    sources, reading = corpus_sources(paths, None, reading)
    number = 0
    with ExitStack() as stack, stage("Reading", sum(s.size for s in sources)) as progress:
        opened = [stack.enter_context(f.open("w", encoding="utf-8", newline="")) for f in files]
        for passage in read_passages(sources, reading, progress.advance):
            *whole, unfinished = text_of(passage.points).split("\n")
            for line in whole:
                if line.strip():
                    opened[choose(number)].write(line + "\n")
                    number += 1
            opened[choose(number)].write(unfinished)
    if not all(file.stat().st_size for file in files):
        raise NgramError(f"the corpus has {number} paragraphs, which is too few to measure")


@contextmanager
def heartbeats_only() -> Iterator[None]:
    """Hold back the notes of a benchmark's inner steps, which speak of its scratch files."""

    def is_heartbeat(record: LogRecord) -> bool:
        return hasattr(record, "heartbeat")

    logger.addFilter(is_heartbeat)
    try:
        yield
    finally:
        logger.removeFilter(is_heartbeat)
