"""Extract the article text of a web page.

trafilatura locates the content. Its own output joins and drops paragraphs, so the text comes from `split_blocks`.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from opinor.document import Document
from opinor.errors import InputError, require_extra
from opinor.formats.documents.html_blocks import HtmlBlock, parse_html, split_blocks

with require_extra("documents", "Reading HTML"), warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # from its downloader, which is never used
    import trafilatura

_PAGE_CHROME = (
    "//nav | //aside | //footer[not(ancestor::blockquote)] | //*[@role='navigation' or @role='complementary' "
    "or @role='contentinfo' or @role='dialog']"
)
_BOILERPLATE_WORDS = frozenset(
    "ad ads advert advertisement bio breadcrumb breadcrumbs byline caption comments consent disqus footer nav navbar "
    "newsletter outbrain paywall promo recommended sidebar signup sponsored subscribe taboola teaser".split()
)
# These mark boilerplate only alone or with a generic word: "social-links" does, and "social-policy" does not.
_AMBIGUOUS_WORDS = frozenset("author comment cookie cookies credit menu meta related share sharing social tags".split())
_GENERIC_WORDS = frozenset(
    "area article articles banner bar block body box button buttons container content entry icons info item link links "
    "list main media notice post posts section site stories text tools top widget wrap wrapper".split()
)
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+")
_MARKER = re.compile(r"§§(\d+)§")
_SENTENCE_END = re.compile(r"""[.!?…]["”’')]{0,2}(?:\s|\Z)""")
_ATTRIBUTION_DASHES = ("—", "–", "―", "-- ")
_HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_MAX_LINK_FRACTION = 0.9
_MAX_MENU_ITEM_WORDS = 5


def read_document(data: bytes) -> Document:
    """Return the page's articles, without menus, advertisements and readers' comments."""
    root = parse_html(data)
    for element in root.xpath(_PAGE_CHROME):
        if element.getparent() is not None and not element.xpath(".//main | .//h1[ancestor::article]"):
            element.drop_tree()
    blocks = list(split_blocks(root))
    for index, block in enumerate(blocks):  # numbered markers identify the blocks in trafilatura's output
        element, attribute = block.first_node
        setattr(element, attribute, f"§§{index}§{_remove_control_characters(getattr(element, attribute))}")
    extracted_text = trafilatura.extract(root, include_comments=False) or ""
    extracted_indices = {int(index) for index in _MARKER.findall(extracted_text)}
    if extracted_text and not extracted_indices:  # the text is from the page's JSON-LD metadata
        return Document("", "\n\n".join(filter(str.strip, extracted_text.split("\n"))))
    text = "\n\n".join(_format_paragraphs(_select_content(root, blocks, extracted_indices)))
    if not text:
        raise InputError("The page has no article text. If a script renders it, save the page from a browser.")
    return Document("", text)


def _remove_control_characters(text: str) -> str:
    """lxml parses these characters but rejects them in an assignment."""
    return re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)


def _select_content(root: Any, blocks: Sequence[HtmlBlock], extracted_indices: set[int]) -> list[HtmlBlock]:
    """Return the blocks that trafilatura extracted, and the text that it dropped from the same or another article."""
    containers = _map_to_nearest(root, ("article", "main"))
    blockquotes = _map_to_nearest(root, ("blockquote",))
    content_elements = _find_content_elements(root, blocks, extracted_indices, containers)
    selected_blocks = []
    for index, block in enumerate(blocks):
        element = block.element
        is_heading = element.tag in _HEADING_TAGS
        if index in extracted_indices:
            is_menu_item = _is_link(block) and len(block.text.split()) <= _MAX_MENU_ITEM_WORDS
            is_selected = is_heading or not is_menu_item or _SENTENCE_END.search(block.text) is not None
        else:
            is_paragraph = (
                containers[element] is not None and (is_heading or element.tag == "p") and not _is_link(block)
            )
            is_text = _is_prose(block) or is_paragraph or blockquotes[element] is not None
            is_selected = is_text and element in content_elements
        if is_selected:
            selected_blocks.append(block)
    return selected_blocks


