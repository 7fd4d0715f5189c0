"""The errors that Opinor raises. Each message says where, what was found and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class OpinorError(Exception):
    """The base of every error that Opinor raises on purpose."""


class InputError(OpinorError):
    """A text, a file or an option cannot be used."""


class ModelError(OpinorError):
    """A model is missing, damaged or made for another version."""


class SetupError(OpinorError):
    """Something that the job needs is not installed."""


def format_document_error(error: Exception) -> str:
    """Return the text of a failed document's `error`. An unexpected exception is prefixed with its type."""
    return str(error) if isinstance(error, OpinorError) else f"{type(error).__name__}: {error}"


@contextmanager
def require_extra(extra: str, job: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f"{job} needs the package '{error.name}', which is not installed. "
            f"In Opinor's checkout, run: pip install '.[{extra}]'"
        ) from error
