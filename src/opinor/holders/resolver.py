"""Fill in each opinion's holder and its targets' entities."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opinor.document import Opinion, Span
from opinor.holders.coordination import split_coordinated_sources as split_coordinated_sources
from opinor.holders.coreference import Coreference
from opinor.holders.mention_ranker import HolderModel, load_holder_model
from opinor.holders.speaker_attribution import SpeakerAttributor
from opinor.holders.target_entities import TargetResolver
from opinor.text.segmentation import SegmentedText, segment_text


class ResolvedOpinion(NamedTuple):
    opinion: Opinion
    holder_probability: float  # that its holder is right, whether that is a name, the author or null


def with_holders(text: str, opinions: Iterable[Opinion], *, author: str | None = None) -> tuple[Opinion, ...]:
    """Return `opinions` with holders and target entities. One whose source is "A and B" becomes two.

    Pass all of a document's opinions and statements together, since each source helps to resolve the others.
    """
    segmented = segment_text(text)
    split_opinions = [opinion for _, opinion in split_coordinated_sources(segmented, tuple(opinions))]
    return tuple(
        opinion for opinion, _ in resolve_holders(segmented, split_opinions, load_holder_model(), author=author)
    )


def resolve_holders(
    segmented: SegmentedText, opinions: Sequence[Opinion], model: HolderModel, *, author: str | None = None
) -> list[ResolvedOpinion]:
    """Return one result for each of `opinions`, in order, with `holder`, `by_author` and target entities set.

    `author` is the name of the document's author, if known. A source inside a speaker label is removed.
    """
    # The first opinion with a given target decides its entity, so the caller's order must not matter.
    starts = [opinion.expression.start for opinion in opinions]
    indices = sorted(range(len(opinions)), key=starts.__getitem__)
    attributions = attribute_opinions(segmented, [opinions[index] for index in indices], model, author)
    results = [
        ResolvedOpinion(opinion, model.estimate_accuracy(method, probability))
        for opinion, method, probability in attributions
    ]
    return [results[rank] for rank in sorted(range(len(indices)), key=indices.__getitem__)]


def attribute_opinions(
    segmented: SegmentedText, opinions: Sequence[Opinion], model: HolderModel, author: str | None
) -> Iterator[tuple[Opinion, str, float]]:
    """Yield each resolved opinion with the method of resolution and the rankers' uncalibrated probability."""
    if not opinions:
        return
    author = (author and author.strip()) or None
    coreference = Coreference(segmented, model, author)
    coreference.resolve_mentions(opinions)
    attributor = SpeakerAttributor(coreference, opinions, model)
    sources = [opinion.source for opinion in opinions]
    attributions = []
    for index, source in enumerate(sources):
        if source is None:
            attributions.append(attributor.attribute_sourceless_opinion(opinions[index]))
        elif segmented.turns and coreference.index.is_in_label(source.start, source.end):
            attributions.append(attributor.find_speaker(source.start))
            sources[index] = None
        else:
            attributions.append(attributor.attribute_mention(coreference.mentions_by_range[source.start, source.end]))
    holders = [attribution.entity for attribution in attributions]
    entity_names = TargetResolver(coreference, attributor, model).resolve_targets(opinions, holders)
    for opinion, source, attribution in zip(opinions, sources, attributions, strict=True):
        entity, method = attribution.entity, attribution.method
        holder = entity.name if entity else None
        by_author = entity is coreference.index.author or bool(
            author and holder and holder.casefold() == author.casefold()
        )
        targets = opinion.targets and tuple(
            [_set_entity(target, entity_names.get((target.start, target.end))) for target in opinion.targets]
        )
        resolved = Opinion(  # `dataclasses.replace` takes twice as long
            opinion.expression,
            source,
            opinion.kind,
            targets,
            opinion.polarity,
            author if by_author else holder,
            opinion.via,
            opinion.confidence,
            opinion.agents,
            by_author,
            opinion.window_range,
        )
        yield resolved, method if holder or by_author else f"{method},null", attribution.probability


def _set_entity(target: Span, name: str | None) -> Span:
    return target if target.entity == name else Span(target.start, target.end, target.text, name)
