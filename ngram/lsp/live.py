"""A chapter that is open in an editor, checked again after each edit."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ngram.book.dismissals import Dismissals
from ngram.book.lists import files_above, read_words
from ngram.book.review import listable_word, make_proofreader, read_all, to_report
from ngram.book.settings import Settings, read_settings
from ngram.places import PathLike
from ngram.proofreading.findings import Finding
from ngram.proofreading.incremental import Session
from ngram.text.document import Document
from ngram.text.formats import parse_text
from ngram.text.formats.folders import SETTINGS, is_manuscript
from ngram.text.formats.splicing import spliced
from ngram.text.sources import Source

LONG = 50_000  # characters of Markdown, past which one edit cannot tip how line ends are read
NEIGHBOURS_LIMIT = 3 * 10**6  # bytes of other chapters to learn names from: half a million words


class LiveChapter:
    """Checks successive versions of one text. `path` is None if it was never saved."""

    def __init__(self, path: Path | None, format: str, model: PathLike | None = None) -> None:
        self.path, self._format, self._model = path, format, model
        self._places = [path] if path else []
        self._settings, self._words = self._read_setup()
        self._session = self._new_session()
        self._last: Document | None = None

    def check(self, text: str) -> tuple[Document, list[Finding]]:
        is_long = self._format == "markdown" and len(text) > LONG
        document = spliced(self._last, text) if self._last and is_long else None
        document = document or parse_text(
            str(self.path), text, self._format, self._settings.paragraphs
        )
        self._last = document
        findings = self._session.check(document)
        # Words added since the session began are hidden at once, without a new session.
        if added := {word.lower() for word in set(read_words(self._places)) - self._words}:
            findings = [f for f in findings if (listable_word(f) or "").lower() not in added]
        return document, to_report(document, findings, Dismissals(self._places))

    def reload(self) -> None:
        """Begin afresh if the settings have changed, or a word has left the list."""
        settings, words = self._read_setup()
        self._last = None
        if settings != self._settings or not words >= self._words:
            self._settings, self._words = settings, words
            self._session = self._new_session()

    def _read_setup(self) -> tuple[Settings, set[str]]:
        settings = read_settings(self.path) if self.path else Settings()
        return settings.overridden(model=self._model), set(read_words(self._places))

    def _new_session(self) -> Session:
        sources = [Source(str(path), path) for path in self._neighbours()]
        others, _ = read_all(sources, self._settings.encoding, self._settings.paragraphs)
        return Session(make_proofreader(self._settings, self._words), list(others.values()))

    def _neighbours(self) -> Iterable[Path]:
        """The other chapters in its folder, where a settings file shows that they are one book."""
        if not self.path or not files_above(self._places, SETTINGS):
            return
        room = NEIGHBOURS_LIMIT
        for path in sorted(self.path.parent.glob(f"[!.]*{self.path.suffix}")):
            with suppress(OSError):
                if path != self.path and path.is_file() and is_manuscript(path):
                    room -= path.stat().st_size
                    if room >= 0:
                        yield path
