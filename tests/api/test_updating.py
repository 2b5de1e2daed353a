import random
import shutil

import pytest

import ngram
from oracle import arrays_of


def chapter(seed):
    rng = random.Random(seed)
    return "".join(" ".join(f"w{rng.randrange(60)}" for _ in range(12)) + "\n" for _ in range(30))


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book").mkdir()
    for seed in (1, 2):
        (tmp_path / f"book/{seed}.txt").write_text(chapter(seed))
    ngram.count(tmp_path / "book", tmp_path / "m", tokenizer="whitespace")
    return tmp_path / "book"


@pytest.mark.parametrize("also", ["", "moved", "renamed", "alone", "unrecorded"])
def test_an_edited_file_is_refused(tmp_path, book, also):
    model, edited = tmp_path / "m", book / "2.txt"
    if also == "unrecorded":
        ngram.count(output=model, texts=chapter(2), tokenizer="whitespace", force=True)
    edited.write_text(chapter(2).replace(" ", " fixed ", 1))
    if also == "renamed":
        edited.rename(book / "two.txt")
    if also in ("moved", "alone"):
        book = shutil.move(book, tmp_path / "elsewhere")
    before = arrays_of(model)
    with pytest.raises(ngram.NgramError, match=r"(2|two)\.txt was edited.*--force"):
        ngram.update(model, book / "2.txt" if also == "alone" else book)
    assert arrays_of(model) == before


def test_a_short_file_is_known_by_its_path(tmp_path):
    (tmp_path / "a.txt").write_text("teh tide")
    ngram.count(tmp_path / "a.txt", tmp_path / "m", tokenizer="whitespace")
    (tmp_path / "a.txt").write_text("the tide")
    with pytest.raises(ngram.NgramError, match="was edited"):
        ngram.update(tmp_path / "m", tmp_path / "a.txt")


def test_new_text_under_an_old_name_or_in_a_deleted_files_stead_is_added(tmp_path, book):
    (tmp_path / "sequel").mkdir()
    (tmp_path / "sequel/1.txt").write_text(chapter(3))
    (book / "2.txt").unlink()
    (book / "3.txt").write_text(chapter(4))
    for folder, chapters in ((tmp_path / "sequel", 3), (book, 4)):
        assert ngram.update(tmp_path / "m", folder).details()["tokens"] == chapters * 30 * 13


def test_strings_are_always_counted(tmp_path):
    ngram.count(output=tmp_path / "m", texts="yes", tokenizer="whitespace")
    for _ in range(3):
        model = ngram.update(tmp_path / "m", texts=["yes"])
    assert model.counts(0)[0, 2] == 4