def _find_content_elements(
    root: Any, blocks: Sequence[HtmlBlock], extracted_indices: set[int], containers: dict[Any, Any]
) -> set[Any]:
    """Return the elements in an article, or beside an extracted block, that are not within boilerplate."""
    extracted_roots, teasers = set(), set()
    prose_counts = Counter[Any]()
    for index, block in enumerate(blocks):
        container = containers[block.element]
        if index in extracted_indices and not _is_link(block):
            extracted_roots.add(block.element.getparent() if container is None else container)
        if block.element.tag in _HEADING_TAGS and _is_link(block):
            teasers.add(container)
        prose_counts[container] += _is_prose(block)
    wrappers = set()  # a class such as "has-sidebar" on an ancestor of the content does not mark boilerplate
    for element in extracted_roots:
        while element is not None and element not in wrappers:
            wrappers.add(element)
            element = element.getparent()
    content_elements, boilerplate_elements = set(), set()
    for element in root.iter():
        parent = element.getparent()
        # An <article> with a linked heading and a single paragraph is a teaser for another page.
        is_teaser = element.tag == "article" and element in teasers and prose_counts[element] < 2
        if element not in wrappers and (parent in boilerplate_elements or is_teaser or _has_boilerplate_name(element)):
            boilerplate_elements.add(element)
        elif element in extracted_roots or parent in content_elements or prose_counts[element]:
            content_elements.add(element)
    return content_elements


def _is_link(block: HtmlBlock) -> bool:
    return block.link_fraction > _MAX_LINK_FRACTION


def _is_prose(block: HtmlBlock) -> bool:
    return block.link_fraction < 0.5 and _SENTENCE_END.search(block.text) is not None


def _map_to_nearest(root: Any, tags: tuple[str, ...]) -> dict[Any, Any]:
    """Map each element to its nearest ancestor-or-self with one of `tags`, or to None."""
    nearest: dict[Any, Any] = {None: None}
    for element in root.iter():
        nearest[element] = element if element.tag in tags else nearest[element.getparent()]
    return nearest


def _has_boilerplate_name(element: Any) -> bool:
    for name in f"{element.get('class', '')} {element.get('id', '')}".split():
        words = {word.lower() for word in _CLASS_WORD.findall(name)}
        if words & _BOILERPLATE_WORDS or (words & _AMBIGUOUS_WORDS and words <= _AMBIGUOUS_WORDS | _GENERIC_WORDS):
            return True
    return bool(element.tag == "figcaption")


def _format_paragraphs(blocks: Sequence[HtmlBlock]) -> Iterator[str]:
    blockquotes = _map_to_nearest(blocks[0].element.getroottree().getroot(), ("blockquote",)) if blocks else {}
    for blockquote, group in groupby(blocks, key=lambda block: blockquotes[block.element]):
        if blockquote is None:
            yield from (block.text for block in group)
        else:
            yield _format_quotation(list(group))


def _format_quotation(blocks: Sequence[HtmlBlock]) -> str:
    """Return a <blockquote> in quotation marks, followed by its attribution, as in: “We agree.” — Mara Voss."""
    paragraphs = [paragraph for block in blocks for paragraph in block.text.split("\n\n")]
    last_element = blocks[-1].element
    is_citation = last_element.tag == "footer" or blocks[-1].first_node[0].tag == "cite"
    attribution = ""
    if len(paragraphs) > 1 and (is_citation or paragraphs[-1].startswith(_ATTRIBUTION_DASHES)):
        attribution = " — " + paragraphs.pop().lstrip("—–―- ")
    if paragraphs[0].startswith(('"', "“", "‘")):
        return "\n\n".join(paragraphs) + attribution
    # By convention, every paragraph of a quotation opens a quotation mark and only the last closes it.
    return "“" + "\n\n“".join(paragraphs) + "”" + attribution
