"""The proofreader, as its users call it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ngram.choices import METHODS
from ngram.errors import NgramError
from ngram.models.base import Model
from ngram.models.loading import load
from ngram.proofreading.findings import KINDS, Finding
from ngram.proofreading.learning import LearntModel
from ngram.proofreading.locating import locate
from ngram.proofreading.study import Study, Weighed
from ngram.proofreading.surprise import THRESHOLD, surprises
from ngram.text.document import Document

CUTOFFS = {"low": 0.95, "normal": 0.5, "high": 0.38}  # the least priority that is reported


class Proofreader:
    """Finds likely mistakes with any model, by default the bundled one.

    `threshold` is the probability under which the `surprise` method flags a token. For the
    `ranker` it is the least priority to report, in place of the one that `sensitivity` sets.
    `ignore` names kinds of finding to leave out, `words` are accepted as right, and `learn` holds
    the writer's earlier books. Without a `language_model`, the other evidence is used alone.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        method: str = "ranker",
        threshold: float | None = None,
        sensitivity: str = "normal",
        ignore: Iterable[str] = (),
        words: Iterable[str] = (),
        learn: Iterable[Document] = (),
        language_model: bool = True,
    ) -> None:
        self.method, self.ignore, self.words = method, frozenset(ignore), tuple(words)
        _require("method", [method], METHODS)
        _require("sensitivity", [sensitivity], CUTOFFS)
        _require("kind of finding", self.ignore, KINDS)
        if threshold is not None and not 0 <= threshold <= 1:
            raise NgramError(f"the threshold must be from 0 to 1, not {threshold}")
        if method == "surprise" and not language_model:
            raise NgramError("the surprise method needs a language model")
        usual = THRESHOLD if method == "surprise" else CUTOFFS[sensitivity]
        self.cutoff = usual if threshold is None else threshold
        self._learnt = [document.text for document in learn]
        self.model = (load() if model is None else model) if language_model else None
        self._scorer = self.model
        if self.model is not None:  # its tables load, without the GIL, while the lexicon does
            query = np.zeros((1, self.model.order), np.int32), np.zeros(1, np.int32)
            ThreadPoolExecutor(1).submit(self.model.log_probs, *query)
        if self.model is not None and self._learnt:
            self._scorer = LearntModel(
                self.model, self.model.tokenizer.encode("\n".join(self._learnt))
            )

    def check(self, documents: Sequence[Document]) -> list[list[Finding]]:
        """The findings in each document, in text order. Names are learnt from them all."""
        weighed = self.weigh("\n".join(document.text for document in documents))[0]
        starts, findings, at = [each.start for each, _ in weighed], [], 0
        for document in documents:
            end = at + len(document.text) + 1
            findings.append(
                locate(document, weighed[bisect_left(starts, at) : bisect_left(starts, end)], at)
            )
            at = end
        return findings

    def weigh(self, text: str, others: Sequence[str] = ()) -> tuple[list[Weighed], Study | None]:
        """The suspicions about text with one paragraph a line, and what was learnt on the way."""
        if self.method == "surprise":
            assert self._scorer is not None
            accepted = {word.lower() for word in self.words}
            found = surprises(text, self._scorer, self.cutoff)
            kept = [
                each for each in found if text[each[0].start : each[0].end].lower() not in accepted
            ]
            return self.wanted(kept), None
        study = Study(text, self._scorer, self.words, [*self._learnt, *others])
        return self.wanted(study.check(self.cutoff)), study

    def wanted(self, weighed: list[Weighed]) -> list[Weighed]:
        """Those whose kind is not turned off."""
        return [each for each in weighed if each[0].kind not in self.ignore]


def _require(what: str, given: Iterable[str], choices: Iterable[str]) -> None:
    if unknown := sorted(set(given) - set(choices)):
        raise NgramError(
            f"there is no {what} called {unknown[0]!r}: choose from {', '.join(choices)}"
        )
