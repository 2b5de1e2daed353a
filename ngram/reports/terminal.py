"""Findings as lines of text: for reading, for editors' error lists, and as JSON."""

import json
import textwrap
import unicodedata
from collections.abc import Iterator

from ngram.book.review import Chapter, Review, listable_word
from ngram.proofreading.findings import Finding
from ngram.reports.wording import headline, kinds_of, reasons, sentence_of, shortened, shown
from ngram.text.formats.prose import OBJECT
from ngram.text.printable import printable

BOLD, FAINT, RED, GREEN, YELLOW = "1", "2", "1;31", "32", "33"
INDENT = "    "
SENTENCES_SHOWN = 3  # for a word that is wrong wherever it stands; its other places are listed
_VISIBLE = str.maketrans({"\t": " ", "\n": "¶", OBJECT: "…"})


def json_lines(review: Review, explain: bool = False) -> Iterator[str]:
    return (json.dumps(finding.as_json(explain)) for finding in review.findings)


def brief_lines(review: Review, explain: bool = False) -> Iterator[str]:
    """`path:line:column: kind: message` for each finding."""
    for chapter in review.chapters:
        for finding in chapter.findings:
            why = f" ({'; '.join(reasons(finding))})" if explain else ""
            yield printable(f"{_place(finding)}: {finding.kind}: {shortened(finding.message)}{why}")


class View:
    """The view for people. Every text from the manuscript goes through `printable`."""

    def __init__(self, width: int = 100, colour: bool = False, explain: bool = False) -> None:
        self.width, self.colour, self.explain = max(width - len(INDENT), 20), colour, explain

    def lines(self, review: Review) -> Iterator[str]:
        """Every finding, with repeats of a word under the first, then a summary by kind."""
        groups: dict[object, list[tuple[Chapter, Finding]]] = {}
        for chapter in review.chapters:
            for finding in chapter.findings:
                word = (finding.kind, finding.text.lower(), str(finding.suggestions[:1]).lower())
                is_word = any(map(str.isalpha, finding.text))
                groups.setdefault(word if is_word else id(finding), []).append((chapter, finding))
        for group in groups.values():
            yield from self._group(group)
            yield ""
        yield self.paint(headline(review), BOLD)
        for kind, count in kinds_of(review):
            yield f"{count:7,}  {kind}"

    def finding(self, chapter: Chapter, finding: Finding, times: int = 1) -> Iterator[str]:
        """The place and the message, then the sentence with the place marked and the fixes."""
        repeats = self.paint(f" ({times} times)", BOLD) if times > 1 else ""
        kind, message = self.paint(finding.kind, YELLOW), printable(shortened(finding.message))
        yield f"{self.paint(_place(finding), BOLD)}: {kind}: {message}{repeats}"
        yield from self._sentence(chapter, finding)

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[0m" if self.colour else printable(text)

    def _group(self, group: list[tuple[Chapter, Finding]]) -> Iterator[str]:
        yield from self.finding(*group[0], times=len(group))
        in_full = SENTENCES_SHOWN if listable_word(group[0][1]) else len(group)
        for chapter, finding in group[1:in_full]:
            yield "  " + self.paint(_place(finding), BOLD)
            yield from self._sentence(chapter, finding)
        elsewhere: dict[str, list[str]] = {}
        for _, finding in group[in_full:]:
            elsewhere.setdefault(finding.path, []).append(f"{finding.line}:{finding.column}")
        for path, places in elsewhere.items():
            listing = f"also at {printable(path)}:{', '.join(places)}"
            yield from ("  " + line for line in textwrap.wrap(listing, self.width))

    def _sentence(self, chapter: Chapter, finding: Finding) -> Iterator[str]:
        if chapter.title != chapter.source.name:
            yield INDENT + self.paint(f"in “{chapter.title}”", FAINT)
        excerpt = sentence_of(chapter.document, finding)
        before, marked, after = (printable(part.translate(_VISIBLE)) for part in excerpt)
        start, end = len(before), len(before) + max(len(marked), 1)
        text = (before + marked + after).ljust(end)
        for row in textwrap.wrap(text, self.width, drop_whitespace=False, break_on_hyphens=False):
            left, middle = row[: max(start, 0)], row[max(start, 0) : max(end, 0)]
            right = row[len(left) + len(middle) :].rstrip()
            yield INDENT + left + (self.paint(middle, RED) if middle else "") + right
            if middle:
                carets = " " * _columns(left) + self.paint("^" * max(_columns(middle), 1), RED)
                fixes = "  |  ".join(map(shown, finding.suggestions)) if end <= len(row) else ""
                if fixes and _columns(left + middle + fixes) + 3 > self.width:
                    yield INDENT + carets
                    carets = " " * max(self.width - _columns(fixes) - 3, 0)
                yield INDENT + carets + (self.paint(f" → {fixes}", GREEN) if fixes else "")
            start, end = start - len(row), end - len(row)
        if self.explain:
            yield from (INDENT + self.paint(reason, FAINT) for reason in reasons(finding))


def _place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}:{finding.column}"


def _columns(text: str) -> int:
    """How wide a terminal draws the text: accents take no room, and emoji take two columns."""
    seen = [c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf")]
    return len(seen) + sum(unicodedata.east_asian_width(c) in "WF" for c in seen)
