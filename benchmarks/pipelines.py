"""What engineers write today, for `benchmarks.datasets` to time. Each runs as its own program.

python benchmarks/pipelines.py score PIECES.model MODEL.bin PROCESSES <in.jsonl >out.jsonl
python benchmarks/pipelines.py encode tokenizer.json <in.jsonl >ids.txt
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from multiprocessing import Pool
from typing import Any

BATCH_BYTES = 1 << 20


def batches() -> Iterator[list[str]]:
    return iter(lambda: sys.stdin.readlines(BATCH_BYTES), [])


@cache
def opened() -> tuple[Any, Any]:
    pieces = import_module("sentencepiece").SentencePieceProcessor(sys.argv[2])
    return pieces, import_module("kenlm").Model(sys.argv[3])


def scored(lines: list[str]) -> str:
    """Each line of a document is a sentence, as in CCNet."""
    (pieces, model), written = opened(), []
    for line in lines:
        record, total, tokens = json.loads(line), 0.0, 0
        for sentence in record["text"].split("\n"):
            words = pieces.encode(sentence, out_type=str)
            total, tokens = total + model.score(" ".join(words)), tokens + len(words) + 1
        record.update(tokens=tokens, log10_prob=total, perplexity=10 ** (-total / tokens))
        written.append(json.dumps(record, ensure_ascii=False) + "\n")
    return "".join(written)


def encode() -> None:
    tokenizer = import_module("tokenizers").Tokenizer.from_file(sys.argv[2]).compile()
    spelled = list(map(str, range(tokenizer.get_vocab_size()))).__getitem__
    for lines in batches():
        sentences = [each for line in lines for each in json.loads(line)["text"].split("\n")]
        encodings = tokenizer.encode_batch(sentences, add_special_tokens=False)
        sys.stdout.writelines(" ".join(map(spelled, each.ids)) + "\n" for each in encodings)


if __name__ == "__main__":
    if sys.argv[1] == "encode":
        encode()
    else:
        with Pool(int(sys.argv[4])) as pool:
            sys.stdout.writelines(pool.imap(scored, batches()))
