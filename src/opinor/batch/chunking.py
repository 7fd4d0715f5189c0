"""Group collection items into chunks, the unit of work that is sent to a worker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opinor.formats.collection import CollectionItem, estimate_char_count

_TARGET_CHUNK_CHARACTERS = 60_000  # about half a second of work
_MAX_CHUNK_ITEMS = 256


@dataclass(frozen=True, slots=True)
class Chunk:
    """Consecutive items and their estimated total length."""

    items: list[CollectionItem]
    char_count: int


def split_into_chunks(items: Iterable[CollectionItem]) -> Iterator[Chunk]:
    """Yield `items` lazily and in order. An item is never split, so a chunk may exceed the target length."""
    chunk_items: list[CollectionItem] = []
    char_count = 0
    for item in items:
        chunk_items.append(item)
        char_count += estimate_char_count(item)
        if char_count >= _TARGET_CHUNK_CHARACTERS or len(chunk_items) == _MAX_CHUNK_ITEMS:
            yield Chunk(chunk_items, char_count)
            chunk_items, char_count = [], 0
    if chunk_items:
        yield Chunk(chunk_items, char_count)
