"""What a stored model says of itself. Describing one loads neither NumPy nor zarr."""

from pathlib import Path
from typing import Any

from ngram.places import PathLike, is_remote
from ngram.storage.manifest import Manifest

BUNDLED = Path(__file__).with_name("bundled.zarr")


def info(path: PathLike | None = None) -> dict[str, Any]:
    """A model's attributes and size, as JSON values, after checking its local files' checksums."""
    manifest = Manifest.open(BUNDLED if path is None else path)
    if not is_remote(manifest.path):
        manifest.verify()
    described = {"path": str(manifest.path), "format": manifest.format}
    return {
        **described,
        "tokens": None,
        "ngrams": None,
        **manifest.attrs,
        "disk_bytes": manifest.disk_bytes,
    }
