"""`ngram` as a process of its own."""

import select
import sys

NGRAM = [sys.executable, "-c", "from ngram_cli.main import main; main()"]
TIMEOUT = 180  # seconds; enough to compile the checker's kernels on a busy machine


def wait_for_output(stream):
    assert select.select([stream], [], [], TIMEOUT)[0], "the program has printed nothing"
