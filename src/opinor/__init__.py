"""Opinor reads English text and says who thinks what.

The public names are imported on first use, so that the CLI can install its Ctrl-C handler before any slow import.
"""

from importlib import import_module

TYPE_CHECKING = False  # type checkers treat this name as True; importing it from typing takes milliseconds
if TYPE_CHECKING:
    from opinor.document import Document, Opinion, Span
    from opinor.errors import InputError, ModelError, OpinorError, SetupError
    from opinor.integrations.dataframes import extract_frame
    from opinor.models.loader import extract, load
    from opinor.pipeline.extractor import Extractor

__all__ = [
    "Document",
    "Extractor",
    "InputError",
    "ModelError",
    "Opinion",
    "OpinorError",
    "SetupError",
    "Span",
    "extract",
    "extract_frame",
    "load",
]

_MODULES_BY_NAME = {
    **dict.fromkeys(["Document", "Opinion", "Span"], "opinor.document"),
    **dict.fromkeys(["InputError", "ModelError", "OpinorError", "SetupError"], "opinor.errors"),
    **dict.fromkeys(["extract", "load"], "opinor.models.loader"),
    "extract_frame": "opinor.integrations.dataframes",
    "Extractor": "opinor.pipeline.extractor",
}

if not TYPE_CHECKING:  # a type checker would otherwise accept any attribute name

    def __getattr__(name: str) -> object:
        if name not in _MODULES_BY_NAME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_MODULES_BY_NAME[name]), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
