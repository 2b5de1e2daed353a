"""Renaming a file or folder that another program may have open for a moment."""

import time
from pathlib import Path

PAUSES = tuple(0.01 * 2**step for step in range(10))  # seconds: about ten in all


def rename(source: Path, target: Path) -> Path:
    """`source.replace(target)`. Windows refuses it while a virus scanner reads either, so wait."""
    for pause in PAUSES:
        try:
            return source.replace(target)
        except PermissionError:
            time.sleep(pause)
    return source.replace(target)
