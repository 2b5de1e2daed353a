"""Where Project Gutenberg's headers and footers lie."""

import re

# No header, and no footer together with the header of a next book, is longer than this.
REACH = 1 << 16

_MARKER = re.compile(
    r"(?P<start>\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*"
    r"|\*END\* ?THE SMALL PRINT[^\r\n]*)"
    r"|\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
    r"|(?P<plain>(?<![^\r\n])End of (?:[Tt]h(?:e|is) )?Project Gutenberg)"
)
_OPENINGS = [re.compile(opening) for opening in (r"\*(?=\*\* ?[SE]|END)", "End of ")]
_REST_OF_PARAGRAPH = r"[^\r\n]*(?:(?:\r\n?|\n)[ \t]*\S[^\r\n]*){0,12}"
_CREDIT = re.compile(
    r"\s*(?:Produced by|(?:This )?E-?text (?:was )?(?:prepared|produced) by)" + _REST_OF_PARAGRAPH,
    re.IGNORECASE,
)
_LAST_MENTION = re.compile(r"(?s:.*)(?i:gutenberg|new ebooks)" + _REST_OF_PARAGRAPH)
_TITLE_LINE = re.compile(
    r"(?<![^\r\n])[\ufeff* ]*(?:The Project Gutenberg E-?(?:book|text)(?: of|,)"
    r"|(?:The )?Project Gutenberg(?:['’]s | Etext))",
    re.IGNORECASE,
)


def boilerplate(text: str, begins_file: bool = True, before: int | None = None) -> list[range]:
    """The headers and footers whose first marker lies before `before`, in order.

    Books may follow one another, as `cat` leaves them, with other text in between.
    """
    starred = "*" in text and ("GUTENBERG" in text or "SMALL PRINT" in text)
    if not starred and "Project Gutenberg" not in text:  # far quicker than the pattern
        return []
    # The pattern is slow, so it is tried only where its first words are.
    places = sorted(at.start() for opening in _OPENINGS for at in opening.finditer(text))
    markers = [marker for at in places if (marker := _MARKER.match(text, at))]
    spans: list[range] = []
    for i, marker in enumerate(markers):
        done = spans[-1].stop if spans else 0
        if marker.start() < done or (before is not None and marker.start() >= before):
            continue
        if marker["start"]:
            start = _header_start(text, done, marker.start())
            spans.append(range(start, (_CREDIT.match(text, marker.end()) or marker).end()))
        elif not marker["plain"] or len(markers) > 1 or not begins_file:
            next_book = next((later.start() for later in markers[i:] if later["start"]), len(text))
            limit = min(_header_start(text, marker.end(), next_book), marker.start() + REACH // 2)
            mention = _LAST_MENTION.match(text, marker.start(), limit)
            spans.append(range(marker.start(), (mention or marker).end()))
    return spans


def _header_start(text: str, earliest: int, marker: int) -> int:
    title = _TITLE_LINE.search(text, max(earliest, marker - REACH // 2), marker)
    if (
        title
        and title.start() < 200
        and text[: title.start()].strip() in text[title.end() : title.end() + 200]
    ):
        return earliest  # all that comes before is the title once more
    return title.start() if title else marker
