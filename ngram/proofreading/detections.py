"""A likely mistake in the prose, and how it becomes a finding in a file."""

from collections.abc import Iterable, Mapping
from math import inf, log, tanh
from typing import NamedTuple

import numpy as np

from ngram.proofreading.analysis.tokens import Tokens
from ngram.proofreading.analysis.vocabulary import LOWER, in_case
from ngram.proofreading.findings import RULES, Evidence, Finding
from ngram.text.document import Document

# How often a rule is right in real drafts. By default, what is at least possible is always shown.
SURE, LIKELY, PROBABLE, POSSIBLE, DOUBTFUL, UNLIKELY = 0.97, 0.88, 0.72, 0.56, 0.33, 0.06


class Detection(NamedTuple):
    """`start` and `end` are places in the text that was checked.

    `log_odds` are those of a mistake in a typical draft, and decide what is shown. The `confidence`
    that the user sees also allows for how clean this text is.
    """

    start: int
    end: int
    rule: str
    message: str
    suggestions: tuple[str, ...]
    log_odds: float
    evidence: tuple[Evidence, ...]
    confidence: float = 0.0
    terms: tuple[str, Mapping[str, float]] | None = None  # a stage, and what it calibrated

    @property
    def kind(self) -> str:
        return RULES[self.rule].kind

    @property
    def priority(self) -> float:
        """The log odds as a chance, from 0 to 1."""
        return chance_of(self.log_odds)

    def moved(self, by: int) -> "Detection":
        return self._replace(start=self.start + by, end=self.end + by)


def chance_of(log_odds: float) -> float:
    return 0.5 + 0.5 * tanh(log_odds / 2)


def log_odds_of(chance: float) -> float:
    return log(chance / (1 - chance)) if chance < 1 else inf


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
    odds = log_odds_of(chance)
    return Detection(start, end, rule, message, (*suggestions,), odds, (Evidence("rule", reason),))


def replacing(
    tokens: Tokens, token: int, word: str, rule: str, message: str, chance: float, reason: str
) -> Detection:
    """A rule's detection that one word should be another. The message may use {old} and {new}."""
    case = LOWER if tokens.folded(token) == "i" and tokens.inside[token] else tokens.case[token]
    new = tokens.styled(in_case(word, case))
    message = message.format(old=tokens.typed(token), new=new)
    return by_rule(tokens, (token, token), rule, message, [new], chance, reason)


def merged(detections: list[Detection], size: int, reach: int = 0) -> list[Detection]:
    """One detection for each mistake. Where a rule that is mostly right applies, it explains it.

    One that no rule made is also dropped if a likelier one is within `reach` characters.
    """
    kept: list[Detection] = []
    owner = np.full(size + 1, -1, np.int32)
    by_rules = [each for each in detections if each.terms is None]
    ranked = [each for each in detections if each.terms is not None]
    sure = [each for each in by_rules if each.log_odds >= 0]
    unsure = [each for each in by_rules if each.log_odds < 0]
    for group in (sure, unsure + ranked):
        for each in sorted(group, key=lambda each: -each.log_odds):
            near = reach * (each.terms is not None)
            rival = int(owner[max(each.start - near, 0) : each.end + near].max(initial=-1))
            if rival < 0:
                owner[each.start : each.end] = len(kept)
                kept.append(each)
            elif each.log_odds > kept[rival].log_odds:
                kept[rival] = kept[rival]._replace(log_odds=each.log_odds)
    return sorted(kept, key=lambda each: each.start)


def locate(document: Document, detections: Iterable[Detection]) -> list[Finding]:
    """Findings in a document's source, for detections in its prose."""
    findings = []
    for each in detections:
        start, end = document.span(each.start, each.end)
        place = (document.path, start, end, *document.line_and_column(start))
        wording = (document.text[each.start : each.end], each.kind, each.message, each.suggestions)
        findings.append(Finding(*place, *wording, each.confidence, each.evidence, each.rule))
    return findings
