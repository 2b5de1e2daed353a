"""Small documents of each format, built in memory."""

import io
import zipfile
from functools import cache
from html import escape

import docx
from docx.opc.oxml import serialize_part_xml
from docx.oxml import parse_xml

from ngram.text.formats import read_document
from ngram.text.sources import Source

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
TRACKED = 'w:id="901" w:author="Editor"'


def read(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_document(Source(name, data=data), **options)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*parts):
    return "<w:p>" + "".join(p if p.startswith("<w:") else run(p) for p in parts) + "</w:p>"


def _members_of(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return unzipped(buffer.getvalue())


@cache
def _template():
    """The members of python-docx's empty document, which is slow to load."""
    return _members_of(docx.Document())


def word_file(*blocks, footnote=None, comment=None, styles=""):
    members = dict(_template())
    root = parse_xml(members["word/document.xml"])
    for block in list(parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>")):
        root.body.sectPr.addprevious(block)
    members["word/document.xml"] = serialize_part_xml(root)
    if styles:
        root = parse_xml(members["word/styles.xml"])
        root.extend(parse_xml(f"<w:styles {NAMESPACES}>{styles}</w:styles>"))
        members["word/styles.xml"] = serialize_part_xml(root)
    if comment:
        document = docx.Document(io.BytesIO(zipped(members, zipfile.ZIP_STORED)))
        document.add_comment(document.paragraphs[0].runs, comment, author="Editor")
        members = _members_of(document)
    if footnote:
        members["word/footnotes.xml"] = (
            f'<w:footnotes {NAMESPACES}><w:footnote w:type="separator" w:id="0"><w:p/></w:footnote>'
            '<w:footnote w:type="continuationSeparator" w:id="1"><w:p/></w:footnote>'
            f'<w:footnote w:id="2">{paragraph(" " + footnote)}</w:footnote></w:footnotes>'
        )
        for name, end, entry in [
            (
                "word/_rels/document.xml.rels",
                b"</Relationships>",
                b'<Relationship Id="rId99" Target="footnotes.xml" Type="http://schemas.'
                b'openxmlformats.org/officeDocument/2006/relationships/footnotes"/>',
            ),
            (
                "[Content_Types].xml",
                b"</Types>",
                b'<Override PartName="/word/footnotes.xml" ContentType="application/vnd.'
                b'openxmlformats-officedocument.wordprocessingml.footnotes+xml"/>',
            ),
        ]:
            members[name] = members[name].replace(end, entry + end)
    return zipped(members)


def busy_word_file():
    """Split runs, tracked changes, a table, a text box, a footnote and an editor's comment."""
    box = f"<w:pict><v:shape><v:textbox><w:txbxContent>{paragraph('In teh box.')}</w:txbxContent>"
    box += "</v:textbox></v:shape></w:pict>"
    return word_file(
        paragraph("She opened t", run("e", "<w:b/>"), run("h door & left.", "<w:i/>")),
        paragraph(
            "He ",
            f"<w:del {TRACKED}><w:r><w:delText>wnet </w:delText></w:r></w:del>",
            f"<w:ins {TRACKED}>{run('took teh ')}</w:ins>",
            run("secret ", "<w:vanish/>"),
            "road",
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
            f"<w:r>{box}</w:r>",
            " home.",
        ),
        "<w:tbl><w:tblPr/><w:tblGrid><w:gridCol/><w:gridCol/></w:tblGrid><w:tr>"
        f"<w:tc>{paragraph('One teh cell.')}</w:tc><w:tc>{paragraph('Two.')}</w:tc></w:tr></w:tbl>",
        paragraph("Last 😀 of teh lot, and teh end."),
        footnote="See teh map.",
        comment="Lovely opening",
    )


def epub_file(*pages, extra=None):
    # The files' names sort against the spine's order, and need escaping in a link.
    names = [f"page {len(pages) - i}.xhtml" for i in range(len(pages))]
    items = "".join(
        f'<item id="p{i}" href="{n.replace(" ", "%20")}"/>' for i, n in enumerate(names)
    )
    spine = "".join(f'<itemref idref="p{i}"/>' for i in range(len(pages)))
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/c.opf"/></container>',
            "b/c.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{
                f"b/{name}": f"<html><head><title/></head><body>{page}</body></html>"
                for name, page in zip(names, pages, strict=True)
            },
            **(extra or {}),
        }
    )


def odt_file(body, styles="", named_styles=""):
    names = {"fo": "xsl-fo-compatible", "draw": "drawing"}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{names.get(prefix, prefix)}:1.0"'
        for prefix in ("office", "text", "style", "fo", "draw", "table")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text>"
            "</office:body></office:document-content>",
            "styles.xml": f"<office:document-styles {spaces}><office:styles>{named_styles}"
            "</office:styles></office:document-styles>",
        }
    )


def rtf_file(*paragraphs):
    def spelled(text):
        units = memoryview(text.encode("utf-16-le")).cast("h")
        return "".join(
            chr(u) if 31 < u < 127 and chr(u) not in "\\{}" else f"\\u{u}?" for u in units
        )

    return ("{\\rtf1\\ansi " + "".join(spelled(p) + "\\par\n" for p in paragraphs) + "}").encode()


def in_every_format(paragraphs):
    page = "".join(f"<p>{escape(p)}</p>\n" for p in paragraphs)
    return {
        "book.txt": "\n\n".join(paragraphs).encode(),
        "book.md": ("---\ntitle: Bok\n---\n" + "\n\n".join(paragraphs)).encode(),
        "book.html": f"<!doctype html><title>Bok</title>{page}".encode(),
        "book.docx": word_file(*(paragraph(run(p[:5]), run(p[5:], "<w:i/>")) for p in paragraphs)),
        "book.epub": epub_file(page),
        "book.odt": odt_file("".join(f"<text:p>{escape(p)}</text:p>" for p in paragraphs)),
        "book.rtf": rtf_file(*paragraphs),
    }
