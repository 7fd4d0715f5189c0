"""Which fields a gold collection annotates, so that a model is not scored on the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from opinor.document import STANCE_POLARITIES, Document


@dataclass(frozen=True, slots=True)
class GoldCoverage:
    has_stances: bool
    has_holders: bool
    has_judgments: bool

    @classmethod
    def from_documents(cls, gold: Sequence[Document]) -> Self:
        rows = [row for document in gold for row in document.opinions]
        # Without holder names, `by_author` is a complete annotation only if no other row has a source.
        has_only_author_holders = any(row.by_author for row in rows) and all(
            row.by_author for row in rows if row.source
        )
        return cls(
            has_stances=any(row.polarity in STANCE_POLARITIES and row.targets for row in rows),
            has_holders=any(row.holder for row in rows) or has_only_author_holders,
            # Review corpora label the author's judgments as opinions without a source.
            has_judgments=any(row.kind == "judgment" or (row.by_author and not row.source) for row in rows),
        )


def has_annotated_targets(gold: Document) -> bool:
    """False if every opinion has null `targets`, as in part of MPQA. A document without opinions has no stances."""
    rows = [row for row in gold.opinions if row.kind != "statement"]
    return not rows or any(row.targets is not None for row in rows)
