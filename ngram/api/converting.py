"""One model from another: pruned, exported to ARPA, or imported from it."""

import glob
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ngram.api.job import Resources, RunningJob
from ngram.arrays import Bools, Ints
from ngram.budget import parse_size, show_size
from ngram.counting import pipeline
from ngram.counting.pruning import thresholds
from ngram.counting.recounting import check_has_counts
from ngram.errors import NgramError
from ngram.models.arpa.parsing import ArpaFile
from ngram.models.arpa.reading import read_arpa
from ngram.models.arpa.writing import exportable, write_arpa
from ngram.models.loading import ModelLike, as_model
from ngram.models.sparse import entropy
from ngram.models.sparse.model import SparseModel
from ngram.places import PathLike, is_remote, locate, remove_folder, whole_file
from ngram.progress import note
from ngram.storage.arrays import Draft, Stored
from ngram.storage.levels import LevelSlice
from ngram.storage.manifest import Files, Manifest
from ngram.storage.output import reserved
from ngram.text.sources import COMPRESSORS, STANDARD_INPUT, Source, find_sources

NEAR_ENOUGH = 0.9  # of the size asked for
KENLM_HIGHEST_ORDER = 5  # its default KENLM_MAX_ORDER of 6 counts the predicted token too


def export(model: ModelLike, output: PathLike, *, force: bool = False) -> None:
    """Write a model as ARPA: compressed if the name says so, and to standard output for `-`."""
    sparse = exportable(as_model(model))
    if sparse.tokenizer.ready and b"\n<UNK>\n" in b"\n" + sparse.tokenizer.data:
        note("This model has the word <UNK>, which KenLM takes for <unk>: count the text again.")
    with ExitStack() as stack:
        file = sys.stdout.buffer
        if output != STANDARD_INPUT:
            path = locate(output)
            _check_replaceable(path, force)
            if not is_remote(path) and not path.parent.is_dir():
                raise NgramError(f"{path.parent}: no such folder")
            stack.enter_context(reserved(path))
            _remove_partial_files(path)
            file = stack.enter_context(whole_file(path))
            if compressor := COMPRESSORS.get(path.suffix.lower()):
                level = {"preset": 1} if path.suffix.lower() == ".xz" else {"compresslevel": 3}
                file = stack.enter_context(compressor(file, "wb", **level))
        write_arpa(sparse, file)
    if not sparse.tokenizer.ready:
        note(
            "The words of this file are subword pieces: pass KenLM's input through"
            f" `ngram tokenize --model {sparse.path}`."
        )
    if not sparse.tokenizer.ready or not 0 < sparse.order <= KENLM_HIGHEST_ORDER:
        note(f"Stock KenLM loads only our orders 1 to {KENLM_HIGHEST_ORDER}.")


def import_arpa(
    arpa: PathLike,
    output: PathLike | None = None,
    *,
    encoding: str | None = None,
    **resources: Unpack[Resources],
) -> SparseModel:
    """Read an ARPA file, plain or compressed, into a model of ready-made words."""
    if arpa != STANDARD_INPUT and locate(arpa).is_dir():
        raise NgramError(f"{arpa} is a folder, not an ARPA file")
    file = ArpaFile(find_sources([arpa])[0], encoding)
    with RunningJob(output, {**resources, "scheduler": None}) as running:
        draft = Draft(running.output.draft)
        tokenizer, levels, start = read_arpa(file, draft, *running.start(None))
        attrs = pipeline.describe(len(levels) - 1, "backoff", None, levels)
        attrs["start_log10_prob"] = start
        return running.commit(
            *pipeline.with_tokenizer(running.output.draft, tokenizer, [], attrs, draft.files)
        )


def prune(
    model: PathLike,
    output: PathLike | None = None,
    *,
    counts: int | Sequence[int] | None = None,
    size: str | int | None = None,
    **resources: Unpack[Resources],
) -> SparseModel:
    """Drop n-grams seen at most `counts` times, or those that matter least to fit in `size`."""
    if (counts is None) == (size is None):
        raise NgramError("prune by either --counts or --size")
    with RunningJob(output, resources) as running:
        with Stored(model) as stored:
            check_has_counts(stored, "pruned")
            if counts is not None:
                limits = thresholds(counts, stored.attrs["order"])
                if not any(limits):
                    raise NgramError("these counts would drop nothing: give 1 or more")
                drafted = pipeline.pruned_by_count(
                    stored, limits, running.output.draft, running.budget.threads
                )
            else:
                drafted = _pruned_to_size(stored, parse_size(size or 0), running)
        return running.commit(*drafted)


def _pruned_to_size(stored: Stored, size: int, running: RunningJob) -> tuple[dict[str, Any], Files]:
    """Only writing tells how well a model compresses, so home in on the size by trying."""
    budget, ngrams = running.budget, stored.attrs["ngrams"]
    entropy.check_room(ngrams, budget.spare)
    grades = entropy.grade_ngrams(
        SparseModel(stored, "kneser-ney", replace(budget, memory=budget.memory - ngrams))
    )
    kept = entropy.kept_at_each_grade(grades)
    too_large, fits = -1, entropy.GRADES
    tried = [(0, 0), (stored.manifest.disk_bytes, ngrams)]  # bytes and n-grams
    while True:
        aim = np.interp(size, *np.array(sorted(tried)).T)
        least = int(np.clip((kept > aim).sum(), too_large + 1, min(fits, entropy.GRADES - 1)))
        remove_folder(running.output.draft)
        keep = partial(_graded_at_least, grades, least)
        how = f"relative entropy to {show_size(size)}"
        drafted = pipeline.pruned(stored, keep, how, running.output.draft, budget.threads)
        disk = Manifest(running.output.path, *drafted, stored.manifest.data).disk_bytes
        tried.append((disk, int(kept[least])))
        if disk <= size and (least in (fits, too_large + 1) or disk > NEAR_ENOUGH * size):
            return drafted
        if least == entropy.GRADES - 1 and disk > size:
            raise NgramError(f"the tokenizer and single tokens alone take {show_size(disk)}")
        too_large, fits = (least, fits) if disk > size else (too_large, least)


def _graded_at_least(grades: list[Ints], least: int, k: int, first: int, rows: LevelSlice) -> Bools:
    return grades[k][first : first + len(rows["indices"])] >= least


def _remove_partial_files(path: Path) -> None:
    """Those that `whole_file` was writing when earlier exports to this path were killed."""
    if not is_remote(path):
        for left in path.parent.glob(f".{glob.escape(path.name[:200])}.{'[0-9a-f]' * 8}"):
            with suppress(OSError):
                left.unlink()


def _check_replaceable(path: Path, force: bool) -> None:
    if not (path.exists() if is_remote(path) else os.path.lexists(path)):
        return
    start, hint = b"", "" if path.is_file() or path.is_dir() else ": -o - is standard output"
    if path.is_file():
        with suppress(NgramError), Source(str(path), path).open() as content:
            start = content.read(1024)
    if b"\\data\\" not in start:
        raise NgramError(f"{path} exists and is not an ARPA file, so it will not be replaced{hint}")
    if not force:
        raise NgramError(f"{path} exists: use --force to replace it")
