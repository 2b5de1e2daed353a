"""HTML and XHTML: the text that a browser would show, less code and reference marks."""

import re
from html import unescape
from html.parser import HTMLParser

from ngram.text.document import HeadingSpan
from ngram.text.formats.prose import LINE_BREAK, OBJECT, Prose, reads_like_prose

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main ol option
    p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
CODE = frozenset({"code", "kbd", "samp", "tt", "var"})
_OBJECTS = CODE | {"img", "math", "svg"}
_UNSEEN = frozenset({"del", "nav", "rp", "rt", "script", "style", "template", "textarea", "title"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_VOID = frozenset({"br", "hr", "img", "input", "link", "meta", "wbr"})
_REFERENCE_MARK = re.compile(r"noteref|pagebreak|pagenum|backlink|footnote-(ref|back)|noteanc")
_ENTITY = re.compile(r"&#?\w{1,32};?")
_SPACES = re.compile(r"[ \t\r\n\f]{2,}")
_TO_SPACE = str.maketrans("\t\r\n\f", "    ")


def html_prose(source: str) -> Prose:
    prose = Prose()
    add_html(prose, source, 0, len(source))
    return prose


def add_html(prose: Prose, source: str, start: int, end: int) -> None:
    """Add the prose of the markup in `source[start:end]`."""
    reader = _Reader(prose, source, start)
    # With one line and no entities, the parser's columns are offsets and its text keeps its length.
    markup = source[start:end].replace("&", "+").replace("\n", " ").replace("<![", "<!-")
    # A tag needs a ">", and the parser would look for one afresh at every "<" after the last.
    tags, bracket, rest = markup.rpartition(">")
    reader.feed(tags + bracket + rest.replace("<", "+"))
    reader.close()
    prose.end_paragraph()


class _Reader(HTMLParser):
    def __init__(self, prose: Prose, source: str, base: int) -> None:
        super().__init__()
        self.prose, self.source, self.base = prose, source, base
        self.skipped, self.depth = "", 0  # the element being passed over, and how many are open
        self.preformatted = self.raised = False
        self.heading_start = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in BLOCKS:
            self._break_block()
        if self.skipped:
            self.depth += tag == self.skipped
            return
        at = self.base + self.getpos()[1]
        self.preformatted |= tag == "pre"
        if tag in _HEADINGS:
            self.heading_start = at
        self.raised |= tag == "sup"
        if tag == "br":
            self.prose.add(LINE_BREAK, at, at + len(self.get_starttag_text() or ""))
        elif tag in _OBJECTS:
            self.prose.add(OBJECT, at, at + 1)
        if tag not in _VOID and (tag in _OBJECTS or tag in _UNSEEN or _is_unread(tag, attrs)):
            self.skipped, self.depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if tag == self.skipped:
            self.depth -= 1
            self.skipped = tag if self.depth else ""
        if tag in BLOCKS:
            self._break_block()
        if tag in _HEADINGS:
            end = self.base + self.getpos()[1]
            self.prose.headings.append(HeadingSpan(self.heading_start, end, int(tag[1])))
        self.preformatted &= tag != "pre"
        self.raised &= tag != "sup"

    def _break_block(self) -> None:
        if self.skipped in CODE or self.skipped in ("a", "span"):  # left open: it ends here
            self.skipped = ""
        if not self.skipped:
            self.raised = False
            self.prose.end_paragraph()

    def handle_data(self, data: str) -> None:
        start = self.base + self.getpos()[1]
        end = start + len(data)
        text = self.source[start:end]
        if self.skipped or (self.raised and not any(map(str.isalpha, text))):
            return
        if self.preformatted and not reads_like_prose(_ENTITY.sub(_character, text)):
            return
        for entity in _ENTITY.finditer(self.source, start, end):
            self._add_text(start, entity.start())
            self.prose.add(_character(entity), *entity.span())
            start = entity.end()
        self._add_text(start, end)

    def _add_text(self, start: int, end: int) -> None:
        text = self.source[start:end]
        if "  " not in text and text.isprintable():
            self.prose.add(text, start, end)
            return
        for spaces in _SPACES.finditer(self.source, start, end):
            at = spaces.start()
            self.prose.add(self.source[start:at].translate(_TO_SPACE), start, at)
            is_blank_line = self.preformatted and spaces[0].count("\n") > 1
            self.prose.add("\n" if is_blank_line else " ", at, spaces.end())
            start = spaces.end()
        self.prose.add(self.source[start:end].translate(_TO_SPACE), start, end)


def _character(entity: re.Match[str]) -> str:
    return unescape(entity[0]).translate(_TO_SPACE)


def _is_unread(tag: str, attrs: list[tuple[str, str | None]]) -> bool:
    """Whether the element is hidden, a page number, or the mark of a note."""
    return any(
        (name == "hidden" and tag not in ("p", "li"))  # these need no end tag
        or (
            tag in ("a", "span")
            and name in ("class", "role", "epub:type")
            and _REFERENCE_MARK.search(value or "")
        )
        for name, value in attrs
    )
