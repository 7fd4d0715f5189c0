"""Fill in the holder, the target entities and the reporters' names of a document's rows."""

from collections.abc import Sequence
from dataclasses import replace

from opinor.holders.coordination import split_coordinated_sources
from opinor.holders.mention_ranker import HolderModel
from opinor.holders.resolver import resolve_holders
from opinor.pipeline.rows import Row
from opinor.text.segmentation import SegmentedText


def resolve_names(segmented: SegmentedText, rows: Sequence[Row], model: HolderModel, author: str | None) -> list[Row]:
    """A row whose source is "A and B" becomes one row for each. No holder reports their own opinion."""
    indexed_opinions = split_coordinated_sources(segmented, [row.opinion for row in rows])
    resolved = resolve_holders(segmented, [opinion for _, opinion in indexed_opinions], model, author=author)
    holder_by_source = {opinion.source.range: opinion.holder for opinion, _ in resolved if opinion.source}
    named_rows = []
    for (index, _), (opinion, holder_probability) in zip(indexed_opinions, resolved, strict=True):
        row = rows[index]
        if row.reporters:
            names = dict.fromkeys(holder_by_source.get(span.range) or span.text for span in row.reporters)
            own_name = (opinion.holder or (opinion.source.text if opinion.source else "")).casefold()
            opinion = replace(opinion, via=tuple(name for name in names if name.casefold() != own_name))
        named_rows.append(
            Row(opinion, row.window, row.reporters, row.attributes, row.link_probability, holder_probability)
        )
    return named_rows
