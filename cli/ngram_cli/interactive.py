"""The questions and answers of `ngram proofread --interactive`."""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from ngram.book.lists import add_word
from ngram.book.review import Chapter, Review, listable_word
from ngram.book.revision import Revision
from ngram.errors import NgramError
from ngram.proofreading.findings import Finding
from ngram.reports.terminal import BOLD, FAINT, GREEN, View
from ngram.reports.wording import shown
from ngram.text.printable import printable

SETTLED = ("fixed", "dismissed", "accepted as words")


class Dialogue:
    """Walks the writer through the findings. Every answer is saved as it is given."""

    def __init__(self, review: Review, view: View, paths: list[Path]) -> None:
        self.review, self.view = review, view
        self.folders = [path for path in paths if path.is_dir()]
        self.total = sum(len(chapter.findings) for chapter in review.chapters)
        self.outcomes: Counter[str] = Counter()
        self.words: set[str] = set()
        self.errors: list[str] = []

    def run(self) -> int:
        """Ask about each finding, and return how many are left unsettled."""
        try:
            with suppress(EOFError):
                for chapter in self.review.chapters:
                    try:
                        self._revise(chapter)
                    except NgramError as error:
                        self.errors.append(str(error))
                        self._say(printable(str(error)) if len(self.review.chapters) > 1 else "")
        finally:
            left = self.total - sum(self.outcomes[outcome] for outcome in SETTLED)
            done = [f"{self.outcomes[what]} {what}" for what in SETTLED if self.outcomes[what]]
            summary = ", ".join([*done, f"{left} left"]) if self.total else "Nothing found"
            self._say("\n" + self.view.paint(summary + ".", BOLD))
        return left

    def _revise(self, chapter: Chapter) -> None:
        path = Path(chapter.source.name)
        home = next((folder for folder in self.folders if path.is_relative_to(folder)), None)
        revision = Revision(chapter, self.review.settings, home)
        for finding in chapter.findings:
            if listable_word(finding) in self.words:
                outcome = "accepted as words"
            elif not revision.is_open(finding):
                outcome = "skipped"
            else:
                self._say(
                    "\n" + self.view.paint(f"{self.outcomes.total() + 1} of {self.total}", FAINT)
                )
                self._say("\n".join(self.view.finding(chapter, finding)))
                while not (outcome := self._ask(revision, finding, home)):
                    pass
            self.outcomes[outcome] += 1

    def _ask(self, revision: Revision, finding: Finding, home: Path | None) -> str:
        """Ask once and act. Returns the outcome, or nothing if the question still stands."""
        fixes = {str(number): fix for number, fix in enumerate(finding.suggestions, 1)}
        word = listable_word(finding)
        if fixes:
            offers = (f"[{key}] {self.view.paint(shown(fix), GREEN)}" for key, fix in fixes.items())
            self._say("  " + "  ".join(offers))
        listing = "  [w]ord list" if word else ""
        self._say(f"  [t]ype another  [s]kip  [d]ismiss for good{listing}  [q]uit")
        answer = self._read("> ").strip().lower()
        if answer in ("", "s", "skip"):
            return "skipped"
        if answer in ("q", "quit"):
            raise EOFError
        if answer in ("d", "dismiss"):
            self._say(printable(f"  Noted in {revision.dismiss(finding)}"))
            return "dismissed"
        if answer in ("w", "word") and word:
            self._say(printable(f"  Added to {add_word(revision.path, word, home)}"))
            self.words.add(word)
            return "accepted as words"
        if answer in ("t", "type"):
            fix = self._read(printable(f"Replace “{finding.text}” with (nothing to go back): "))
            if fix != printable(fix):
                self._say("  That holds a control key, such as an arrow. Please type it again.")
                return ""
            return self._accept(revision, finding, fix) if fix else ""
        key = "1" if answer in ("a", "y", "accept") else answer
        return self._accept(revision, finding, fixes[key]) if key in fixes else ""

    def _accept(self, revision: Revision, finding: Finding, fix: str) -> str:
        try:
            revision.accept(finding, fix)
        except UnicodeEncodeError:
            self._say(printable(f"  This file's encoding cannot hold “{fix}”."))
            return ""
        return "fixed"

    def _read(self, prompt: str) -> str:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (gives `input` its editing keys)
        return input(prompt)

    def _say(self, text: str) -> None:
        click.echo(text, color=self.view.colour)
