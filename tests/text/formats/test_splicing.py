import random

from ngram.text.formats import parse_text
from ngram.text.formats.splicing import spliced

BLOCKS = [
    "# One",
    "She *ran* to the\nshop &amp; back.",
    "He **did** not.",
    "> So it\n> went.",
    "- a list\n- of two",
    "    more = of(it)",
    "```\nSome code.\n\nMore code.\n```",
    "<!--\n\nA note.\n\n-->",
    "A [link][x] here.",
    "[x]: /there",
]
TYPED = [*"ab .*_#>-&\\\n😀`", "", "\n\n", "word ", "&lt;", "  \n", "="]


def spans(document):
    return [document.span(i, i + 1) for i, letter in enumerate(document.text) if letter != "\n"]


def test_a_splice_equals_a_full_parse():
    chance, splices = random.Random(0), 0
    for _ in range(150):
        source = "\n\n".join(chance.choices(BLOCKS, [1, 6, 6, *[1] * 7], k=6))
        source = source.replace("\n", chance.choice(["\n", "\r\n"]))
        layout = chance.choice(["wrapped", "lines"])
        document = parse_text("a", source, "markdown", layout)
        for _ in range(10):
            at = chance.randrange(len(source) + 1)
            source = source[:at] + chance.choice(TYPED) + source[at + chance.randrange(3) :]
            full, quick = parse_text("a", source, "markdown", layout), spliced(document, source)
            if quick:
                assert (quick.text, spans(quick)) == (full.text, spans(full)), source
                assert list(quick.offsets) == sorted(quick.offsets)
            document, splices = quick or full, splices + bool(quick)
    assert splices > 500
