"""The language server: findings as diagnostics, with quick fixes."""

import asyncio
import gc
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ngram.book.dismissals import Dismissal, dismiss
from ngram.book.lists import add_word
from ngram.book.review import listable_word
from ngram.book.spans import prose_span, rewrite
from ngram.errors import NgramError
from ngram.lsp.live import LiveChapter
from ngram.lsp.positions import Positions
from ngram.places import PathLike
from ngram.proofreading.findings import Finding
from ngram.reports.wording import shortened, shown
from ngram.text.decoding import BOM
from ngram.text.document import Document
from ngram.text.formats import format_of
from ngram.text.formats.folders import KEPT_NAMES
from ngram.text.printable import printable

ADD_WORD, DISMISS = "ngram.addWord", "ngram.dismiss"
PAUSE_SECONDS = 0.002  # lets edits that have queued up be checked together
COLLECT_AFTER = 200_000  # new objects
SURE = 0.8  # the confidence from which a finding is a warning rather than information


@dataclass
class Buffer:
    """An open file: its text, and its findings when it was last checked."""

    path: Path | None
    format: str
    text: str
    version: int
    chapter: LiveChapter | None = None
    document: Document | None = None
    findings: list[Finding] = field(default_factory=list)
    due: asyncio.TimerHandle | None = None
    fault: str = ""  # the last error shown, which is not shown again at each key


class Editor:
    """Handles an editor's messages. `serve` speaks the protocol on standard input and output."""

    def __init__(self, model: PathLike | None = None) -> None:
        self.model, self.buffers = model, dict[str, Buffer]()
        self.server = server = LanguageServer("ngram", version("ngram"))
        # pygls would first apply each edit to a copy of its own, and alter the edit's range to
        # suit the lines that it counts.
        server.protocol.fm.builtin_features.pop(lsp.TEXT_DOCUMENT_DID_CHANGE)
        fixes = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])
        # pygls marks each handler with attributes, which a bound method cannot take.
        server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(lambda params: self.opened(params))
        server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(lambda params: self.changed(params))
        server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(lambda _: self.check_all(reload=True))
        server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: self.closed(params))
        server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, fixes)(lambda params: [*self.actions(params)])
        server.command(ADD_WORD)(lambda uri, word: self.remember(ADD_WORD, uri, word))
        server.command(DISMISS)(lambda uri, line: self.remember(DISMISS, uri, line))

    def serve(self) -> None:
        # A full collection walks everything that Numba and the model hold. By default it would
        # come every few keys, and double their delay.
        gc.set_threshold(COLLECT_AFTER)
        self.server.start_io()

    def opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        name = to_fs_path(item.uri)
        path = Path(name) if name else None
        if path and path.name in KEPT_NAMES:
            return
        names = (item.language_id, format_of(Path(item.uri).suffix.lower(), b""))
        format = next((name for name in names if name in ("markdown", "html")), "text")
        self.buffers[item.uri] = Buffer(path, format, item.text, item.version)
        self.check(item.uri)

    def changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if not (buffer := self.buffers.get(uri)):
            return
        for change in params.content_changes:
            start, end = 0, len(buffer.text)
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                start, end = self._span(self._positions(buffer), change.range)
            buffer.text = buffer.text[:start] + change.text + buffer.text[end:]
        buffer.version = params.text_document.version
        if buffer.due:
            buffer.due.cancel()
        buffer.due = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self.check, uri)

    def closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if (buffer := self.buffers.pop(uri, None)) and buffer.due:
            buffer.due.cancel()
        self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def check_all(self, reload: bool = False) -> None:
        for uri in self.buffers:
            self.check(uri, reload)

    def check(self, uri: str, reload: bool = False) -> None:
        buffer = self.buffers[uri]
        if buffer.due:
            buffer.due.cancel()
        buffer.due = None
        try:
            buffer.chapter = buffer.chapter or LiveChapter(buffer.path, buffer.format, self.model)
            if reload:
                buffer.chapter.reload()
            # A byte order mark that the editor passes on is no text, but takes a column.
            text = " " + buffer.text[1:] if buffer.text.startswith(BOM) else buffer.text
            buffer.document, buffer.findings = buffer.chapter.check(text)
            buffer.fault = ""
        except (NgramError, OSError) as error:
            buffer.findings = []
            if buffer.fault != str(error):
                buffer.fault = str(error)
                self._show(error)
        positions = self._positions(buffer)
        diagnostics = [_diagnostic(finding, positions) for finding in buffer.findings]
        self.server.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, buffer.version)
        )

    def actions(self, params: lsp.CodeActionParams) -> Iterator[lsp.CodeAction]:
        uri = params.text_document.uri
        buffer = self.buffers.get(uri)
        if buffer and buffer.due:
            self.check(uri)
        if not buffer or not (document := buffer.document):
            return
        positions = self._positions(buffer)
        start, end = self._span(positions, params.range)
        for finding in buffer.findings:
            if finding.end < start or finding.start > end:
                continue
            diagnostic = _diagnostic(finding, positions)
            for rank, fix in enumerate(finding.suggestions):
                edit = lsp.TextEdit(diagnostic.range, rewrite(document, finding, fix))
                action = _action(f"Change to “{fix}”" if fix.strip() else shown(fix), diagnostic)
                action.edit, action.is_preferred = lsp.WorkspaceEdit({uri: [edit]}), rank == 0
                yield action
            if not buffer.path:
                continue
            line = str(Dismissal.at(document.text, *prose_span(document, finding)))
            word = listable_word(finding)
            for title, command, argument in (
                (f"Add “{word}” to the word list", ADD_WORD, word),
                ("Dismiss this for good", DISMISS, line),
            ):
                if argument:
                    action = _action(title, diagnostic)
                    action.command = lsp.Command(action.title, command, arguments=[uri, argument])
                    yield action

    def remember(self, command: str, uri: str, entry: str) -> None:
        """Add to the word list or to the dismissals of the book that an open file is part of."""
        if not (buffer := self.buffers.get(uri)) or not buffer.path:
            return
        try:
            (add_word if command == ADD_WORD else dismiss)(buffer.path, entry)
        except (NgramError, OSError) as error:
            self._show(error)
        self.check_all()

    def _positions(self, buffer: Buffer) -> Positions:
        encoding = self.server.workspace.position_encoding or lsp.PositionEncodingKind.Utf16
        return Positions(buffer.text, lsp.PositionEncodingKind(encoding).value)

    def _span(self, positions: Positions, range: lsp.Range) -> tuple[int, int]:
        return positions.offset(range.start), positions.offset(range.end)

    def _show(self, error: Exception) -> None:
        message = printable(f"ngram: {error}")
        self.server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))


def _diagnostic(finding: Finding, positions: Positions) -> lsp.Diagnostic:
    severity = lsp.DiagnosticSeverity
    return lsp.Diagnostic(
        range=positions.range(finding.start, finding.end),
        message=printable(shortened(finding.message)),
        severity=severity.Warning if finding.confidence >= SURE else severity.Information,
        code=finding.kind,
        source="ngram",
    )


def _action(title: str, diagnostic: lsp.Diagnostic) -> lsp.CodeAction:
    return lsp.CodeAction(printable(title), lsp.CodeActionKind.QuickFix, [diagnostic])
