"""One self-contained HTML page: the book, with its findings marked and noted in the margin."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from ngram.book.review import Chapter, Review
from ngram.book.spans import prose_span
from ngram.proofreading.findings import Finding
from ngram.reports.wording import counted, headline, kinds_of, reasons, shortened, shown, sureness
from ngram.text.formats.folders import REPORT_MARK
from ngram.text.formats.prose import OBJECT
from ngram.text.printable import printable

LONGEST_HEADING = 60
_ITALIC = re.compile(r"(?<![\w_])_([^_<>]+)_(?![\w_])")


def html_page(review: Review, explain: bool = False) -> str:
    skeleton, style, script = (
        files(__package__).joinpath(f"page.{ending}").read_text("utf-8")
        for ending in ("html", "css", "js")
    )
    chapters, contents, notes = [], [], list[str]()
    for index, chapter in enumerate(review.chapters):
        title = _text(chapter.title)
        body = "\n".join(_paragraphs(chapter, len(notes)))
        chapters.append(f'<section id="c{index}"><h2>{title}</h2>\n{body}\n</section>')
        contents.append(f'<option value="c{index}">{title} ({len(chapter.findings)})</option>')
        notes += [_note(finding, explain) for finding in chapter.findings]
    names = [PurePath(chapter.source.name) for chapter in review.chapters]
    folders = [part for name in names[:1] for part in name.parents if part.name]
    shared = next((f for f in folders if all(name.is_relative_to(f) for name in names)), None)
    title = names[0].name if len(names) == 1 else shared.name if shared else "Manuscript"
    return Template(skeleton).substitute(
        mark=REPORT_MARK,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        title=_text(title),
        headline=headline(review),
        kinds="".join(
            f'<label class="chip" data-kind="{_text(kind)}"><input type="checkbox" checked '
            f'value="{_text(kind)}">{_text(kind)} <b>{count:,}</b></label>'
            for kind, count in kinds_of(review)
        ),
        contents="".join(contents),
        errors=_errors(review),
        chapters="\n".join(chapters),
        notes="\n".join(notes),
    )


def _paragraphs(chapter: Chapter, first: int) -> Iterator[str]:
    """The chapter's paragraphs, with a mark for each finding. Marks are numbered from `first`."""
    text = chapter.document.text
    spans = [prose_span(chapter.document, finding) for finding in chapter.findings]
    index = done = 0
    for paragraph in text.split("\n"):
        parts, stop = [], done + len(paragraph)
        while index < len(spans) and spans[index][0] <= stop:
            start, end = (min(max(at, done), stop) for at in spans[index])
            kind = _text(chapter.findings[index].kind)
            parts += [
                _text(text[done:start]),
                f'<mark id="f{first + index}" data-kind="{kind}">{_text(text[start:end])}</mark>',
            ]
            index, done = index + 1, end
        content = _ITALIC.sub(r"<i>\1</i>", "".join(parts) + _text(text[done:stop]))
        yield f"<p{_role(paragraph)}>{content}</p>"
        done = stop + 1


def _role(paragraph: str) -> str:
    """Headings and scene breaks are set apart. Plain text does not mark them, so go by looks."""
    if not 0 < len(paragraph) <= LONGEST_HEADING:
        return ""
    is_heading = paragraph[-1].isalnum() and (paragraph[0].isupper() or paragraph[0].isdigit())
    return ' class="heading"' if is_heading or not any(map(str.isalnum, paragraph)) else ""


def _note(finding: Finding, explain: bool) -> str:
    fixes = "".join(f"<li>{_text(shown(fix))}</li>" for fix in finding.suggestions)
    evidence = "".join(f"<li>{_text(reason)}</li>" for reason in reasons(finding) if explain)
    return (
        f'<div class="note" data-kind="{_text(finding.kind)}" '
        f'data-confidence="{finding.confidence:.4f}"><div class="about">'
        f"<b>{_text(finding.kind)}</b><span>{sureness(finding)} sure · line {finding.line}"
        f"</span></div><div>{_text(shortened(finding.message))}</div>"
        f'<ul class="fixes">{fixes}</ul><ul class="evidence">{evidence}</ul></div>'
    )


def _errors(review: Review) -> str:
    if not review.errors:
        return ""
    items = "".join(f"<li>{_text(error)}</li>" for error in review.errors)
    lead = f"{counted(len(review.errors), 'file')} could not be checked:"
    return f'<div class="errors" role="alert">{lead}<ul>{items}</ul></div>'


def _text(text: str) -> str:
    return escape(printable(text.replace("\t", " ").replace(OBJECT, "[…]")))


def _hash(code: str) -> str:
    """How the page's security policy names the one style and the one script that may run."""
    return "sha256-" + b64encode(hashlib.sha256(code.encode()).digest()).decode()
