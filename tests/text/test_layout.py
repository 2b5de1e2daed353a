"""Telling layouts apart loses no text."""

from mutation import joined, seeded
from ngram.text import passages
from ngram.text.characters import text_of
from ngram.text.layout import find_sections, unwrap_text
from ngram.text.sources import Source

LINES = ["the tide rose and the ferry had not come in by the", "night. It fell.", "well-", "é", ""]
LINES += ["    She left. He stayed, and nobody knew why it was", "A long one. " * 30, "\f", "\t"]


def letters(text):
    return "".join(text.split())


@seeded
def test_any_layout_keeps_every_letter_in_order(monkeypatch, rng):
    ends = rng.choices(["\n", "\n", "\n\n", "\r\n", "\r", "\r\r\n", "\u2029"], k=3)
    text = "".join(joined(rng, [x + end for x in rng.sample(LINES, 3)], 40) for end in ends)
    lines, offsets = unwrap_text(text, find_sections(text))
    assert letters(lines) == letters(text)
    assert all(c.isspace() or text[at] == c for c, at in zip(lines, offsets, strict=True))
    monkeypatch.setattr(passages, "WINDOW", rng.randint(20, 900))
    monkeypatch.setattr(passages, "LOOKAHEAD", rng.randint(1, 200))
    reader = passages.Reader(Source.of_text(text), passages.ReadOptions("utf-8"))
    assert letters("".join(text_of(each.points) for each in reader)) == letters(text)
