"""The files that a benchmark makes, and keeps for its other parts and later runs."""

from collections.abc import Callable
from pathlib import Path


class KeptFiles:
    """A file that is in `folder` already is not made again."""

    folder: Path

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.folder / name).exists():
            make(self.folder / name)
        return self.folder / name
