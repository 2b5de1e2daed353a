"""SRILM's count files against a dictionary."""

from collections import Counter
from itertools import combinations

import ngram
from mutation import seeded
from profiles import scaled_examples

WORDS = ["a", "b", "7", "é", "e\u0301", "a\xa0b", "\x85", "\u2028", "\u200b", "\1", "<unk>"]


@scaled_examples(10)
@seeded
def test_any_counts_come_back_as_they_were_listed(tmp_path_factory, rng):
    folder, expected, lines = tmp_path_factory.mktemp("counts"), Counter(), []
    longest = rng.randint(1, 4)
    for _ in range(rng.randint(1, 4)):
        words = ["<s>", *rng.choices(WORDS, k=rng.randint(0, 3)), "</s>"]
        count = rng.choice([1, 2, 300, 2**32, 10**15])
        for start, stop in combinations(range(len(words) + 1), 2):
            if stop - start <= longest:
                expected[" ".join(words[start:stop])] += count
                lines.append(rng.choice(" \t").join([*words[start:stop], str(count)]))
    rng.shuffle(lines)
    end = rng.choice(["\n", "\r\n", "\r", "\n\n"])
    (folder / "in").write_bytes((end.join(lines) + end * rng.randrange(2)).encode())
    ngram.export_counts(ngram.import_counts(folder / "in", folder / "m"), folder / "out")
    rows = (line.split("\t") for line in (folder / "out").read_bytes().decode().split("\n")[:-1])
    assert {words: int(count) for words, count in rows} == expected
