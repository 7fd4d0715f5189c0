"""Document and opinion counts for a run."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from opinor.batch.processor import DocumentResult

_MAX_EXAMPLES = 5
_CATEGORIES_WITH_EXAMPLES = ("failed", "empty", "non_english", "partly_scanned")


@dataclass(slots=True)
class RunStatistics:
    """Summed `DocumentResult.counts`, with the id and details of the first few documents in each problem category."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[tuple[str, str | None]]] = field(default_factory=dict)

    @property
    def document_count(self) -> int:
        return self.counts["documents"]

    def add_result(self, result: DocumentResult[Any]) -> None:
        self.counts.update(result.counts)
        for category in _CATEGORIES_WITH_EXAMPLES:
            if result.counts[category] and self.counts[category] <= _MAX_EXAMPLES:
                self.examples.setdefault(category, []).append((result.id, result.error or result.pages_without_text))
