"""Render a `Document` in a notebook."""

from opinor.document import Document
from opinor.report.opinion_html import render_document
from opinor.report.template import STATIC_DIRECTORY, concatenate_files


def render_notebook_html(document: Document) -> str:
    """Return the report's cards with their styles. There is no script, so untrusted notebooks display them too."""
    # The last two classes stop Jupyter from typesetting the text between two dollar signs as mathematics.
    container = '<div class="opinor opinor-notebook tex2jax_ignore mathjax_ignore">'
    style = concatenate_files([STATIC_DIRECTORY / "cards.css"])
    return f"{container}<style>{style}</style>{render_document(document)}</div>"
