"""Build opinions from span annotations and relations: the import step that all formats share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from opinor.document import KINDS, POLARITIES, Document, Kind, Opinion, Polarity, Span
from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.label_mapping import ARGUMENT_ROLES, FLAG_ROLES, LabelMapping, points_to_expression
from opinor.formats.annotations.offset_alignment import Relation, SpanAnnotation


def build_opinions(
    text: str,
    annotations: dict[str, SpanAnnotation],
    relations: Iterable[Relation],
    labels: LabelMapping,
    issues: list[ConversionIssue],
) -> tuple[Opinion, ...]:
    """Return one opinion for each expression and source. `annotations` must be aligned with `text`."""
    builder = _OpinionBuilder(text, annotations, labels, issues)
    for relation in relations:
        builder.add_relation(relation)
    return _merge_duplicates(builder.build_opinions())


def nullify_unannotated_targets(documents: list[Document]) -> list[Document]:
    """Set `targets` to None if the collection has none, so that training does not learn that opinions have no target.

    Statements are considered separately, since many schemes give targets only to opinions and judgments.
    """

    def is_statement(opinion: Opinion) -> bool:
        return opinion.kind == "statement"

    annotated_groups = {
        is_statement(opinion) for document in documents for opinion in document.opinions if opinion.targets
    }

    def nullify_targets(opinion: Opinion) -> Opinion:
        return opinion if is_statement(opinion) in annotated_groups else replace(opinion, targets=None)

    return [replace(document, opinions=tuple(map(nullify_targets, document.opinions))) for document in documents]


class _OpinionBuilder:
    """Collects the arguments of one document's expressions, and appends whatever it drops to `issues`."""

    def __init__(
        self, text: str, annotations: dict[str, SpanAnnotation], labels: LabelMapping, issues: list[ConversionIssue]
    ) -> None:
        self._text, self._annotations, self._labels, self._issues = text, annotations, labels, issues
        self._ignored_ids: set[str] = set()
        self._expression_ids: set[str] = set()
        for annotation_id, annotation in annotations.items():
            if set(map(labels.get_role, annotation.labels)) == {"ignore"}:
                self._ignored_ids.add(annotation_id)
            elif any(map(labels.is_expression, annotation.labels)):
                self._expression_ids.add(annotation_id)
        self._linked_ids: set[str] = set()
        self._argument_ids: dict[tuple[str, str], list[str]] = defaultdict(list)  # by (expression id, role)

    def add_relation(self, relation: Relation) -> None:
        """A relation may point either way. Its role comes from its label, or else from the argument's label."""
        endpoint_ids = {relation.from_id, relation.to_id}
        relation_role = self._labels.get_role(relation.label)
        if relation_role == "ignore" or endpoint_ids & self._ignored_ids:
            self._linked_ids |= endpoint_ids
            return
        if not endpoint_ids <= self._annotations.keys():
            self._add_issue("links to a span that is missing or was not kept", relation.location)
            return
        expression_id, argument_id = relation.from_id, relation.to_id
        is_reversed = argument_id in self._expression_ids and points_to_expression(relation.label)
        if is_reversed or expression_id not in self._expression_ids:
            expression_id, argument_id = argument_id, expression_id
        candidate_roles = [relation_role, *map(self._labels.get_role, self._annotations[argument_id].labels)]
        role = next((candidate for candidate in candidate_roles if candidate in ARGUMENT_ROLES), None)
        if role and expression_id in self._expression_ids:
            self._argument_ids[expression_id, role].append(argument_id)
            self._linked_ids.add(argument_id)
        elif relation.label and not relation_role:
            self._add_issue(f"links {self._labels.record_unmapped(relation.label)}", relation.location)
        else:
            self._add_issue("links that do not join an expression to a source or target", relation.location)

    def build_opinions(self) -> Iterator[Opinion]:
        target_ids = {
            argument_id for (_, role), ids in self._argument_ids.items() if role == "target" for argument_id in ids
        }
        for annotation_id, annotation in self._annotations.items():
            if annotation_id in self._ignored_ids:
                continue
            if annotation_id in self._expression_ids:
                yield from self._build_expression_opinions(annotation_id)
            elif annotation_id in self._linked_ids:
                for name, value in annotation.attributes:
                    self._report_attribute(annotation, name, value)
            else:
                self._report_unlinked(annotation)
                continue
            for field_name, resolved_name in annotation.resolved_names.items():
                if annotation_id not in (self._expression_ids if field_name == "holder" else target_ids):
                    reason = "holders that are not on an expression, and entities that are not on a target"
                    self._add_issue(reason, annotation.location, resolved_name[:60])

    def _build_expression_opinions(self, expression_id: str) -> Iterator[Opinion]:
        annotation = self._annotations[expression_id]
        roles = self._collect_roles(annotation)
        kind: Kind = "statement" if "statement" in roles else "judgment" if "judgment" in roles else "opinion"
        expression = self._get_first_fragment(annotation)
        targets = tuple(
            replace(Span.of(self._text, fragment), entity=target.resolved_names.get("entity"))
            for target in self._get_arguments(expression_id, "target")
            for fragment in target.fragments
        )
        sources = [self._get_first_fragment(source) for source in self._get_arguments(expression_id, "source")]
        opinion = Opinion(
            expression=expression,
            kind=kind,
            targets=None if not targets and "targets_unannotated" in roles else targets,
            polarity=_combine_polarities(polarity for polarity in POLARITIES if polarity in roles),
        )
        holder = annotation.resolved_names.get("holder")
        yield replace(opinion, source=sources[0] if sources else None, holder=holder, by_author="by_author" in roles)
        yield from (replace(opinion, source=source) for source in sources[1:])

    def _get_arguments(self, expression_id: str, role: str) -> list[SpanAnnotation]:
        return [self._annotations[argument_id] for argument_id in self._argument_ids.get((expression_id, role), ())]

    def _collect_roles(self, expression: SpanAnnotation) -> set[str]:
        """Return the roles of an expression's labels and attributes."""
        roles = set()
        for label in expression.labels:
            if role := self._labels.get_role(label):
                roles.add(role)
            else:
                self._add_issue(f"spans also {self._labels.record_unmapped(label)}", expression.location)
        for name, value in expression.attributes:
            role = self._labels.get_role(name)
            if value:
                role = self._labels.get_role(value) if role == "polarity" else None
            if role and role in (*KINDS, *POLARITIES, *FLAG_ROLES, "ignore"):
                roles.add(role)
            else:
                self._report_attribute(expression, name, value)
        return roles

    def _get_first_fragment(self, annotation: SpanAnnotation) -> Span:
        first, *others = (Span.of(self._text, fragment) for fragment in annotation.fragments)
        if others:
            detail = f"kept {first.text!r:.60}, without {others[0].text!r:.60}"
            self._add_issue("later fragments of a split expression or source", annotation.location, detail)
        return first

    def _report_unlinked(self, annotation: SpanAnnotation) -> None:
        unmapped = next((label for label in annotation.labels if not self._labels.get_role(label)), None)
        reason = (
            f"spans {self._labels.record_unmapped(unmapped)}" if unmapped else "spans that are linked to no expression"
        )
        self._add_issue(reason, annotation.location, f"{Span.of(self._text, annotation.fragments[0]).text!r:.60}")

    def _report_attribute(self, annotation: SpanAnnotation, name: str, value: str) -> None:
        role = self._labels.get_role(name)
        if value and role == "polarity" and not self._labels.get_role(value):
            self._add_issue(f"polarities {self._labels.record_unmapped(value)}", annotation.location)
        elif role != "ignore":
            reason = f"attributes named {name!r:.60}: only an expression's polarity and flags are kept"
            self._add_issue(reason, annotation.location, value[:60])

    def _add_issue(self, reason: str, location: str, detail: str = "") -> None:
        self._issues.append(ConversionIssue(reason, location, detail))


def _merge_duplicates(opinions: Iterable[Opinion]) -> tuple[Opinion, ...]:
    """Merge opinions that differ only in targets and polarity: some schemes repeat an opinion for each target."""
    groups = defaultdict(list)
    for opinion in opinions:
        groups[replace(opinion, targets=None, polarity=None)].append(opinion)
    merged = []
    for common_fields, group in groups.items():
        has_annotated_targets = any(opinion.targets is not None for opinion in group)
        targets = tuple(sorted({target for opinion in group for target in opinion.targets or ()}))
        polarity = _combine_polarities(opinion.polarity for opinion in group if opinion.polarity)
        merged.append(replace(common_fields, targets=targets if has_annotated_targets else None, polarity=polarity))
    return tuple(sorted(merged, key=lambda opinion: opinion.expression.range))


def _combine_polarities(polarities: Iterable[Polarity]) -> Polarity | None:
    """Any other polarity overrides `neutral`, and two others combine to `mixed`."""
    distinct = set(polarities)
    dominant = distinct - {"neutral"} or distinct
    return "mixed" if len(dominant) > 1 else next(iter(dominant), None)
