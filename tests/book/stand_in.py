"""A checker with known findings, so that tests of files and views do not move with the real one."""

import re
from unittest.mock import patch

from click.testing import CliRunner

from ngram.book import review
from ngram.proofreading.findings import Evidence, Finding
from ngram_cli.main import main

RULES = [
    (r"\bteh\b", "spelling", ("the", "ten"), 0.95),
    (r"\bZorp\b", "spelling", (), 0.3),
    (r"\bof of\b", "extra-word", ("of",), 0.7),
    (r"\bsaid hello\b", "punctuation", ("said, hello",), 0.5),
    (r"\S*script\S*", "spelling", ("<img src=x onerror=alert(1)>\x1b[2J",), 0.9),
]


class Checker:
    def __init__(self, settings, words, memory):
        self.ignore, self.words = settings.ignore, set(words)

    def check(self, documents):
        return [sorted(self.find(document), key=lambda f: f.start) for document in documents]

    def find(self, document):
        for pattern, kind, fixes, confidence in RULES:
            for found in re.finditer(pattern, document.text):
                if kind not in self.ignore and found[0] not in self.words:
                    start, end = document.span(*found.span())
                    lines = re.split("\r\n|\r|\n", document.source[:start])
                    place = (document.path, start, end, len(lines), len(lines[-1]) + 1)
                    message, why = f"“{found[0]}” looks wrong.", (Evidence("rule", found[0]),)
                    yield Finding(*place, found[0], kind, message, fixes, confidence, why)


def proofread(*paths, **options):
    with patch.object(review, "make_proofreader", Checker):
        return review.proofread(paths, **options)


def command(*arguments, input=None):
    with patch.object(review, "make_proofreader", Checker):
        line = ["proofread", *map(str, arguments)]
        return CliRunner().invoke(main, line, input=input, catch_exceptions=False)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
