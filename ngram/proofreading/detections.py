"""A likely mistake in the prose, and how it becomes a finding in a file."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from math import log
from typing import NamedTuple

from ngram.proofreading.analysis.tokens import Tokens
from ngram.proofreading.findings import RULES, Evidence, Finding
from ngram.text.document import Document

_LINE_END = re.compile(r"\r\n?|\n")


class Detection(NamedTuple):
    """`start` and `end` are places in the text that was checked.

    `log_odds` is for a text with the usual density of errors. Calibration adds the `priority`,
    from 0 to 1, which decides what is shown, and the `confidence` that the user sees.
    """

    start: int
    end: int
    rule: str
    message: str
    suggestions: tuple[str, ...]
    log_odds: float
    evidence: tuple[Evidence, ...]
    priority: float = 0.0
    confidence: float = 0.0

    @property
    def kind(self) -> str:
        return RULES[self.rule].kind

    def moved(self, by: int) -> "Detection":
        return self._replace(start=self.start + by, end=self.end + by)


def by_rule(
    tokens: Tokens,
    span: tuple[int, int],
    rule: str,
    message: str,
    suggestions: list[str],
    chance: float,
    reason: str,
) -> Detection:
    """A rule's detection of the tokens from first to last, with how often the rule is right."""
    start, end = int(tokens.starts[span[0]]), int(tokens.ends[span[1]])
    odds = log(chance / (1 - chance))
    return Detection(start, end, rule, message, (*suggestions,), odds, (Evidence("rule", reason),))


def locate(document: Document, detections: Iterable[Detection]) -> list[Finding]:
    """Findings in a document's source, for detections in its prose."""
    lines = [0, *(found.end() for found in _LINE_END.finditer(document.source))]
    findings = []
    for each in detections:
        start, end = document.span(each.start, each.end)
        line = bisect_right(lines, start)
        place = (document.path, start, end, line, start - lines[line - 1] + 1)
        wording = (document.text[each.start : each.end], each.kind, each.message, each.suggestions)
        findings.append(Finding(*place, *wording, each.confidence, each.evidence, each.rule))
    return findings
