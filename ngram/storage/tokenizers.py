"""How a model of any kind holds its tokenizer."""

from typing import Any

import numpy as np

from ngram.arrays import Ints
from ngram.storage.arrays import Stored
from ngram.text.tokenization.tokenizer import Tokenizer, open_tokenizer


def tokenizer_parts(tokenizer: Tokenizer) -> tuple[dict[str, Any], dict[str, Ints]]:
    """The attributes and arrays to store."""
    attrs = {"tokenizer": tokenizer.kind, "vocab": tokenizer.vocab}
    return attrs, {"tokenizer": np.frombuffer(tokenizer.data, np.uint8)}


def stored_tokenizer(stored: Stored) -> Tokenizer:
    tokenizer = open_tokenizer(stored.attrs["tokenizer"], stored.read("tokenizer").tobytes())
    if tokenizer.vocab != stored.attrs["vocab"]:
        raise stored.manifest.damaged("its tokenizer is not the size of its dictionary")
    return tokenizer
