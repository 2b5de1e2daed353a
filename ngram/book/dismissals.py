"""Findings that the writer has rejected for good.

Each is a line such as `of the [grey] light ¶`: the flagged text in brackets between its
neighbouring words, with ¶ for the edge of the paragraph. It names no file, line or message, so it
outlives edits elsewhere, a change of format and a change of checker.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ngram.book.lists import append_line, files_above, read_lines
from ngram.errors import NgramError
from ngram.text.formats.folders import DISMISSALS

VERSION = 1
HEADER = f"# Findings dismissed in ngram proofread (format {VERSION}). Delete a line to undo it."
NEIGHBOURS = 2  # words kept on each side
REACH = 200  # characters searched for them
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*|¶")
_FOLDED = str.maketrans("‘’“”", "''\"\"", "_\xad\u200b")


class Dismissal(NamedTuple):
    before: tuple[str, ...]
    text: str
    after: tuple[str, ...]

    @classmethod
    def of(cls, before: str, text: str, after: str) -> "Dismissal":
        return cls(_words(before), " ".join(_fold(text).split()), _words(after))

    @classmethod
    def at(cls, prose: str, start: int, end: int) -> "Dismissal":
        """The span of `prose` with all the words that are within reach in its paragraph."""
        before = ("\n" + prose[max(start - REACH, 0) : start]).rpartition("\n")[2]
        after = prose[end : end + REACH].partition("\n")[0]
        return cls.of(f"¶ {before}", prose[start:end], f"{after} ¶")

    def covers(self, place: "Dismissal") -> bool:
        return (
            self.text == place.text
            and self.before[::-1] == place.before[::-1][: len(self.before)]
            and self.after == place.after[: len(self.after)]
        )

    def __str__(self) -> str:
        return " ".join([*self.before[-NEIGHBOURS:], f"[{self.text}]", *self.after[:NEIGHBOURS]])


class Dismissals:
    """The dismissals that apply to some manuscripts."""

    def __init__(self, places: Iterable[Path]) -> None:
        self._by_text: dict[str, list[Dismissal]] = defaultdict(list)
        for path in files_above(places, DISMISSALS):
            for number, line in enumerate(read_lines(path), 1):
                if dismissal := _parse(line.strip(), f"{path}, line {number}"):
                    self._by_text[dismissal.text].append(dismissal)

    def __bool__(self) -> bool:
        return bool(self._by_text)

    def cover(self, prose: str, start: int, end: int) -> bool:
        """Whether a finding on this span of `prose` was dismissed."""
        similar = self._by_text.get(Dismissal.of("", prose[start:end], "").text)
        if not similar:
            return False
        place = Dismissal.at(prose, start, end)
        return any(dismissal.covers(place) for dismissal in similar)


def dismiss(manuscript: Path, line: str, home: Path | None = None) -> Path:
    """Store a dismissal, as `str` writes it, and return the path of the list."""
    return append_line(manuscript, DISMISSALS, HEADER, line, home)


def _parse(line: str, where: str) -> Dismissal | None:
    if line.startswith("#") or not line:
        version = re.match(r"# Findings .*\(format (\d+)\)", line)
        if version and int(version[1]) > VERSION:
            raise NgramError(f"{where}: written by a newer ngram; upgrade to read it")
        return None
    parts = re.fullmatch(r"([^\[]*)\[(.*)\](.*)", line)
    if not parts:
        raise NgramError(f"{where}: put the flagged text in brackets, as in: the [grey] light")
    return Dismissal.of(*parts.groups())


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_FOLDED))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_fold(text).lower()))
