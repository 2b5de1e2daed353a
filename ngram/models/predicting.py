"""The likeliest next tokens, or whole words, under any model."""

import heapq
from typing import NamedTuple

import numpy as np

from ngram.arrays import Bools, Ints
from ngram.models.base import Model
from ngram.models.sampling import context_after
from ngram.text.characters import COMBINING, TABLE_SIZE, classes
from ngram.text.tokenization.tokenizer import BOUNDARY, BOUNDARY_PIECE

MOST_EXPANSIONS = 200  # for each word that is wanted: bounds the search on a flat distribution


class Prediction(NamedTuple):
    """`text` is `</s>` for the end of the paragraph."""

    text: str
    probability: float


def next_tokens(model: Model, prompt: Ints, top: int) -> list[Prediction]:
    probs = model.distribution(context_after(model, prompt))[0]
    best = np.argsort(-probs, kind="stable")[:top].tolist()
    return [Prediction(model.tokenizer.piece(t), float(probs[t])) for t in best if probs[t] > 0]


def next_words(model: Model, prompt: Ints, top: int) -> list[Prediction]:
    """Best-first search. A word's probability is that of its tokens and of its ending there.

    A mark is a word too. Of the ways to tokenize a word, only the tokenizer's own is counted.
    """
    tokenizer = model.tokenizer
    if tokenizer.ready:
        return next_tokens(model, prompt, top)
    continues = _continues_word(model)
    # A name's first letter has no space before it; any other word's has.
    starts = ~tokenizer.unspelled[:-1] & (
        ~continues | (tokenizer.kind == "char" and not len(prompt))
    )
    queue: list[tuple[float, bool, tuple[int, ...]]] = [(-1.0, False, ())]
    found: dict[str, float] = {}
    for _ in range(MOST_EXPANSIONS * top):
        if not queue or len(found) == top:
            break
        cost, finished, word = heapq.heappop(queue)
        if finished or word == (BOUNDARY,):
            text = tokenizer.decode(np.array(word)) if word[0] else BOUNDARY_PIECE
            if text:
                found[text] = found.get(text, 0) - cost
            continue
        probs = model.distribution(context_after(model, np.array([*prompt, *word], np.int64)))[0]
        if word:
            heapq.heappush(queue, (cost * float(probs[~continues].sum()), True, word))
        allowed = probs * (continues if word else starts)
        for token in np.argsort(-allowed)[: 4 * top + 32].tolist():
            if allowed[token] > 0:
                heapq.heappush(queue, (cost * float(allowed[token]), False, (*word, token)))
    ranked = sorted(found.items(), key=lambda item: -item[1])
    return [Prediction(text, probability) for text, probability in ranked if probability > 0]


def _continues_word(model: Model) -> Bools:
    """Which tokens add to the word before them: letters, `’s`, and a mark's glue."""
    table = classes()

    def continues(piece: str) -> bool:
        letter = piece[1:2] if piece[0] == "’" and len(piece) > 1 else piece[0]
        return letter == "⁀" or table[min(ord(letter), TABLE_SIZE - 1)] <= COMBINING

    return np.array([continues(piece) for piece in model.tokenizer.pieces])
