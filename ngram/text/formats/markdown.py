"""Markdown: CommonMark with front matter, tables, footnotes, maths and wiki links."""

import re
from typing import Any

import numpy as np
from pyromark import Options, events_with_range

from ngram.text.document import HeadingSpan
from ngram.text.formats.prose import LINE_BREAK, OBJECT, Prose, reads_like_prose

_OPTIONS = (
    Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_WIKILINKS
)
_INLINE = frozenset({"Emphasis", "Strong", "Strikethrough", "Link"})
_OBJECTS = frozenset({"Code", "InlineMath", "DisplayMath"})
_INLINE_TAG = re.compile(
    r"<!--|<(/?)(?:(br)|(code|kbd|samp|tt|var)|(img)|a|abbr|b|big|center|cite|del|div|em|font|i|ins"
    r"|mark|p|q|s|small|span|strike|strong|sub|sup|u|wbr)(?=\s*/?>|\s+[\w-]+=)",
    re.IGNORECASE,
)
# The parser's own rule for front matter would also swallow a scene between two `---` breaks.
_FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\r?\n\s*(?:#.*\n\s*)*[\w\"'-]+(?: [\w\"'-]+)?[ \t]*:(?s:.*?)\n(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\r?\n(?s:.*?)\n\+\+\+)[ \t]*\r?$",
    re.MULTILINE,
)
# Marks of Pandoc and Obsidian that the parser leaves in the text, and unresolved references.
_FOREIGN_MARKS = re.compile(r"\[\^[\w-]+\]:?|\{[#.][^{}\n]*\}|%%[^%]*%%|:::.*|==")
_SENTENCE_END = r"[.!?…—:][\"'”’)*_]*"
_LINE_END = re.compile(_SENTENCE_END + r"\s*$")
_INNER_END = re.compile(r"[a-z]{3}[.!?][\"'”’)*_]* +[\"'“‘(*_]*[A-Z]")
_SCENE_END = re.compile(r"(?!#)(?s:.*)[.!?…][\"'”’*_]*\s+-+\s*$")  # a scene break, not an underline
_HALF_WORD = re.compile(r"[^\W\d_]-[\s>]+[^\W\d_]")  # a compound, wrapped at its hyphen
WRAP_WIDTHS = range(55, 101)
LINES_SAMPLED = 300


def markdown_prose(source: str, paragraphs: str = "auto") -> Prose:
    markup = re.sub("\r(?!\n)", "\n", source)  # every change to `markup` keeps the offsets
    if front := _FRONT_MATTER.match(markup):
        markup = "\n" * front.end() + markup[front.end() :]
    events = _events(markup)
    if (unindented := _unindent_prose(markup, events)) != markup:
        events = _events(unindented)
    detect = paragraphs == "auto"
    by_line = _is_line_a_paragraph(markup, events) if detect else paragraphs == "lines"
    prose = _read(source, events, "\n" if by_line else " ", detect)
    prose.omit(_FOREIGN_MARKS)
    return prose


Event = tuple[str, Any, int, int]  # the kind, its value, and its span in code points


def _events(markup: str) -> list[Event]:
    utf8 = np.frombuffer(markup.encode(errors="replace") + b" ", np.uint8)
    place = np.cumsum((utf8 & 0xC0) != 0x80, dtype=np.int32).data  # from bytes to code points + 1
    parsed: Any = events_with_range(utf8[:-1].tobytes().decode(), options=_OPTIONS)
    events = []
    for event, span in parsed:
        kind, value = (event, None) if isinstance(event, str) else event.popitem()
        events.append((kind, value, place[span["start"]] - 1, place[span["end"]] - 1))
    return events


