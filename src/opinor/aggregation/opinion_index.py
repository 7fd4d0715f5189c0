"""The countable fields of every opinion in a collection, with names merged across documents and without the texts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from opinor.aggregation.name_groups import NameCollector, NameGroups
from opinor.aggregation.name_normalization import NameForm, is_referential, normalize_wording
from opinor.aggregation.person_names import PersonName, parse_person_name
from opinor.document import Document, Kind, Opinion, Polarity, Span
from opinor.errors import InputError
from opinor.formatting import format_count
from opinor.holders import with_holders

AUTHOR_LABEL = "(author)"


class IndexEntry(NamedTuple):
    """One opinion. `holder` and `targets` are group indices."""

    document_index: int
    holder: int | None
    targets: tuple[int, ...]
    polarity: Polarity | None
    kind: Kind
    confidence: float | None


@dataclass(frozen=True, kw_only=True)
class OpinionIndex:
    entries: list[IndexEntry]  # in input order
    names: NameGroups
    document_ids: list[str]
    failures: list[tuple[str, str]]  # the id and error of each failed document

    def iter_warnings(self) -> Iterator[str]:
        """Yield what a reader of the counts should know about the input."""
        if self.names.unused_aliases:
            yield f"These aliases match no holder or target: {', '.join(map(repr, self.names.unused_aliases))}."
        if not self.entries:
            yield "No opinions were found in these records. If they are raw texts, run `opinor extract` on them first."
        if self.failures:
            fraction = f"{len(self.failures):,} of {format_count(len(self.document_ids), 'document')}"
            yield f"{fraction} failed, so any opinions in them are missing."


class IndexBuilder:
    """Builds an `OpinionIndex` in one pass over the documents."""

    def __init__(self, *, min_confidence: float, aliases: Mapping[str, str] | None) -> None:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence is {min_confidence}. Pass a probability from 0 to 1.")
        self._min_confidence = min_confidence
        self._collector = NameCollector(aliases)
        self._entries: list[IndexEntry] = []  # with form indices in place of group indices
        self._document_ids: list[str] = []
        self._failures: list[tuple[str, str]] = []

    def add_document(self, document: Document) -> Document:
        """Index `document`, and return it with only the opinions that were indexed."""
        if not isinstance(document, Document):
            raise InputError(f"Expected documents, as `pipe` returns them, but got {document!r:.60}.")
        if document.error:
            self._failures.append((document.id, document.error))
        opinions = document.opinions
        if opinions and all(map(_is_unresolved_annotation, opinions)):
            opinions = with_holders(document.text, opinions)
        opinions = tuple(filter(self._is_confident, opinions))
        titled_surnames = self._find_titled_surnames(opinions)
        self._entries += (self._build_entry(opinion, titled_surnames) for opinion in opinions)
        self._document_ids.append(document.id)
        return replace(document, opinions=opinions)

    def build_index(self) -> OpinionIndex:
        names, group_indices = self._collector.build_groups(len(self._document_ids))
        for position, entry in enumerate(self._entries):
            holder = None if entry.holder is None else group_indices[entry.holder]
            targets = tuple({group_indices[target]: None for target in entry.targets})
            self._entries[position] = IndexEntry(entry.document_index, holder, targets, *entry[3:])
        return OpinionIndex(
            entries=self._entries, names=names, document_ids=self._document_ids, failures=self._failures
        )

    def _is_confident(self, opinion: Opinion) -> bool:
        return opinion.confidence is None or opinion.confidence >= self._min_confidence

    def _find_titled_surnames(self, opinions: Iterable[Opinion]) -> dict[str, str]:
        """Map "Varga" to "Ms Varga" if that is this document's only titled form. The title selects among namesakes."""
        wordings_by_surname: dict[str, set[str]] = {}
        for opinion in opinions:
            named_spans = [(opinion.holder, opinion.source), *((span.entity, span) for span in opinion.targets or ())]
            for name, span in named_spans:
                if name and " " not in name and (mention := _parse_mention(name, span)) and not mention.given_names:
                    wording = " ".join([*map(str.title, mention.titles), name])
                    wordings_by_surname.setdefault(name, set()).add(wording)
        return {
            surname: wordings.pop()
            for surname, wordings in wordings_by_surname.items()
            if len(wordings) == 1 and not self._collector.has_alias(surname)
        }

    def _build_entry(self, opinion: Opinion, titled_surnames: Mapping[str, str]) -> IndexEntry:
        holder_form = self._add_name(opinion.holder or "", opinion.source, titled_surnames)
        if holder_form is None and opinion.by_author:
            holder_form = self._add_name(AUTHOR_LABEL, None, titled_surnames)
        if holder_form:
            holder_form.is_holder = True
        target_forms = (
            self._add_name(target.entity or target.text, target, titled_surnames) for target in opinion.targets or ()
        )
        return IndexEntry(
            len(self._document_ids),
            holder_form.index if holder_form else None,
            tuple(form.index for form in target_forms if form),
            opinion.polarity,
            opinion.kind,
            opinion.confidence,
        )

    def _add_name(self, name: str, span: Span | None, titled_surnames: Mapping[str, str]) -> NameForm | None:
        wording = normalize_wording(titled_surnames.get(name, name))
        if not is_referential(wording):
            return None
        form = self._collector.add_mention(wording, len(self._document_ids))
        if mention := _parse_mention(name, span):
            form.titles.update(mention.titles)
        return form


def build_index(
    documents: Iterable[Document], *, min_confidence: float = 0.0, aliases: Mapping[str, str] | None = None
) -> OpinionIndex:
    builder = IndexBuilder(min_confidence=min_confidence, aliases=aliases)
    for document in documents:
        builder.add_document(document)
    return builder.build_index()


def _is_unresolved_annotation(opinion: Opinion) -> bool:
    """Annotation tools export sources, but no holder names."""
    return opinion.holder is None and opinion.confidence is None and not opinion.by_author


def _parse_mention(name: str, span: Span | None) -> PersonName | None:
    """Parse the text of `span` if it is another wording of `name` with the same surname."""
    if span is None or span.text == name or not span.text.endswith(name[name.rfind(" ") + 1 :]):
        return None
    return parse_person_name(normalize_wording(span.text))
