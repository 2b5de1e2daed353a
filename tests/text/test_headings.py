import pytest

from text.formats.samples import epub_file, odt_file, paragraph, read, rtf_file, word_file

STYLES = (
    '<w:style w:type="paragraph" w:styleId="Mine"><w:name w:val="Mine"/>'
    '<w:basedOn w:val="Heading2"/></w:style>'
)
BROKEN = "<w:r><w:t>The</w:t><w:br/><w:t>Storm</w:t></w:r>"
FILES = {
    "a.md": "# The *Storm*\n\nIt rained.\n\nLater\n-----\n\nIt stopped.\n---\n",
    "a.html": "<h1>The<br>Storm</h1><p>It rained.<h2>Later</h2><p>It stopped.<h2></h2>",
    "a.epub": epub_file("<h1>The Storm</h1><p>It rained.</p>", "<h2>Later</h2><p>It stopped.</p>"),
    "a.odt": odt_file(
        '<text:h>The Storm</text:h><text:p>It rained.</text:p><text:h text:outline-level="2">Later'
        "</text:h><text:p>It stopped.</text:p>"
    ),
    "a.docx": word_file(
        paragraph('<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>', BROKEN),
        paragraph("It rained."),
        paragraph('<w:pPr><w:pStyle w:val="Mine"/></w:pPr>', "Later"),
        paragraph("It stopped."),
        styles=STYLES,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_marked_headings(name):
    document = read(name, FILES[name])
    assert [heading[:2] for heading in document.headings] == [("The Storm", 1), ("Later", 2)]
    for title, _, start, end in document.headings:
        assert document.text[start:end].split() == title.split()


def test_typed_headings_stand_in_where_none_are_marked():
    lines = ["PART ONE", "Chapter 1: Rain", "Part two of it was dull.", "CHAPTER XII.", "Epilogue"]
    lines += ["Chapter twelve had been better.", "Book one for me, he said."]
    for name, data in [("a.txt", "\n\n".join(lines)), ("a.rtf", rtf_file(*lines))]:
        assert [heading[:2] for heading in read(name, data).headings] == [
            ("PART ONE", 1),
            ("Chapter 1: Rain", 2),
            ("CHAPTER XII.", 2),
            ("Epilogue", 2),
        ]


def test_notes_are_not_part_of_the_last_chapter():
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    document = read("a.docx", word_file(paragraph("Chapter 1", note), footnote="A note."))
    assert document.headings == [("Chapter 1", 1, 0, 9), ("Notes and text boxes", 1, 10, 10)]
