"""Proofreading for an editor: analyse a book once, then check only what changes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ngram.proofreading.analysis.tokens import Tokens
from ngram.proofreading.detections import Detection, locate
from ngram.proofreading.findings import Finding
from ngram.proofreading.line_end_hyphens import Rejoined
from ngram.proofreading.pipeline import Pipeline
from ngram.proofreading.proofreader import Proofreader
from ngram.text.document import Document

SHORT = 10_000  # characters; a text this short is simply checked again
STALE = 0.25  # the share of a text that may be new before it is analysed again
CONTEXT = 3  # paragraphs read on each side of those that changed
_Key = tuple[str, str, str]  # a paragraph between its neighbours, on which quotation marks depend


@dataclass
class _Draft:
    pipeline: Pipeline | None
    paragraphs: list[str]
    found: dict[_Key, list[Detection]]  # placed from the start of their paragraph
    added: int = 0  # characters, since it was analysed


class Session:
    """Checks successive versions of documents. Names are also learnt from the other `documents`."""

    def __init__(self, proofreader: Proofreader, documents: Sequence[Document] = ()) -> None:
        self.proofreader = proofreader
        self._texts = {document.path: document.text for document in documents}
        self._drafts: dict[str, _Draft] = {}

    def check(self, document: Document) -> list[Finding]:
        """All the findings in the document as it now stands."""
        whole = Rejoined(document)
        text, draft = whole.text, self._drafts.get(document.path)
        self._texts[document.path], paragraphs = text, text.split("\n")
        keys = list(zip(["", *paragraphs], paragraphs, [*paragraphs[1:], ""], strict=False))
        if draft is None or len(text) < SHORT or not self._update(draft, paragraphs, keys):
            others = [other for path, other in self._texts.items() if path != document.path]
            detections, pipeline = self.proofreader.detect(text, others)
            found = dict(zip(keys, _by_paragraph(detections, paragraphs), strict=True))
            draft = self._drafts[document.path] = _Draft(pipeline, paragraphs, found)
        return locate(
            document,
            (
                whole.restored(each.moved(at))
                for key, at in zip(keys, _starts(paragraphs), strict=False)
                for each in draft.found[key]
            ),
        )

    def _update(self, draft: _Draft, paragraphs: list[str], keys: list[_Key]) -> bool:
        """Check the paragraphs that changed, unless so much has that it is time to start afresh."""
        old, new = Counter(draft.paragraphs), Counter(paragraphs)
        gone, come = ("\n".join(each.elements()) for each in (old - new, new - old))
        draft.added += abs(len(come) - len(gone))
        if max(draft.added, len(come)) > STALE * sum(map(len, paragraphs)):
            return False
        pipeline, proofreader = draft.pipeline, self.proofreader
        if pipeline:
            pipeline.stats.count(Tokens(gone, pipeline.vocabulary), -1)
            pipeline.stats.count(Tokens(come, pipeline.vocabulary))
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
        if pipeline:
            detections = pipeline.check(proofreader.cutoff, Tokens(text, pipeline.vocabulary))
        else:
            detections = proofreader.detect(text)[0]
        fresh = dict(zip((keys[i] for i in near), _by_paragraph(detections, part), strict=False))
        draft.found = {key: draft.found[key] if key in draft.found else fresh[key] for key in keys}
        draft.paragraphs = paragraphs
        return True


def _starts(paragraphs: list[str]) -> list[int]:
    return list(accumulate((len(each) + 1 for each in paragraphs), initial=0))


def _by_paragraph(detections: list[Detection], paragraphs: list[str]) -> list[list[Detection]]:
    starts = _starts(paragraphs)
    found: list[list[Detection]] = [[] for _ in paragraphs]
    for each in detections:
        at = starts[number := bisect_right(starts, each.start) - 1]
        found[number].append(each.moved(-at))
    return found
