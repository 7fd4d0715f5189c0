"""Extract the text of a PDF file."""

import re
from contextlib import closing
from ctypes import byref
from typing import Any

from opinor.document import Document
from opinor.errors import InputError, require_extra
from opinor.formats.documents import PAGES_WITHOUT_TEXT_COLUMN
from opinor.formats.documents.pdf_layout import PageLayout, Word, build_page_texts

with require_extra("documents", "Reading PDF files"):
    import pypdfium2
    import pypdfium2.raw as pdfium

_LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's replacement for a hyphen and the line break after it
_TOKEN = re.compile(rf"[^\s{_LINE_END_HYPHENS}]*+[{_LINE_END_HYPHENS}]|[^\s{_LINE_END_HYPHENS}]+|\n")
_MIN_SCAN_AREA_FRACTION = 0.5
_MAX_STAMP_WORDS = 3


def read_document(data: bytes) -> Document:
    """Return the body text. `meta` lists the scanned pages, and the document fails if they are half or more."""
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        layouts, scanned_page_numbers = [], []
        for page_number, page in enumerate(pdf, 1):
            with closing(page):
                layouts.append(_read_layout(page))
                if _is_scanned(page, layouts[-1]):
                    scanned_page_numbers.append(page_number)
    if scanned_page_numbers and 2 * len(scanned_page_numbers) >= len(layouts):
        raise InputError(
            f"{len(scanned_page_numbers)} of its {len(layouts)} pages are scanned images without text. "
            "Run OCR on it first, for example with OCRmyPDF."
        )
    text = "\n".join(filter(None, build_page_texts(layouts)))
    if not text.strip():
        raise InputError("The PDF has no text. If it is a scan, run OCR on it first, for example with OCRmyPDF.")
    meta = {PAGES_WITHOUT_TEXT_COLUMN: ", ".join(map(str, scanned_page_numbers))} if scanned_page_numbers else {}
    return Document("", text, meta=meta)


def read_full_text(data: bytes) -> str:
    return read_document(data).text


def read_last_page_text(data: bytes) -> str:
    with closing(pypdfium2.PdfDocument(data)) as pdf, closing(pdf[len(pdf) - 1]) as page:
        return str(page.get_textpage().get_text_bounded())


def _read_layout(page: Any) -> PageLayout:
    """Return the page's lines in content order, without the words that lie outside the page."""
    left, bottom, right, top = page.get_bbox()
    lines: list[list[Word]] = [[]]
    with closing(page.get_textpage()) as text_page:
        handle = text_page.raw
        code_points = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
        text = "".join(chr(code_point) if 0 < code_point <= 0x10FFFF else "\ufffd" for code_point in code_points)
        first_box, last_box = pdfium.FS_RECTF(), pdfium.FS_RECTF()
        for token in _TOKEN.finditer(text):
            word_text = token[0]
            if word_text != "\n":
                pdfium.FPDFText_GetLooseCharBox(handle, token.start(), byref(first_box))
                pdfium.FPDFText_GetLooseCharBox(handle, token.end() - 1, byref(last_box))
                word = Word(_clean_word(word_text), first_box.left, last_box.right, first_box.bottom, first_box.top)
                if word.right >= left and word.left <= right and word.top >= bottom and word.bottom <= top:
                    lines[-1].append(word)
            if word_text[-1] in "\n" + _LINE_END_HYPHENS:
                lines.append([])
    return PageLayout([line for line in lines if line], bottom, top)


def _clean_word(text: str) -> str:
    if text[-1] in _LINE_END_HYPHENS:
        text = text[:-1] + "-"
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_scanned(page: Any, layout: PageLayout) -> bool:
    """Return whether the page is an image with no text, or with only a stamp such as a page number."""
    body_word_count = sum(len(line) for line in layout.lines if not layout.is_in_margin(line[0]))
    if body_word_count > _MAX_STAMP_WORDS:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])]
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    width, height = page.get_size()
    return bool(boxes) and (not layout.lines or image_area >= _MIN_SCAN_AREA_FRACTION * width * height)
