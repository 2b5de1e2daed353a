import bz2
import gzip
import lzma
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram.errors import NgramError
from ngram.text import gutenberg, passages
from ngram.text.characters import text_of
from ngram.text.decoding import BOM, decode, decode_blocks
from ngram.text.document import plain_document
from ngram.text.paragraphs import find_layout
from ngram.text.passages import Reader, ReadOptions, read_lines
from ngram.text.sources import Source, find_sources
from prose import story

CLEAN = story(40)
LINES = CLEAN.splitlines()
HEADER = "The Project Gutenberg eBook of Tides\n\nTitle: Tides\n\n*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***\n\nProduced by A Volunteer\n\n"  # noqa: E501
FOOTER = "\n\nEnd of Project Gutenberg's Tides\n\n*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***\n\nA licence.\n\nSee Project Gutenberg\nfor more.\n\n"  # noqa: E501


def wrapped(width=70, between="\n\n", **options):
    return between.join(textwrap.fill(line, width, **options) for line in LINES)


def paragraphs_of(source, **reading):
    text = "".join(text_of(passage.points) for passage in Reader(source, ReadOptions(**reading)))
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


LAYOUTS = {
    "lines": CLEAN,
    "blank lines": "\n\n\n".join(LINES),
    "wrapped": wrapped(),
    "narrow": wrapped(40),
    "trailing spaces": wrapped().replace("\n", " \n"),
    "wide": wrapped(120),
    "double-spaced": wrapped().replace("\n", "\n\n"),
    "indented": wrapped(between="\n", initial_indent="    "),
    "gutenberg": HEADER + wrapped() + FOOTER,
}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_line_end_gives_the_same_paragraphs(layout, end):
    text = LAYOUTS[layout].replace("\n", end)
    assert paragraphs_of(Source.of_text(text)) == LINES
    assert plain_document("draft", text).text.split("\n") == LINES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    data = (BOM * (encoding == "utf-16-be") + CLEAN).encode(encoding)
    decoded = decode(data, "draft")
    assert decoded.text == CLEAN
    assert (BOM * decoded.bom + decoded.text).encode(decoded.encoding) == data
    for size in (1001, 4096):
        blocks = [data[i : i + size] for i in range(0, len(data), size)]
        assert "".join(decode_blocks(blocks, "draft")) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_late_in_a_long_file_settles_its_encoding(encoding):
    text = "plain words\n" * 3000 + "café"
    data = text.encode(encoding)
    assert "".join(decode_blocks([data[:9000], data[9000:-1], data[-1:]], "draft")) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x7fELF\0\0\1", "binary file"),
        (bytes(range(1, 256)), "binary file"),
        ("no mark".encode("utf-16-le"), "no byte order mark"),
        ("Le café est prêt. Un café".encode()[:-1], "damaged|not utf-8 throughout"),
        ("привет, мир, как дела".encode("cp1251"), "--encoding"),
        ("“damaged”".encode() + b"\xe9", "binary file|damaged"),
    ],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(NgramError, match=cause):
        paragraphs_of(Source("draft", data=data))


def test_options_override_the_guesses():
    source = Source("draft", data="привет\nмир".encode("koi8-r"))
    assert paragraphs_of(source, encoding="koi8-r", paragraphs="wrapped") == ["привет мир"]
    with pytest.raises(NgramError, match="not a known encoding"):
        paragraphs_of(source, encoding="rot13")


@pytest.mark.parametrize(
    "text",
    [
        "emma\nolivia\nava\n\nmia\nnoah\n",
        CLEAN.replace(". ", ".\n").replace(".\n“", ".\n\n“"),
        "\n".join(CLEAN.lower().replace("“", "").replace(",”", "").split(".")),
        "turn on the kitchen lights\nwhat is the weather today?\nplay some jazz in the bedroom\n"
        "set a timer for ten minutes\ncall my mother on speaker\n",
        "turn on the kitchen lights now\nis it going to rain today?\n"
        + "set a timer for ten minutes\n" * 9
        + "\n"
        + "call my mother on speaker\n" * 9,
    ],
    ids=["names", "sentences", "bare sentences", "one question", "documents"],
)
def test_one_item_a_line_is_not_unwrapped(text):
    assert not find_layout(text).wrapped


def test_one_short_wrapped_paragraph_is_unwrapped():
    text = "She walked down to the harbour and\nwatched the boats come in."
    assert plain_document("draft", text).text == text.replace("\n", " ")


@pytest.mark.parametrize("text", [CLEAN, wrapped(), " ".join(LINES)])
def test_passages_may_be_cut_anywhere(text, monkeypatch):
    whole = paragraphs_of(Source.of_text(text))
    monkeypatch.setattr(passages, "PASSAGE", 150)
    assert paragraphs_of(Source.of_text(text)) == whole


def test_books_end_to_end_lose_only_their_boilerplate(monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE", 3000)
    for module in (passages, gutenberg):
        monkeypatch.setattr(module, "REACH", 500)
    book = HEADER + wrapped() + FOOTER
    assert paragraphs_of(Source.of_text(f"Mine.\n\n{book * 2}Mine too.\n\n{book}{wrapped()}")) == [
        "Mine.",
        *LINES * 2,
        "Mine too.",
        *LINES * 2,
    ]


def test_a_mere_mention_of_gutenberg_is_text():
    text = "She read it on Project Gutenberg.\n* * *\nEnd of Project Gutenberg, she thought.\n"
    assert paragraphs_of(Source.of_text(text)) == text.splitlines()


@given(
    st.text("ab. \t\r\n-\u2028\ufeff", max_size=60), st.sampled_from(["auto", "wrapped", "lines"])
)
def test_documents_keep_every_letter_and_its_offset(source, layout):
    document = plain_document("draft", source, layout)
    kept = [(c, at) for c, at in zip(document.text, document.offsets, strict=True) if c in "ab.-"]
    assert kept == [(c, at) for at, c in enumerate(source) if c in "ab.-"]


@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2)])
def test_compressed_files(tmp_path, suffix, codec):
    path = tmp_path / f"book.txt{suffix}"
    path.write_bytes(codec.compress(CLEAN.encode()))
    assert paragraphs_of(*find_sources([path])) == LINES
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(NgramError, match="cannot be decompressed"):
        paragraphs_of(*find_sources([path]))


def test_a_walk_takes_each_real_file_once_in_natural_order(tmp_path):
    skipped = [".hidden", ".git/x", "~$draft.docx", "m.zarr/zarr.json", "m.zarr/c", "m.arpa.gz"]
    for name in ["part 10.txt", "Part 2.txt", "more/wiki_00", "cover.jpg", *skipped]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "zlink.txt").symlink_to("Part 2.txt")
    (tmp_path / "more/loop").symlink_to(tmp_path)
    found = find_sources([tmp_path, tmp_path / "part 10.txt"])
    assert [source.path.name for source in found] == ["wiki_00", "Part 2.txt", "part 10.txt"]


def test_lines_are_kept_as_they_are(monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE", 2)
    batches = read_lines(Source.of_text("a\r\r\n\r\nb c\rd"), ReadOptions())
    assert [line for batch in batches for line in batch] == ["a", "", "b c", "d"]
