"""Extract code examples from the README and the manual."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def find_code_blocks(page, language):
    """Return (code, expected output) for each block in `language`. The output is a text block right after it, or ""."""
    return re.findall(rf"(?s)```{language}\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text("utf-8"))


def find_commands(page, program="opinor"):
    """Return the arguments of each shell example that runs `program`."""
    lines = "".join(code for code, _ in find_code_blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(f"{program} ")]
