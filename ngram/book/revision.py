"""Accepted fixes, written into a text or Markdown file one at a time."""

from dataclasses import replace
from pathlib import Path

from ngram.book.dismissals import Dismissal, dismiss
from ngram.book.review import Chapter
from ngram.book.saving import changed, encoded, save
from ngram.book.settings import Settings
from ngram.book.spans import prose_span, rewrite
from ngram.errors import NgramError
from ngram.proofreading.findings import Finding
from ngram.text.decoding import decode
from ngram.text.document import Document
from ngram.text.formats import format_of, parse_text, read_bytes


class Revision:
    """A chapter under correction. Each fix is on disk by the time that `accept` returns."""

    def __init__(self, chapter: Chapter, settings: Settings, home: Path | None = None) -> None:
        """`home` is the folder in which to begin a list of dismissals."""
        source, self._document = chapter.source, chapter.document
        if source.path is None or not source.path.is_file():
            raise NgramError("--interactive needs a file to change, not standard input")
        self.path, self._home, self._paragraphs = source.path, home, settings.paragraphs
        self._saved = self.path.read_bytes()
        self._format = format_of(source.suffix, self._saved)
        if self._format not in ("text", "markdown") or read_bytes(source) != self._saved:
            way = "-o reviewed.docx" if self._format == "docx" else "-o report.html"
            raise NgramError(f"{self.path}: --interactive edits text and Markdown only; use {way}")
        self._file = decode(self._saved, source.name, settings.encoding)
        if encoded(self._file, self._document.source) != self._saved:
            raise changed(self.path)
        self._fixes: list[tuple[int, int, str]] = []
        self._dismissed: list[Finding] = []

    def is_open(self, finding: Finding) -> bool:
        """Whether the finding's text is still as it was checked."""
        return not any(start < finding.end and finding.start < end for start, end, _ in self._fixes)

    def accept(self, finding: Finding, fix: str) -> None:
        """Replace the finding's text. Raises UnicodeEncodeError if the file cannot hold `fix`."""
        typed = rewrite(self._document, finding, fix)
        fixes = sorted([*self._fixes, (finding.start, finding.end, typed)])
        parts, done = [], 0
        for start, end, new in fixes:
            parts += [self._document.source[done:start], new]
            done = end
        text = "".join(parts) + self._document.source[done:]
        data = encoded(self._file, text)
        save(self.path, data, expected=self._saved)
        self._fixes, self._saved = fixes, data
        # A dismissal is keyed on its neighbours, and this fix may have changed one of them.
        for other in self._dismissed:
            if abs(other.start - finding.start) < 100:
                self._store_dismissal(other)

    def dismiss(self, finding: Finding) -> Path:
        """Never report this finding again, and return the path of the list that says so."""
        self._dismissed.append(finding)
        return self._store_dismissal(finding)

    def _store_dismissal(self, finding: Finding) -> Path:
        shift = sum(len(new) - (end - at) for at, end, new in self._fixes if end <= finding.start)
        moved = replace(finding, start=finding.start + shift, end=finding.end + shift)
        document = self._current()
        dismissal = Dismissal.at(document.text, *prose_span(document, moved))
        return dismiss(self.path, str(dismissal), self._home)

    def _current(self) -> Document:
        if not self._fixes:
            return self._document
        text = decode(self._saved, str(self.path), self._file.encoding).text
        return parse_text(str(self.path), text, self._format, self._paragraphs)
