"""Combine markup, styles and scripts into one page that loads no external resource."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from string import Template

from opinor.report.opinion_html import escape_html

STATIC_DIRECTORY = Path(__file__).with_name("static")


def render_page(
    body: Path, *, title: str, styles: Iterable[Path], scripts: Iterable[Path], fields: Mapping[str, str]
) -> str:
    """`fields` holds markup for the $placeholders in `body`. The content security policy blocks any other code."""
    style = concatenate_files([STATIC_DIRECTORY / "cards.css", STATIC_DIRECTORY / "page.css", *styles])
    script = concatenate_files(scripts)
    return Template(concatenate_files([STATIC_DIRECTORY / "page.html"])).substitute(
        title=escape_html(title),
        body=Template(concatenate_files([body])).substitute(fields),
        style=style,
        style_hash=_compute_policy_hash(style),
        script=script,
        script_hash=_compute_policy_hash(script),
    )


def concatenate_files(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _compute_policy_hash(code: str) -> str:
    return f"sha256-{b64encode(sha256(code.encode()).digest()).decode()}"
