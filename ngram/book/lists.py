"""The plain lists kept beside a manuscript: accepted words, and dismissed findings."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ngram.book.saving import encoded, save
from ngram.errors import NgramError
from ngram.text.decoding import Decoded, decode
from ngram.text.formats.folders import SPELLINGS, WORD_LIST

WORD_LIST_HEADER = "# Words that ngram proofread accepts in this book, one a line."
_COMMENT = re.compile(r"(?:^|\s)#.*")


def files_above(places: Iterable[Path], name: str) -> list[Path]:
    """Every file called `name` beside or above the given files and folders, nearest first."""
    homes = dict.fromkeys(map(home_of, places))
    folders = dict.fromkeys(folder for home in homes for folder in (home, *home.parents))
    paths = (folder / spelling for folder in folders for spelling in SPELLINGS[name])
    return list(filter(os.path.isfile, paths))


def home_of(place: Path) -> Path:
    """The folder that a manuscript is, or is in."""
    place = Path(os.path.abspath(place))  # noqa: PTH100 (a link's own folder is the one meant)
    return place if place.is_dir() else place.parent


def read_lines(path: Path) -> list[str]:
    text = decode(path.read_bytes(), str(path)).text
    if text.startswith("{\\rtf"):
        raise NgramError(f"{path} was saved as rich text; save it as plain text")
    return unicodedata.normalize("NFC", text).splitlines()


def read_words(places: Iterable[Path]) -> list[str]:
    """The entries of every word list that applies to these manuscripts."""
    return [
        word
        for path in files_above(places, WORD_LIST)
        for line in read_lines(path)
        for entry in re.split(r"[\s,;]+", _COMMENT.sub("", line))
        if (word := entry.strip('"“”\ufeff\u200b'))
    ]


def add_word(manuscript: Path, word: str, home: Path | None = None) -> Path:
    """Add a word to the list that applies to a manuscript, and return the list's path."""
    return append_line(manuscript, WORD_LIST, WORD_LIST_HEADER, word, home)


def append_line(manuscript: Path, name: str, header: str, line: str, home: Path | None) -> Path:
    """Add to the nearest list called `name`, or begin one in `home` or beside the manuscript."""
    lists = files_above([manuscript], name)
    path = lists[0] if lists else home_of(home or manuscript) / name
    before = path.read_bytes() if lists else None
    file = decode(before, str(path)) if before else Decoded(header + os.linesep, "utf-8", False)
    if line not in file.text.splitlines():
        line_end = next(iter(re.findall("\r\n|\r|\n", file.text)), os.linesep)
        is_open = file.text and not file.text.endswith(("\r", "\n"))
        text = file.text + (line_end if is_open else "") + line + line_end
        try:
            data = encoded(file, text)
        except UnicodeEncodeError:
            data = text.encode("utf-8-sig")
        save(path, data, before)
    return path
