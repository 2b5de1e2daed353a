"""A copy of a Word document with a comment on each finding."""

import io
import zipfile
from bisect import bisect_right
from copy import deepcopy
from datetime import UTC, datetime
from html import escape
from itertools import accumulate
from typing import cast

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn

from ngram.book.review import Chapter, Review
from ngram.errors import NgramError
from ngram.reports.wording import advice, sentence_of
from ngram.text.formats import format_of, read_bytes
from ngram.text.formats.archive import Archive, Element
from ngram.text.formats.docx import Piece, read_pieces
from ngram.text.formats.folders import REVIEWED_MARK
from ngram.text.formats.prose import LINE_BREAK
from ngram.text.printable import printable

AUTHOR = "ngram"
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF))


def commented_copy(review: Review, explain: bool = False) -> bytes:
    """The reviewed document's bytes. Runs are split where a comment begins or ends, no more."""
    chapter = review.chapters[0] if len(review.chapters) == 1 else None
    data = read_bytes(chapter.source) if chapter and chapter.source.path else b""
    if not chapter or format_of(chapter.source.suffix, data) != "docx":
        raise NgramError("Word comments need one .docx file to copy; for others use -o report.html")
    archive = Archive(data, chapter.source.name)
    archive.verify()
    try:
        document = docx.Document(io.BytesIO(data))
    except (KeyError, ValueError, SyntaxError):  # a broken link, macros, or the Strict dialect
        raise NgramError(
            f"{archive.name} cannot take comments; in Word, save it as an ordinary .docx first"
        ) from None
    pieces = read_pieces(archive, document.element)
    if "".join(piece.text for piece in pieces).replace(LINE_BREAK, "\n") != chapter.document.source:
        raise NgramError(f"{archive.name} was changed while it was being checked; run this again")
    if chapter.findings:
        _add_comments(document, chapter, pieces, explain)
    copy = io.BytesIO()
    document.save(copy)
    with zipfile.ZipFile(copy, "a") as package:
        package.comment = REVIEWED_MARK
    return copy.getvalue()


def _add_comments(
    document: WordDocument, chapter: Chapter, pieces: list[Piece], explain: bool
) -> None:
    lengths = [len(piece.text) for piece in pieces]
    placed = [
        (start, piece)
        for start, piece in zip(accumulate(lengths, initial=0), pieces, strict=False)
        if piece.element is not None and piece.text
    ]
    starts = [start for start, _ in placed]
    edges: list[tuple[int, bool, int, Element, int]] = []
    # python-docx makes the part for comments, but its `add_comment` searches all the earlier
    # ones each time, which takes minutes for thousands.
    taken = max((comment.comment_id for comment in document.comments), default=-1)
    comments = cast(XmlPart, document.part.part_related_by(RELATIONSHIP_TYPE.COMMENTS)).element
    date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    for number, finding in enumerate(chapter.findings, taken + 1):
        lines = advice(finding, explain)
        span = (finding.start, max(finding.end - 1, finding.start))
        (start, first), (end, last) = (placed[max(bisect_right(starts, at) - 1, 0)] for at in span)
        if first.aside:
            sentence = "".join(sentence_of(chapter.document, finding))
            lines.insert(0, f"In the {first.aside.label}: {sentence}")
        comments.append(_comment(number, date, lines))
        # Not every word processor shows comments inside notes and text boxes, so theirs go on
        # the place in the body that they hang from.
        if first.aside:
            run = next(first.aside.anchor.iterancestors(qn("w:r")))
            run.addprevious(_marker("w:commentRangeStart", number))
            _end_comment(run, number)
        elif first.element is not None and last.element is not None:
            edges.append((span[0], True, number, first.element, span[0] - start))
            edges.append((span[1] + 1, False, number, last.element, span[1] + 1 - end))
    # From the end backwards, so that a split never moves text that a later step looks for.
    for _, opens, number, element, offset in sorted(edges, key=lambda e: e[:3], reverse=True):
        run = next(element.iterancestors())
        is_split = _split(run, element, offset)
        if not opens:
            _end_comment(run, number)
        elif is_split:
            run.addnext(_marker("w:commentRangeStart", number))
        else:
            run.addprevious(_marker("w:commentRangeStart", number))


def _comment(number: int, date: str, lines: list[str]) -> Element:
    texts = (escape(printable(line)).translate(_NOT_IN_XML) for line in lines)
    paragraphs = (f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>' for text in texts)
    return parse_xml(
        f'<w:comment {nsdecls("w")} w:id="{number}" w:author="{AUTHOR}" w:initials="ng" '
        f'w:date="{date}">{"".join(paragraphs)}</w:comment>'
    )


def _split(run: Element, element: Element, offset: int) -> bool:
    """Move all that follows `offset` in `element` to a new run, unless nothing comes before it."""
    moved = list(element.itersiblings())
    if not offset:
        if all(child.tag == qn("w:rPr") for child in element.itersiblings(preceding=True)):
            return False
        moved.insert(0, element)
    elif element.tag == qn("w:t") and offset < len(text := element.text or ""):
        element.set(qn("xml:space"), "preserve")
        moved.insert(0, deepcopy(element))
        element.text, moved[0].text = text[:offset], text[offset:]
    if moved:
        rest = run.makeelement(run.tag, dict(run.attrib))
        rest.extend([*map(deepcopy, run.findall(qn("w:rPr"))), *moved])
        run.addnext(rest)
    return True


def _end_comment(run: Element, number: int) -> None:
    reference = OxmlElement("w:r")
    reference.append(_marker("w:commentReference", number))
    run.addnext(reference)
    run.addnext(_marker("w:commentRangeEnd", number))


def _marker(tag: str, number: int) -> Element:
    return OxmlElement(tag, {qn("w:id"): str(number)})
