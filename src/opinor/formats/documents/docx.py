"""Extract the text of a Word document, as it reads with tracked changes accepted and hidden text off."""

import email
import email.policy
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from opinor.document import Document
from opinor.errors import InputError, require_extra
from opinor.formats.documents import MAX_FILE_BYTES
from opinor.formats.encoding import decode_text
from opinor.formats.input_file import check_unpacked_size

with require_extra("documents", "Reading Word files"):
    import docx
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

_NOTE_RELATIONSHIPS = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
_REMOVED_TAGS = (qn("w:del"), qn("w:moveFrom"))
# Word stores each text box a second time, for older programs.
_FALLBACK_TAG = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_PARAGRAPH, _RUN, _BREAK, _EMBEDDED_CONTENT, _VALUE = map(qn, ("w:p", "w:r", "w:br", "w:altChunk", "w:val"))
_TEXT_TAGS = frozenset(map(qn, ("w:t", "w:tab", "w:ptab", "w:cr", "w:noBreakHyphen")))
_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": b"http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": (
        b"http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    ),
}
_MAX_EMBEDDING_DEPTH = 3


def read_document(data: bytes) -> Document:
    text = read_full_text(data)
    if not text:
        raise InputError("The document has no text. If it contains images of pages, run OCR on them first.")
    return Document("", text)


def read_full_text(data: bytes, embedding_depth: int = 0) -> str:
    """Return the body with its tables, text boxes and embedded content, then the footnotes and endnotes."""
    document = docx.Document(BytesIO(_prepare_package(data)))
    hidden_styles = _find_hidden_styles(document.styles.element)
    relationships = document.part.rels.values()
    notes = [parse_xml(link.target_part.blob) for link in relationships if link.reltype in _NOTE_RELATIONSHIPS]
    paragraphs = []
    for root in [document.element.body, *notes]:
        for item in _read_paragraphs(root, hidden_styles):
            if isinstance(item, str):
                paragraphs.append(item)
            else:
                paragraphs.append(
                    _read_embedded_part(document.part.related_parts[item.get(qn("r:id"))], embedding_depth)
                )
    return "\n\n".join(filter(str.strip, paragraphs))


def _prepare_package(data: bytes) -> bytes:
    """Check the unpacked size, and convert Strict Open XML to the Transitional namespaces that python-docx reads."""
    with ZipFile(BytesIO(data)) as package:
        check_unpacked_size(package)
        if sum(member.file_size for member in package.infolist() if member.filename.endswith(".xml")) > MAX_FILE_BYTES:
            raise InputError(f"The unpacked XML exceeds the limit of {MAX_FILE_BYTES:,} bytes. Split the document.")
        if b"purl.oclc.org/ooxml" not in package.read("_rels/.rels"):
            return data
        buffer = BytesIO()
        with ZipFile(buffer, "w") as converted_package:
            for name in package.namelist():
                content = package.read(name)
                if name.endswith((".xml", ".rels")):
                    for strict_namespace, transitional_namespace in _STRICT_NAMESPACES.items():
                        content = content.replace(strict_namespace, transitional_namespace)
                converted_package.writestr(name, content)
    return buffer.getvalue()


def _read_hidden_property(run_properties: Any) -> bool | None:
    """Return the value of <w:vanish>, or None if it is inherited."""
    vanish = None if run_properties is None else run_properties.find(qn("w:vanish"))
    return None if vanish is None else vanish.get(_VALUE) not in ("0", "false", "off")


def _find_hidden_styles(styles_element: Any) -> set[str]:
    styles = {style.styleId: style for style in styles_element.style_lst}
    hidden_styles = set()
    for style_id, style in styles.items():
        visited_ids = {style_id}
        while (is_hidden := _read_hidden_property(style.rPr)) is None:
            if (parent_id := style.basedOn_val) not in styles or parent_id in visited_ids:
                break
            visited_ids.add(parent_id)
            style = styles[parent_id]
        if is_hidden:
            hidden_styles.add(style_id)
    return hidden_styles


def _is_hidden(run: Any, paragraph: Any, hidden_styles: set[str]) -> bool:
    is_hidden = _read_hidden_property(run.rPr)
    if is_hidden is not None:
        return is_hidden
    # A toggle property that both the character style and the paragraph style set is off.
    return bool(hidden_styles) and (run.style in hidden_styles) != (paragraph.style in hidden_styles)


def _has_removed_mark(paragraph: Any) -> bool:
    """Return whether the paragraph mark is deleted or hidden, which joins the paragraph to the next."""
    mark_properties = paragraph.find(f"{qn('w:pPr')}/{qn('w:rPr')}")
    if mark_properties is None:
        return False
    return any(child.tag in _REMOVED_TAGS for child in mark_properties) or bool(_read_hidden_property(mark_properties))


def _read_paragraphs(root: Any, hidden_styles: set[str]) -> Iterator[Any]:
    """Yield each paragraph's text, and each <w:altChunk> element. `document.paragraphs` omits tables and insertions."""
    fragments_by_element: dict[Any, list[str]] = {}
    for element in root.iter(_PARAGRAPH, _RUN, _EMBEDDED_CONTENT):
        if next(element.iterancestors(_FALLBACK_TAG, *_REMOVED_TAGS), None) is not None:
            continue
        if element.tag != _RUN:
            fragments_by_element[element] = []
            continue
        paragraph = next(element.iterancestors(_PARAGRAPH), None)
        if paragraph is not None and not _is_hidden(element, paragraph, hidden_styles):
            # python-docx returns '' for a page or column break, which would join two words.
            texts = (str(child) or " " if child.tag == _BREAK else str(child) for child in _get_text_nodes(element))
            fragments_by_element[paragraph] += texts
    pending_fragments: list[str] = []
    for element, fragments in fragments_by_element.items():
        if element.tag == _EMBEDDED_CONTENT:
            yield element
            continue
        pending_fragments += fragments
        next_element = element.getnext()
        if next_element is None or next_element.tag == qn("w:tbl") or not _has_removed_mark(element):
            yield "".join(pending_fragments)
            pending_fragments = []
    yield "".join(pending_fragments)


def _get_text_nodes(run: Any) -> list[Any]:
    return [child for child in run if child.tag == _BREAK or child.tag in _TEXT_TAGS]


def _read_embedded_part(part: Any, embedding_depth: int) -> str:
    """Return the text of a file that Word merges into the body when it opens the document."""
    from opinor.formats.documents import html_blocks, rtf

    content, content_type = part.blob, part.content_type
    if content.startswith(b"PK") and embedding_depth < _MAX_EMBEDDING_DEPTH:
        return read_full_text(content, embedding_depth + 1)
    if content.startswith(b"{\\rtf"):
        return rtf.read_full_text(content)
    if content_type in ("message/rfc822", "multipart/related"):
        body = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
        if body is not None and isinstance(payload := body.get_payload(decode=True), bytes):
            return html_blocks.read_full_text(payload)
    if "html" in content_type:
        return html_blocks.read_full_text(content)
    if content_type == "text/plain":
        return decode_text(content)
    raise InputError(f"The embedded part {part.partname} cannot be read. Open the document in Word and save it again.")
