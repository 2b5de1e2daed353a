"""Proofreading for an editor: study a manuscript once, then check only what changes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ngram.proofreading.findings import Finding
from ngram.proofreading.locating import locate
from ngram.proofreading.passage import Passage
from ngram.proofreading.proofreader import Proofreader
from ngram.proofreading.study import Study, Weighed
from ngram.text.document import Document

SHORT = 10_000  # characters; a text this short is simply checked again
STALE = 0.25  # the share of a text that may be new before it is studied again
CONTEXT = 3  # paragraphs read on each side of those that changed
_Key = tuple[str, str, str]  # a paragraph between its neighbours, on which quotation marks depend


@dataclass
class _Draft:
    study: Study | None
    paragraphs: list[str]
    found: dict[_Key, list[Weighed]]  # placed from the start of their paragraph
    added: int = 0  # characters, since it was studied


class Session:
    """Checks successive versions of documents. Names are also learnt from the other `documents`."""

    def __init__(self, proofreader: Proofreader, documents: Sequence[Document] = ()) -> None:
        self.proofreader = proofreader
        self._texts = {document.path: document.text for document in documents}
        self._drafts: dict[str, _Draft] = {}

    def check(self, document: Document) -> list[Finding]:
        """All the findings in the document as it now stands."""
        text, draft = document.text, self._drafts.get(document.path)
        self._texts[document.path], paragraphs = text, text.split("\n")
        keys = list(zip(["", *paragraphs], paragraphs, [*paragraphs[1:], ""], strict=False))
        if draft is None or len(text) < SHORT or not self._update(draft, paragraphs, keys):
            others = [other for path, other in self._texts.items() if path != document.path]
            weighed, study = self.proofreader.weigh(text, others)
            found = dict(zip(keys, _by_paragraph(weighed, paragraphs), strict=True))
            draft = self._drafts[document.path] = _Draft(study, paragraphs, found)
        return locate(
            document,
            (
                (each._replace(start=each.start + at, end=each.end + at), chance)
                for key, at in zip(keys, _starts(paragraphs), strict=False)
                for each, chance in draft.found[key]
            ),
        )

    def _update(self, draft: _Draft, paragraphs: list[str], keys: list[_Key]) -> bool:
        """Check the paragraphs that changed, unless so much has that it is time to start afresh."""
        old, new = Counter(draft.paragraphs), Counter(paragraphs)
        gone, come = ("\n".join(each.elements()) for each in (old - new, new - old))
        draft.added += abs(len(come) - len(gone))
        if max(draft.added, len(come)) > STALE * sum(map(len, paragraphs)):
            return False
        study, proofreader = draft.study, self.proofreader
        if study:
            study.manuscript.count(Passage(gone, study.vocabulary), -1)
            study.manuscript.count(Passage(come, study.vocabulary))
        changed = [i for i, key in enumerate(keys) if key not in draft.found]
        near = sorted(
            {
                j
                for i in changed
                for j in range(max(i - CONTEXT, 0), min(i + CONTEXT + 1, len(keys)))
            }
        )
        part = [paragraphs[i] for i in near]
        text = "\n".join(part)
        if study:
            weighed = proofreader.wanted(
                study.check(proofreader.cutoff, Passage(text, study.vocabulary))
            )
        else:
            weighed = proofreader.weigh(text)[0]
        fresh = dict(zip((keys[i] for i in near), _by_paragraph(weighed, part), strict=False))
        draft.found = {key: draft.found[key] if key in draft.found else fresh[key] for key in keys}
        draft.paragraphs = paragraphs
        return True


def _starts(paragraphs: list[str]) -> list[int]:
    return list(accumulate((len(each) + 1 for each in paragraphs), initial=0))


def _by_paragraph(weighed: list[Weighed], paragraphs: list[str]) -> list[list[Weighed]]:
    starts = _starts(paragraphs)
    found: list[list[Weighed]] = [[] for _ in paragraphs]
    for each, chance in weighed:
        at = starts[number := bisect_right(starts, each.start) - 1]
        found[number].append((each._replace(start=each.start - at, end=each.end - at), chance))
    return found