def _unindent_prose(markup: str, events: list[Event]) -> str:
    """Novelists indent paragraphs, which Markdown takes for code: make those indents line ends."""
    parts, done = [], 0
    for kind, value, start, end in events if "\t" in markup or "    " in markup else ():
        if kind == "Start" and value == {"CodeBlock": "Indented"}:
            start = len(markup[max(start - 4, 0) : start].rstrip(" \t")) + max(start - 4, 0)
            if reads_like_prose(block := markup[start:end]):
                first_lines = r"(\A|\n\r?\n)([ \t]+)"
                block = re.sub(first_lines, lambda line: line[1] + "\n" * len(line[2]), block)
                parts += [markup[done:start], block]
                done = end
    return "".join(parts) + markup[done:]


def _is_line_a_paragraph(markup: str, events: list[Event]) -> bool:
    """Whether single line ends part paragraphs, as in Obsidian, or only wrap them.

    Wrapped lines stop in mid-sentence. Lines that hold a sentence each never hold two.
    """
    breaks = [start for kind, _, start, _ in events if kind in ("SoftBreak", "HardBreak")]
    sample = breaks[:: len(breaks) // LINES_SAMPLED + 1]
    lines = [markup[markup.rfind("\n", 0, at) + 1 : at] for at in sample]
    if sum(bool(_LINE_END.search(line[-8:])) for line in lines) <= 0.7 * len(lines):
        return False
    blocks = sum(kind == "Start" and value == "Paragraph" for kind, value, _, _ in events)
    with_several = sum(bool(_INNER_END.search(line)) for line in lines)
    return with_several > 0.1 * len(lines) or len(breaks) > 12 * blocks


def _read(source: str, events: list[Event], soft_break: str, indent_parts: bool) -> Prose:
    prose = Prose()
    skip_to = 0  # events that start before this are inside something unread
    in_code = False
    for kind, value, start, end in events:
        if start < skip_to:
            continue
        if kind == "Text":
            if not in_code:
                prose.add(value, start, end)
        elif kind == "SoftBreak" or (kind == "HardBreak" and _is_wrap(source, start)):
            is_new = (
                indent_parts
                and source.startswith(("\t", "    "), end)
                and _LINE_END.search(source, max(start - 8, 0), start)
            )
            if is_new or soft_break == "\n":
                prose.add("\n", start, end)
            elif not _HALF_WORD.match(source, max(start - 2, 0)):
                prose.add(" ", start, end)
        elif kind in ("Start", "End"):
            tag = value if isinstance(value, str) else next(iter(value))
            is_address = kind == "Start" and tag == "Link" and source[start] == "<"
            if tag == "Image" or is_address:
                prose.add(OBJECT, start, end)
            elif tag not in _INLINE:
                prose.end_paragraph()
                in_code = False
            if kind == "Start" and tag == "Heading" and not _SCENE_END.match(source, start, end):
                prose.headings.append(HeadingSpan(start, end, int(value[tag]["level"][1])))
            if tag == "HtmlBlock":
                from ngram.text.formats.html import add_html

                add_html(prose, source, start, end)
            if is_address or tag in ("Image", "CodeBlock", "HtmlBlock"):
                skip_to = end
        elif kind == "HardBreak":
            prose.add("\n" if soft_break == "\n" else LINE_BREAK, start, end)
        elif kind in _OBJECTS:
            prose.add(OBJECT, start, end)
        elif kind == "InlineHtml":
            in_code = _add_tag(prose, value, start, end, in_code)
    return prose


def _is_wrap(source: str, at: int) -> bool:
    """Whether the spaces that make this hard break are only strays at the end of a full line."""
    lines = source[max(at - WRAP_WIDTHS.stop, 0) : at].splitlines() or [""]
    return source[at] != "\\" and len(lines[-1]) in WRAP_WIDTHS


def _add_tag(prose: Prose, html: str, start: int, end: int, in_code: bool) -> bool:
    """Add what an inline tag stands for, and return whether code follows it."""
    tag = _INLINE_TAG.match(html)
    if not tag:  # <Telepathy is often typed so.>
        prose.add(re.sub(r"\s", " ", html), start, end)
        return in_code
    closes, line_break, code, picture = tag.groups()
    if line_break:
        prose.add(LINE_BREAK, start, end)
    elif picture or (code and not closes):
        prose.add(OBJECT, start, end)
    return not closes if code else in_code
