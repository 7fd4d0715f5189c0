"""Extract the text of an RTF file."""

import re

from opinor.errors import require_extra
from opinor.formats.encoding import decode_text

with require_extra("documents", "Reading RTF"):
    from striprtf.striprtf import rtf_to_text


def read_full_text(data: bytes) -> str:
    """Return the text with a blank line between paragraphs, and between the cells of a table."""
    markup = re.sub(r"(?<!\\)\\cell\b", r"\\par", decode_text(data))  # striprtf would write "|" after each cell
    lines = rtf_to_text(markup, errors="replace").splitlines()
    text = "\n\n".join(filter(str.strip, lines))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF escapes UTF-16 units
