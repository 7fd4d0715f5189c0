"""Parse HTML and split it into blocks of text, as a browser lays them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from opinor.errors import InputError, require_extra
from opinor.formats.encoding import decode_text

with require_extra("documents", "Reading HTML"):
    import lxml.etree
    import lxml.html

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol p pre section summary table td th tr ul".split()
)
_NON_TEXT_TAGS = frozenset("button del iframe noscript rp rt script select style svg template textarea title".split())
_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_LEGACY_CHARSET = re.compile(
    rb"""(?i)<(?:meta|\?xml)\s[^>]{0,200}?(?:charset|encoding)\s*+=[\s"']*+"""
    rb"(?!utf|unicode|(?:us-)?ascii|(?:iso.?8859.?|latin.?)1\b|(?:windows|cp).?1252)\w"
)
_CHARSET_SCAN_BYTES = 16_384
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_BREAK = re.compile(r" ?\n ?")
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True, slots=True)
class HtmlBlock:
    text: str
    element: Any  # the innermost block-level element around the text
    link_fraction: float
    first_node: tuple[Any, str]  # the element and the attribute, "text" or "tail", where the text starts


def parse_html(data: bytes) -> Any:
    """Return the root element. lxml decodes a page that declares a charset other than UTF-8 or Windows-1252."""
    # Without a declaration, lxml assumes Latin-1 and trafilatura often guesses Windows-1250, which turns £ into Ł.
    is_declared = _LEGACY_CHARSET.search(data, 0, _CHARSET_SCAN_BYTES) is not None
    markup = data if is_declared else decode_text(data).encode("utf-8", "replace")
    parser = lxml.html.HTMLParser(
        encoding=None if is_declared else "utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = lxml.etree.fromstring(markup, parser)
    for error in parser.error_log.filter_from_fatals():  # libxml2 drops the rest of the page
        raise InputError(f"The HTML parser stopped at line {error.line}: {error.message.strip()}. Save the page again.")
    return lxml.html.Element("html") if root is None else root


def read_full_text(data: bytes) -> str:
    """Return all visible text, with a blank line between blocks."""
    return "\n\n".join(block.text for block in split_blocks(parse_html(data)))


def split_blocks(root: Any) -> Iterator[HtmlBlock]:
    """Yield the visible blocks. A newline in the source becomes a space, except in <pre>; <br> becomes a newline."""
    builder = _BlockBuilder()
    open_blocks = [root]
    walker = lxml.etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        is_visible = _is_visible(element)
        if is_visible and element.tag in _BLOCK_TAGS:
            yield from builder.finish_block(open_blocks[-1])
            if event == "start":
                open_blocks.append(element)
            else:
                open_blocks.pop()
        if is_visible:
            builder.track_element(element, is_start=event == "start")
        if event == "end":
            builder.append_text(element, "tail")
        elif is_visible:
            builder.append_text(element, "text")
        else:
            walker.skip_subtree()
    yield from builder.finish_block(root)


def _is_visible(element: Any) -> bool:
    if element.tag in ("html", "body"):  # a script often hides the page until it has loaded
        return True
    is_hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN_STYLE.search(element.get("style", ""))
    return element.tag not in _NON_TEXT_TAGS and not is_hidden


class _BlockBuilder:
    """Accumulates the text nodes of the current block."""

    def __init__(self) -> None:
        self._fragments: list[str] = []
        self._first_node: tuple[Any, str] | None = None
        self._link_char_count = self._link_depth = self._preformatted_depth = 0

    def track_element(self, element: Any, *, is_start: bool) -> None:
        if element.tag == "br" and is_start:
            self._fragments.append("\n")
        elif element.tag == "pre":
            self._preformatted_depth += 1 if is_start else -1
        elif element.tag == "a" and element.get("href") is not None:
            self._link_depth += 1 if is_start else -1
        elif element.tag == "q":
            self._fragments.append("“" if is_start else "”")

    def append_text(self, element: Any, attribute: str) -> None:
        if text := getattr(element, attribute):
            self._fragments.append(text if self._preformatted_depth else _WHITESPACE.sub(" ", text))
            if self._first_node is None and not text.isspace():
                self._first_node = element, attribute
            if self._link_depth:
                self._link_char_count += len(self._fragments[-1].strip())

    def finish_block(self, element: Any) -> Iterator[HtmlBlock]:
        if self._first_node:
            text = _LINE_BREAK.sub("\n", re.sub(r"[ \xa0]+", " ", "".join(self._fragments))).strip()
            text = _BLANK_LINES.sub("\n\n", text)
            yield HtmlBlock(text, element, self._link_char_count / len(text), self._first_node)
        self._fragments, self._first_node, self._link_char_count = [], None, 0
