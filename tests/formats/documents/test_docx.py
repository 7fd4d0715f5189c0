import io

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from helpers.input_files import convert_document
from helpers.news_exports import build_docx

NAMESPACES = nsdecls("w", "r")


def convert_docx(directory, document):
    buffer = io.BytesIO()
    document.save(buffer)
    return convert_document(directory / "a.docx", buffer.getvalue())


def test_tables_insertions_and_footnotes_are_read_but_deletions_are_not(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("First\nline. She ")._p
    paragraph.append(parse_xml(f"<w:del {NAMESPACES}><w:r><w:delText>loved</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {NAMESPACES}><w:r><w:t>hated it.</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    note = "<w:footnote><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote>"
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert convert_docx(tmp_path, document).text == "First\nline. She hated it.\n\nIn a cell.\n\nA note."


def test_text_hidden_by_an_inherited_style_is_omitted(tmp_path):
    document = docx.Document()
    base_style = document.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER)
    base_style.font.hidden = True
    document.styles.add_style("Remark", WD_STYLE_TYPE.CHARACTER).base_style = base_style
    paragraph = document.add_paragraph("She ")
    paragraph.add_run("never ", "Remark")
    paragraph.add_run("praised it.", "Remark").font.hidden = False
    assert convert_docx(tmp_path, document).text == "She praised it."


def test_page_break_separates_words(tmp_path):
    document = docx.Document()
    run = document.add_paragraph().add_run("The leaders")
    run.add_break(docx.enum.text.WD_BREAK.PAGE)
    run.add_text("condemned it.")
    assert convert_docx(tmp_path, document).text == "The leaders condemned it."


@pytest.mark.parametrize(
    ("content_type", "content", "expected"),
    [
        ("text/plain", b"She praised it.", "Before.\n\nShe praised it."),
        ("application/rtf", rb"{\rtf1 She praised it.}", "Before.\n\nShe praised it."),
        ("application/zip", build_docx("She praised it."), "Before.\n\nShe praised it."),
        ("message/rfc822", b"Content-Type: text/html\n\n<p>She praised it.</p>", "Before.\n\nShe praised it."),
        ("application/octet-stream", b"\1\2", "Open the document in Word"),
    ],
    ids=["text", "rtf", "docx", "mht", "unknown"],
)
def test_embedded_content_is_read_or_reported(tmp_path, content_type, content, expected):
    document = docx.Document()
    part = Part(PackURI("/word/chunk.dat"), content_type, content, document.part.package)
    relationship_id = document.part.relate_to(part, RELATIONSHIP_TYPE.A_F_CHUNK)
    document.add_paragraph("Before.")._p.addnext(parse_xml(f'<w:altChunk {NAMESPACES} r:id="{relationship_id}"/>'))
    result = convert_docx(tmp_path, document)
    assert expected in (result.error or result.text)


def test_file_that_is_not_a_zip_archive_fails(tmp_path):
    assert convert_document(tmp_path / "old.docx", b"not a zip file").error.startswith("old.docx cannot be read")
