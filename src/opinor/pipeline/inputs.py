"""Convert what a caller passes to the extractor into batches of documents."""

from collections.abc import Iterable, Iterator, Mapping

from opinor.document import Document, get_length_error
from opinor.errors import InputError

_MAX_BATCH_CHARACTERS = 30_000
_MAX_BATCH_DOCUMENTS = 128


def build_input_document(item: object, position: int) -> Document:
    """Return a document without opinions. Its `error` is set if `item` cannot be processed."""
    document = item if isinstance(item, Document) else Document(str(position), "")
    text: object = item.text if isinstance(item, Document) else item
    if not isinstance(text, str):
        error = document.error or f"Expected a string, but got {type(text).__name__}: {text!r:.60}"
        return Document(document.id, "", meta=document.meta, error=error)
    return Document(document.id, text, meta=document.meta, error=get_length_error(text) or document.error)


def check_text_collection(texts: object) -> None:
    """Reject the iterables whose items would be characters, keys or column names."""
    if isinstance(texts, str | bytes):
        raise InputError("pipe() takes many texts, but got one string. Call the extractor itself, or pass [text].")
    if isinstance(texts, Mapping):
        raise InputError("pipe() takes texts, but got a mapping. Pass its .values(), or Document(id, text) objects.")
    if hasattr(texts, "columns"):
        raise InputError("pipe() takes texts, but got a data frame. Pass one column, or use opinor.extract_frame().")


def batch_documents(items: Iterable[object]) -> Iterator[list[Document]]:
    """If `items` raises, the documents read so far are yielded first."""
    batch, char_count = [], 0
    try:
        for position, item in enumerate(items, 1):
            batch.append(build_input_document(item, position))
            char_count += len(batch[-1].text)
            if char_count >= _MAX_BATCH_CHARACTERS or len(batch) == _MAX_BATCH_DOCUMENTS:
                yield batch
                batch, char_count = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
