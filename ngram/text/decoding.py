"""Bytes to text."""

import codecs
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from charset_normalizer import from_bytes

from ngram.errors import NgramError

ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
SAMPLE = 1 << 13
BOM = "\ufeff"


class Decoded(NamedTuple):
    """A file's text. It is `exact` if encoding it gives the file's own bytes again."""

    text: str
    encoding: str
    bom: bool
    exact: bool = True

    def encoded(self, text: str) -> bytes:
        """A new text for the file, unless writing it would alter bytes that no edit touched."""
        if not self.exact:
            raise NgramError(
                f"the file cannot be written back exactly as {self.encoding}; save it as UTF-8"
            )
        return (BOM * self.bom + text).encode(self.encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """Decode a whole file, dropping its byte order mark and keeping its line ends."""
    encoding = _exact(encoding or _detect(data, name), data)
    text = _decode(codecs.getincrementaldecoder(encoding)(), data, True, name, encoding)
    exact = encoding == "utf-8" or text.encode(encoding, "replace") == data
    return Decoded(text.removeprefix(BOM), encoding, text.startswith(BOM), exact)


def decode_blocks(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a stream. The first bytes that are not ASCII settle the encoding."""
    decoder, remaining, first = None, iter(blocks), True
    for block in remaining:
        if decoder is None and (encoding or not block.isascii()):
            start = int(np.argmax(np.frombuffer(block, np.uint8) > 127))
            while len(block) <= start + SAMPLE and (b"\0" in block or not block.endswith(b"\n")):
                if not (more := next(remaining, b"")):
                    break
                block += more
            sample = (
                _whole_characters(block[: start + SAMPLE]) if len(block) > start + SAMPLE else block
            )
            encoding = _exact(encoding or _detect(sample, name), block)
            decoder = codecs.getincrementaldecoder(encoding)()
        active = decoder or codecs.getincrementaldecoder("ascii")()
        text = _decode(active, block, False, name, encoding or "ascii")
        yield text.removeprefix(BOM) if first else text
        first = False
    if decoder:
        yield _decode(decoder, b"", True, name, encoding or "")


def _detect(data: bytes, name: str) -> str:
    # One sampled character, and no limit on how messy it may look, turn off the guesswork about
    # plausible text, which is slow and misjudges short files: the first encoding that fits wins.
    best = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=99,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if data.startswith((b"\x1f\x8b", b"\xfd7zXZ")):
        raise NgramError(f"{name} is compressed: unpack it, or end its name in .gz or .xz")
    if best is None or (best.encoding == "cp1252" and not _western(data)):
        raise NgramError(
            f"{name} is a binary file, UTF-8 with damaged characters, or text that is not UTF-8,"
            " UTF-16 or Windows-1252 (name its encoding with --encoding)"
        )
    return best.encoding


def _western(data: bytes) -> bool:
    """Windows-1252 fits nearly any bytes. Real text in it is mostly ASCII, and seldom UTF-8."""
    high = len(data) - len(data.decode("ascii", "ignore"))
    stray = len(data) - len(data.decode("utf-8", "ignore").encode())
    return stray > high / 2 and high <= len(data) / 3 + 3


def _exact(encoding: str, start: bytes) -> str:
    """The codec that keeps the byte order and shows the byte order mark."""
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise NgramError(f"{encoding} is not a known encoding") from None
    name = codecs.lookup(encoding).name
    if name == "utf-16":
        return "utf-16-be" if start.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def _decode(
    decoder: codecs.IncrementalDecoder, data: bytes, final: bool, name: str, encoding: str
) -> str:
    try:
        text = decoder.decode(data, final)
    except UnicodeError as error:
        raise NgramError(
            f"{name} is not {encoding} throughout: save it as UTF-8, or name its --encoding"
        ) from error
    if "\0" in text:
        raise NgramError(
            f"{name} has NUL characters: it is a binary file, or UTF-16 with no byte order mark"
            " (use --encoding utf-16)"
        )
    return text


def _whole_characters(data: bytes) -> bytes:
    """Cut near the end, where neither UTF-8 nor UTF-16 is in the middle of a character."""
    for cut in range((len(data) - 2) & ~1, max(len(data) - 4096, 0), -2):
        if data[cut] & 0xC0 != 0x80 and 0xDC not in (data[cut] & 0xFC, data[cut + 1] & 0xFC):
            return data[:cut]
    return data
