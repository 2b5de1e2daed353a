"""Writing files so that a crash or a rival writer loses nothing."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ngram.errors import NgramError
from ngram.places import whole_file
from ngram.text.decoding import BOM, Decoded


def encoded(file: Decoded, text: str) -> bytes:
    """`text` in the encoding of `file`, with its byte order mark if it had one."""
    return ((BOM if file.bom else "") + text).encode(file.encoding)


def save(path: Path, data: bytes, expected: bytes | None = None) -> None:
    """Write a file in one step. A file that is replaced keeps its permissions and its links to it.

    With `expected`, nothing is written unless the file still holds exactly that.
    """
    target = path.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise NgramError(f"{path} is read-only")
    try:
        with whole_file(target) as file:
            if target.exists():
                _copy_rights(target, Path(file.name))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if expected is not None and not (target.exists() and target.read_bytes() == expected):
                raise changed(path)
    except OSError as error:
        raise NgramError(f"{path} cannot be written: {error.strerror}") from error


def changed(path: Path) -> NgramError:
    return NgramError(f"{path} was changed by another program, so it was left as it is")


def _copy_rights(original: Path, copy: Path) -> None:
    status = original.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):
                os.chown(copy, owner, group)
    shutil.copystat(original, copy)
    os.utime(copy)
