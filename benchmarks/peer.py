"""KenLM's programs, as the benchmarks run them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from benchmarks.processes import Measured, measure

HIGHEST_ORDER = 5  # of ours, that stock KenLM loads
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
option = click.option("--kenlm", type=FOLDER, required=True, help="The folder of lmplz and query.")


class Built(NamedTuple):
    arpa: Path
    binary: Path
    estimating: float
    packing: float


@dataclass(frozen=True)
class KenLM:
    folder: Path

    def build(self, tokens: Path, order: int, *options: object) -> Built:
        """`lmplz -S 1G`, then `build_binary` where it can, at our `order`."""
        arpa, binary = tokens.with_suffix(".arpa"), tokens.with_suffix(".probing")
        lmplz = [self.folder / "lmplz", "-o", order + 1, "-S", "1G", "-T", tokens.parent]
        estimating = measure([*lmplz, "--discount_fallback", *options], tokens, arpa).seconds
        packing = 0.0
        if order <= HIGHEST_ORDER:
            packing = measure([self.folder / "build_binary", arpa, binary]).seconds
        return Built(arpa, binary, estimating, packing)

    def query(self, model: Path, tokens: Path) -> Measured:
        return measure([self.folder / "query", "-v", "summary", model], tokens)

    def perplexity(self, model: Path, tokens: Path) -> float:
        return _figure(r"including OOVs:\s*(\S+)", self.query(model, tokens).output)

    def seconds_a_query(self, model: Path, tokens: Path, threads: int) -> float:
        """The best of three runs of `kenlm_benchmark`, on ready ids and with no loading."""
        program, ids = [self.folder / "kenlm_benchmark", "-m", model], tokens.with_suffix(".ids")
        measure([*program, "-v"], tokens, ids)
        runs = (measure([*program, "-q", "-t", threads], ids).output for _ in range(3))
        clock = "CPU" if threads == 1 else "Wall"
        return min(_figure(rf"Seconds per query.*{clock}: (\S+)", output) for output in runs)


def sentencepiece(text: Path, folder: Path) -> SentencePieceProcessor:
    """A plain BPE model of our default size, for the peers to use on raw text."""
    if not (folder / "pieces.model").exists():
        SentencePieceTrainer.train(
            input=text,
            model_prefix=folder / "pieces",
            model_type="bpe",
            vocab_size=20_000,
            input_sentence_size=50_000,
            normalization_rule_name="identity",
            minloglevel=2,
        )
    return SentencePieceProcessor(str(folder / "pieces.model"))


def _figure(pattern: str, output: str) -> float:
    return float(re.findall(pattern, output)[0])
