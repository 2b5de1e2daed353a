"""Proofreading a book as it lies on disk: what `ngram proofread` does."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ngram.book.dismissals import Dismissals
from ngram.book.lists import read_words
from ngram.book.settings import Settings, read_settings
from ngram.book.spans import as_typed, prose_span
from ngram.budget import DEFAULT_MEMORY
from ngram.errors import NgramError
from ngram.places import PathLike, as_list
from ngram.progress import note, stage
from ngram.proofreading.findings import Finding
from ngram.text.document import Document
from ngram.text.formats import read_document
from ngram.text.formats.folders import KEPT_NAMES, scrivener_titles
from ngram.text.formats.prose import OBJECT
from ngram.text.sources import Source, find_sources

if TYPE_CHECKING:
    from ngram.proofreading.proofreader import Proofreader

_BESIDE_OBJECT = 3  # characters: a space and a mark or two


@dataclass(frozen=True)
class Chapter:
    """One file. Its findings' text and suggestions are prose, without the file's markup."""

    source: Source
    title: str
    document: Document
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Review:
    """The chapters that were checked, and one line for each file that could not be read."""

    chapters: Sequence[Chapter]
    errors: Sequence[str]
    settings: Settings

    @property
    def findings(self) -> list[Finding]:
        """Every finding in order. Each suggestion can replace `start:end` of the decoded file."""
        return [as_typed(c.document, finding) for c in self.chapters for finding in c.findings]


def proofread(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    text: str | None = None,
    model: PathLike | None = None,
    method: str | None = None,
    threshold: float | None = None,
    smoothing: str | None = None,
    sensitivity: str | None = None,
    ignore: Iterable[str] = (),
    learn: Iterable[PathLike] = (),
    encoding: str | None = None,
    paragraphs: str | None = None,
    memory: str | int = DEFAULT_MEMORY,
) -> Review:
    """Check files and folders as one book, or check `text`.

    The word list, dismissals and settings beside the files apply, and options override the
    settings. A file that cannot be read goes into `errors`; if none can, that is raised.
    A model too large for `memory` is read in pages.
    """
    places = as_list(paths)
    if bool(places) == (text is not None):
        raise NgramError("give either paths or text to proofread")
    sources = [Source.of_text(text)] if text is not None else find_manuscripts(places)
    beside = [source.path or Path() for source in sources if text is None]
    settings = (read_settings(beside[0]) if beside else Settings()).overridden(
        model=model,
        method=method,
        threshold=threshold,
        smoothing=smoothing,
        sensitivity=sensitivity,
        ignore=ignore,
        learn=learn,
        encoding=encoding,
        paragraphs=paragraphs,
    )
    words, dismissals = read_words(beside), Dismissals(beside)
    documents, errors = read_all(
        sources, settings.encoding if beside else None, settings.paragraphs
    )
    if not documents and len(errors) == 1:
        raise NgramError(errors[0])
    texts = list(documents.values())
    found = make_proofreader(settings, words, memory).check(texts) if texts else []
    titles = cache(scrivener_titles)
    chapters = []
    for (source, document), findings in zip(documents.items(), found, strict=True):
        project = _project_of(source.path)
        title = (titles(project) or {}).get(source.path) if project and source.path else None
        kept = to_report(document, findings, dismissals)
        chapters.append(Chapter(source, title or source.name, document, kept))
    return Review(chapters, errors, settings)


def find_manuscripts(paths: Sequence[PathLike]) -> list[Source]:
    """The files to check. A Scrivener index stands for its project; `*.txt` skips our lists."""
    places = [Path(p).parent if Path(p).suffix == ".scrivx" else p for p in paths]
    sources = find_sources(places)
    if len(sources) > 1:
        sources = [s for s in sources if Path(s.name).name not in KEPT_NAMES]
    if not sources:
        raise NgramError(f"{', '.join(map(str, paths))}: no manuscript is in there")
    return sources


def read_all(
    sources: Sequence[Source], encoding: str | None, paragraphs: str
) -> tuple[dict[Source, Document], list[str]]:
    """The documents that can be read, and why each of the others cannot."""
    documents, errors = {}, []
    with stage("Reading", len(sources)) as reading:
        for source in sources:
            try:
                documents[source] = document = read_document(source, encoding, paragraphs)
                if source.path and not document.text:
                    note(f"{source.name} holds no prose.")
            except NgramError as error:
                errors.append(str(error))
            except OSError as error:
                errors.append(f"{source.name}: {error.strerror}")
            reading.advance(1, source.name)
    return documents, errors


def make_proofreader(
    settings: Settings, words: Iterable[str], memory: str | int = DEFAULT_MEMORY
) -> "Proofreader":
    """Load the model and the earlier books that the settings name, and say which model it is."""
    # Imported late, so that a file that cannot be read is refused without the wait.
    from ngram.models.loading import load
    from ngram.proofreading.proofreader import Proofreader

    books = find_manuscripts(settings.learn) if settings.learn else []
    earlier, errors = read_all(books, None, "auto")
    if errors:
        raise NgramError(errors[0])
    model = load(settings.model, smoothing=settings.smoothing, memory=memory)
    note(f"Model: {settings.model or 'bundled'} (order {model.order})")
    return Proofreader(
        model=model,
        method=settings.method,
        threshold=settings.threshold,
        sensitivity=settings.sensitivity,
        ignore=settings.ignore,
        words=list(words),
        learn=list(earlier.values()),
    )


def to_report(
    document: Document, findings: Iterable[Finding], dismissals: Dismissals
) -> list[Finding]:
    """The findings less those dismissed, and those that come of not seeing code or a picture."""
    if not dismissals and OBJECT not in document.text:
        return list(findings)
    kept = []
    for finding in findings:
        start, end = prose_span(document, finding)
        reach = 0 if finding.kind in ("spelling", "name") else _BESIDE_OBJECT
        before = document.text[max(start - reach, 0) : start].rpartition("\n")[2]
        rest = document.text[start : end + reach].partition("\n")[0]
        if OBJECT not in before + rest and not dismissals.cover(document.text, start, end):
            kept.append(finding)
    return kept


def listable_word(finding: Finding) -> str | None:
    """The word whose place in the word list would settle this finding, if there is one."""
    word = re.sub("['’]s$|[\xad\u200b]", "", finding.text)
    is_word = re.fullmatch(r"[^\s,;#]*\w[^\s,;#]*", word)
    return word if is_word and finding.kind in ("spelling", "name", "consistency") else None


def _project_of(path: Path | None) -> Path | None:
    """The folder that would be the Scrivener project, if this were one of its chapters."""
    above = path.parents[:4] if path and path.suffix == ".rtf" else ()
    return next((folder.parent for folder in above if folder.name == "Files"), None)
