"""How a book is to be checked: the settings file, and the options that override it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ngram.book.lists import files_above, read_lines
from ngram.errors import NgramError
from ngram.places import PathLike
from ngram.progress import note
from ngram.proofreading.findings import KINDS
from ngram.text.formats.folders import SETTINGS

CHOICES = {
    "method": ("ranker", "surprise"),
    "sensitivity": ("low", "normal", "high"),
    "smoothing": ("kneser-ney", "mle"),
    "paragraphs": ("auto", "wrapped", "lines"),
    "ignore": tuple(KINDS),
}
_AS_MEANT = str.maketrans("“”\xa0", '"" ')  # what word processors put for quotes and spaces
_LISTS, _PATHS = ("ignore", "learn"), ("model", "learn")


@dataclass(frozen=True)
class Settings:
    """The keys of `ngram.toml`, which are also the options of `ngram proofread`."""

    model: PathLike | None = None
    method: str = "ranker"
    threshold: float | None = None
    smoothing: str | None = None
    sensitivity: str = "normal"
    ignore: Sequence[str] = ()
    learn: Sequence[PathLike] = ()
    encoding: str | None = None
    paragraphs: str = "auto"

    def overridden(self, **options: Any) -> "Settings":
        """With each option that is not None in place of its setting. Lists add up."""
        given = {key: value for key, value in options.items() if value is not None}
        if "sensitivity" in given or "method" in given:  # a stored threshold would outrank them
            given.setdefault("threshold", None)
        for key in _LISTS:
            more = given.get(key, ())
            given[key] = (*getattr(self, key), *([more] if isinstance(more, str | Path) else more))
        return replace(self, **given)


def read_settings(place: Path) -> Settings:
    """The settings in the nearest `ngram.toml` beside or above a manuscript."""
    for path in files_above([place], SETTINGS):
        text = "\n".join(read_lines(path)).translate(_AS_MEANT)
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise NgramError(f'{path}: {error}; a line reads like: sensitivity = "low"') from None
        note(f"Settings: {path}")
        return Settings(**{key: _value(path, key, value) for key, value in table.items()})
    return Settings()


def _value(path: Path, key: str, value: Any) -> Any:
    known = [field.name for field in fields(Settings)]
    if key not in known:
        raise NgramError(f"{path}: {key} is no setting; the settings are {', '.join(known)}")
    if key == "threshold":
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
            raise NgramError(f"{path}: threshold must be a number from 0 to 1")
        return float(value)
    items = value if key in _LISTS and isinstance(value, list) else [value]
    for item in items:
        if not isinstance(item, str):
            raise NgramError(f"{path}: {key} must be text in quotes")
        if key in CHOICES and item.lower() not in CHOICES[key]:
            raise NgramError(f"{path}: {key} cannot be {item}; choose {', '.join(CHOICES[key])}")
    if key in CHOICES:
        items = [item.lower() for item in items]
    if key in _PATHS:
        items = [path.parent / Path(item).expanduser() for item in items]
    return tuple(items) if key in _LISTS else items[0]
