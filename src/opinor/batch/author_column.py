"""Check a user's `author_column` against the input's columns."""

from collections.abc import Sequence

from opinor.errors import InputError
from opinor.formats.collection import CollectionSchema
from opinor.formats.tabular.column_detection import format_names
from opinor.pipeline.authors import find_author_column


def resolve_author_column(names: Sequence[str], author_column: str | None, option_name: str) -> str | None:
    """Return the member of `names` that holds the author, if any. Raises `InputError` if `author_column` is absent."""
    resolved_name = find_author_column(names, author_column)
    if resolved_name is None and author_column is not None:
        available = format_names(names) or "none"
        raise InputError(
            f"There is no column {author_column!r} for {option_name}. Columns that can name an author: {available}."
        )
    return resolved_name


def check_author_column(schema: CollectionSchema, author_column: str | None) -> None:
    """Raise `InputError` if the collection has documents, but none has the column `author_column`."""
    if schema.document_count:
        resolve_author_column(list(schema.columns), author_column, "--author-column")
