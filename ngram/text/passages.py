"""A source of any size as a stream of passages, each with one paragraph a line."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from itertools import chain
from pathlib import PurePath
from typing import IO, NamedTuple, cast

import numpy as np

from ngram.arrays import Ints
from ngram.errors import NgramError
from ngram.text.characters import code_points
from ngram.text.decoding import decode_blocks
from ngram.text.formats import is_markup, read_document
from ngram.text.gutenberg import REACH, boilerplate
from ngram.text.paragraphs import LINE_END, Layout, find_layout, unwrap
from ngram.text.sources import Source

PASSAGE = 1 << 20  # characters: enough to hide the cost of a call, few enough to stay in cache
LONGEST_LINE = 1 << 21  # where a line must be held whole
_BLANK_LINE = re.compile(r"(?s:.*)(?:\n[ \t\r]*\n|\r[ \t]*\r(?!\r*\n))")
_SPACE_BEFORE_WORD = re.compile(r"(?s:.*)[^\s—–―-][ \t]+(?=[^\W_])")


@dataclass(frozen=True)
class ReadOptions:
    """How to read text. `ready` text is taken as it is, one sentence a line."""

    encoding: str | None = None
    paragraphs: str = "auto"
    ready: bool = False


class Passage(NamedTuple):
    """Code points. Unless they end with a line end, the next passage finishes their paragraph."""

    points: Ints
    continued: bool
    layout: str


class Reader:
    """Iterates over a source's passages, keeping its hash and how much of it has been read."""

    def __init__(self, source: Source, reading: ReadOptions) -> None:
        self.source, self.reading = source, reading
        self.hash, self.position, self.layout = hashlib.sha256(), 0, ""

    def __iter__(self) -> Iterator[Passage]:
        source, reading = self.source, self.reading
        if not reading.ready and is_markup(source):
            document = read_document(source, reading.encoding, reading.paragraphs)
            with source.open() as content:
                self.hash.update(content.read())
            self.position = source.size
            for passage in _passages([document.text], ReadOptions(paragraphs="lines")):
                yield passage._replace(layout=source.suffix)
            return
        with source.open_stored() as stored, source.decompressed(stored) as content:
            blocks = self._blocks(stored, content)
            yield from _passages(decode_blocks(blocks, source.name, reading.encoding), reading)

    def _blocks(self, stored: IO[bytes], content: IO[bytes]) -> Iterator[bytes]:
        while block := content.read(PASSAGE):
            self.hash.update(block)
            self.position = stored.tell() if stored.seekable() else 0
            yield block


def bundled(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Join short passages, so that ten thousand small files cost little more than one large one."""
    parts: list[Passage] = []
    size = 0
    for passage in chain(passages, [None]):
        if parts and (passage is None or size + len(passage.points) > PASSAGE):
            points = np.concatenate([p.points for p in parts]) if parts[1:] else parts[0].points
            points.flags.writeable = False
            yield parts[0]._replace(points=points)
            parts, size = [], 0
        if passage:
            parts.append(passage)
            size += len(passage.points)


def read_passages(
    sources: Iterable[Source],
    reading: ReadOptions,
    advance: Callable[[float, str], None],
    finished: Callable[[Reader], None] = lambda _: None,
) -> Iterator[Passage]:
    """All the sources' passages, telling `advance` of the bytes read and the file's name."""

    def passages() -> Iterator[Passage]:
        for source in sources:
            reader, position = Reader(source, reading), 0
            for passage in reader:
                advance(reader.position - position, PurePath(source.name).name)
                position, reader.layout = reader.position, passage.layout
                yield passage
            finished(reader)

    return bundled(passages())


def read_lines(source: Source, reading: ReadOptions) -> Iterator[list[str]]:
    """A source's lines as they are, blank ones too, in batches of as many as have arrived."""
    if not reading.ready and is_markup(source):
        raise NgramError(f"{source.name} is not plain text, so it has no lines to score")
    rest, line_end = "", re.compile("\n") if reading.ready else LINE_END
    with source.open() as content:
        blocks = iter(partial(cast(BufferedIOBase, content).read1, PASSAGE), b"")
        for block in decode_blocks(blocks, source.name, reading.encoding):
            text = rest + block
            settled = text.rstrip("\r")  # a line feed may yet follow
            *lines, rest = line_end.split(settled) if "\r" in settled else settled.split("\n")
            rest += text[len(settled) :]
            if len(rest) > LONGEST_LINE:
                raise NgramError(f"{source.name} has a line of over {LONGEST_LINE:,} characters")
            if lines:
                yield lines
    if rest:
        yield line_end.split(rest.removesuffix("\r"))


def content_hash(source: Source) -> bytes:
    """SHA-256 of the content, whatever it is called and however it is compressed."""
    with source.open() as content:
        return hashlib.file_digest(cast(BufferedIOBase, content), "sha256").digest()


def _passages(blocks: Iterable[str], reading: ReadOptions) -> Iterator[Passage]:
    text, layout, continued = "", None, False
    for block in chain(blocks if reading.ready else _bodies(blocks), [None]):
        text += block or ""
        while len(text) > PASSAGE or (block is None and text):
            layout = layout or find_layout(text, "lines" if reading.ready else reading.paragraphs)
            cut, closes = (
                (len(text), True) if len(text) <= PASSAGE else _cut(text, layout, reading.ready)
            )
            points, text = code_points(text[:cut]), text[cut:]
            if layout.wrapped:
                points = unwrap(points, layout)[0]
            ending = ord("\n" if closes else " ")
            if not len(points) or points[-1] != ending:
                points = np.append(points, np.uint32(ending))
            points.flags.writeable = False  # the type that the kernels are compiled for
            yield Passage(points, continued, str(layout))
            continued = not closes


def _cut(text: str, layout: Layout, ready: bool) -> tuple[int, bool]:
    """Where to end a passage, and whether a paragraph ends there."""
    if ready:
        end = text.rfind("\n", 0, PASSAGE) + 1
        space = max(text.rfind(gap, 0, PASSAGE) for gap in " \t\r") + 1 if not end else 0
        return end or space or PASSAGE, bool(end)
    if layout.wrapped:
        blank = _BLANK_LINE.match(text, PASSAGE // 2, PASSAGE)
        end = blank.end() if blank else 0
    else:
        end = text.rfind("\n", 0, PASSAGE) + 1 or text.rfind("\r", 0, PASSAGE - 1) + 1
    if end:
        return end, True
    gap = _SPACE_BEFORE_WORD.match(text, 0, PASSAGE)
    return (gap.end(), False) if gap else (PASSAGE, True)


def _bodies(blocks: Iterable[str]) -> Iterator[str]:
    """The text less Gutenberg's headers and footers, held back until none can reach it."""
    text, begins_file = "", True
    for block in chain(blocks, [None]):
        text += block or ""
        if block is not None and len(text) < PASSAGE:
            continue
        done, settled = 0, len(text) if block is None else len(text) - 2 * REACH
        for span in boilerplate(text, begins_file, None if block is None else settled + REACH):
            yield text[done : span.start] + "\n\n"
            done = span.stop
        yield text[done:settled]
        text, begins_file = text[max(done, settled) :], False
