"""Read brat's standoff format: a .txt file for each document, with its annotations in a .ann file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.file_io import JsonObject, read_json, read_text
from opinor.formats.annotations.label_mapping import LabelMapping
from opinor.formats.annotations.offset_alignment import Relation, SpanAnnotation, align_annotations, merge_fragments
from opinor.formats.annotations.opinion_builder import build_opinions

INDEX_FILE_NAME = "documents.json"
"""brat cannot store a document's id and meta, so the exporter keeps them in this file, by text file name."""

_SPAN_LINE = re.compile(r"(T\S+)\s+(\S+) +(\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_EVENT_LINE = re.compile(r"(E\S+)((?:\s+[^\s:]+:[^\s:]+)+)\s*")
_RELATION_LINE = re.compile(r"R\S+\s+(\S+)\s+[^\s:]+:(\S+)\s+[^\s:]+:(\S+)\s*")
_ATTRIBUTE_LINE = re.compile(r"[AM]\d\S*\s+(\S+)\s+(\S+)(.*)")
_NAME_NOTE_LINE = re.compile(r"#\S*\s+AnnotatorNotes\s+(\S+)\s+(holder|entity)\s*:(.*)", re.IGNORECASE)
_UNSUPPORTED_LINE = re.compile(r"(?:#\S*|N\d\S*|\*)\s+(\S+).*")
_ANNOTATOR_SUFFIX = re.compile(r"[_.-][^_.-]*\Z")


class _Event(NamedTuple):
    location: str
    label: str
    trigger_id: str
    arguments: list[tuple[str, str]]  # (role label, id)


class _Attribute(NamedTuple):
    location: str
    owner_id: str
    name: str
    value: str
    is_resolved_name: bool = False  # a note of the form "holder: NAME" or "entity: NAME"


@dataclass
class _StandoffFile:
    spans: dict[str, SpanAnnotation] = field(default_factory=dict)
    events: dict[str, _Event] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    attributes: list[_Attribute] = field(default_factory=list)


def find_files(directory: Path, suffix: str) -> list[Path]:
    """Search recursively, skipping hidden files such as the ._ resource forks in macOS archives."""
    return sorted(
        path
        for path in directory.rglob("*")
        if path.suffix.lower() == suffix
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    )


def read_brat(path: Path, labels: LabelMapping, issues: list[ConversionIssue]) -> Iterator[Document]:
    """Read a directory or one .ann file. A document's id is its text's relative path, as in `opinor extract`."""
    root_directory = path if path.is_dir() else path.parent
    indexes_by_directory: dict[Path, JsonObject] = {}
    for text_path, annotation_path in _pair_files(path, issues).items():
        text = read_text(text_path)
        standoff = _parse_standoff(annotation_path, labels, issues)
        annotations = align_annotations(text, standoff.spans, str(annotation_path), issues)
        if annotations is None:
            continue
        relations = _flatten_events(text, annotations, standoff, labels, issues)
        if text_path.parent not in indexes_by_directory:
            indexes_by_directory[text_path.parent] = _read_index(text_path.parent / INDEX_FILE_NAME)
        record = {"id": text_path.relative_to(root_directory).as_posix()}
        if isinstance(stored_fields := indexes_by_directory[text_path.parent].get(text_path.name), dict):
            record |= stored_fields
        document = Document.from_dict(record | {"text": text})
        yield replace(document, opinions=build_opinions(text, annotations, relations, labels, issues))


def _read_index(path: Path) -> JsonObject:
    index = read_json(path) if path.is_file() else {}
    return index if isinstance(index, dict) else {}


def _pair_files(path: Path, issues: list[ConversionIssue]) -> dict[Path, Path]:
    """Map each .txt file to its .ann file, which has its stem and may add an annotator's name. A sibling wins."""
    if path.is_dir():
        annotation_paths, text_paths = find_files(path, ".ann"), find_files(path, ".txt")
    else:
        annotation_paths, text_paths = [path], list(filter(Path.is_file, [path.with_suffix(".txt")]))
    siblings = {(text_path.parent, text_path.stem): text_path for text_path in text_paths}
    texts_by_stem = defaultdict(list)
    for text_path in text_paths:
        texts_by_stem[text_path.stem].append(text_path)

    pairs: dict[Path, Path] = {}
    for annotation_path in sorted(annotation_paths, key=lambda file: (file.parent, file.stem) not in siblings):
        stem = annotation_path.stem
        if stem not in texts_by_stem:
            stem = _ANNOTATOR_SUFFIX.sub("", stem)
        sibling = siblings.get((annotation_path.parent, stem))
        candidates = [sibling] if sibling else texts_by_stem.get(stem, [])
        if len(candidates) != 1:
            reason = "several texts of their name" if candidates else "no .txt file of their name"
            issues.append(ConversionIssue(f".ann files with {reason}", str(annotation_path), is_failure=True))
        elif (kept_path := pairs.setdefault(candidates[0], annotation_path)) != annotation_path:
            detail = f"kept {kept_path.name}"
            issues.append(ConversionIssue("further annotations of one text", str(annotation_path), detail))
    if not pairs:
        cause = f"there is no text for {annotation_paths[0].name}" if annotation_paths else "it has no .ann file"
        raise InputError(f"{path} cannot be read as brat: {cause}. Pass a directory with both the .txt and .ann files.")
    for text_path in text_paths:
        if text_path not in pairs:
            issues.append(ConversionIssue("texts that have no .ann file", str(text_path)))
    return dict(sorted(pairs.items()))


def _parse_standoff(path: Path, labels: LabelMapping, issues: list[ConversionIssue]) -> _StandoffFile:
    standoff = _StandoffFile()
    current_span: SpanAnnotation | None = None
    for line_number, raw_line in enumerate(re.split(r"\r{0,2}\n|\r", read_text(path)), 1):
        location, line = f"{path}:{line_number}", raw_line.strip()
        if not line:
            continue
        previous_span, current_span = current_span, None
        annotation_id = line.split(maxsplit=1)[0]
        if annotation_id in standoff.spans or annotation_id in standoff.events:
            issues.append(ConversionIssue("lines with a duplicate id", location, f"{line!r:.60}"))
        elif match := _SPAN_LINE.fullmatch(line):
            fragments = [(int(start), int(end)) for start, end in map(str.split, match[3].split(";"))]
            current_span = standoff.spans[match[1]] = SpanAnnotation(location, [match[2]], fragments, match[4])
        elif match := _EVENT_LINE.fullmatch(line):
            (label, trigger_id), *arguments = re.findall(r"(\S+):(\S+)", match[2])
            standoff.events[match[1]] = _Event(location, label, trigger_id, arguments)
        elif match := _RELATION_LINE.fullmatch(line):
            standoff.relations.append(Relation(location, *match.groups()))
        elif match := _ATTRIBUTE_LINE.fullmatch(line):
            standoff.attributes.append(_Attribute(location, match[2], match[1], match[3].strip()))
        elif match := _NAME_NOTE_LINE.fullmatch(line):
            note = _Attribute(location, match[1], match[2].lower(), match[3].strip(), is_resolved_name=True)
            standoff.attributes.append(note)
        elif match := _UNSUPPORTED_LINE.fullmatch(line):
            if labels.get_role(match[1]) != "ignore":
                issues.append(ConversionIssue("notes, normalisations and equivalences", location, f"{line!r:.60}"))
        elif previous_span and _is_quote_continuation(previous_span, line):
            previous_span.quoted_text = f"{previous_span.quoted_text} {line}"
            current_span = previous_span
        else:
            issues.append(ConversionIssue("lines that are not brat annotations", location, f"{line!r:.60}"))
    return standoff


def _is_quote_continuation(span: SpanAnnotation, line: str) -> bool:
    """If a span contains a line break, some tools let its quoted text continue on the next line."""
    max_length = sum(end - start + 1 for start, end in span.fragments)
    return len(f"{span.quoted_text} {line}") < max_length


def _flatten_events(
    text: str,
    annotations: dict[str, SpanAnnotation],
    standoff: _StandoffFile,
    labels: LabelMapping,
    issues: list[ConversionIssue],
) -> list[Relation]:
    """Replace each event's trigger and cues in `annotations` with one annotation, and return all relations.

    An event's expression is its cue (an argument whose role is an expression), or else its trigger.
    """
    relations = list(standoff.relations)
    event_annotations = {}
    event_ids_by_span: dict[str, str] = {}
    for event_id, event in standoff.events.items():
        # brat numbers a repeated role: Target, Target2.
        arguments = [
            (role if labels.get_role(role) else role.rstrip("0123456789"), argument_id)
            for role, argument_id in event.arguments
        ]
        cue_roles = {
            argument_id: role
            for role, argument_id in arguments
            if labels.is_expression(role) and argument_id not in standoff.events
        }
        event_ids_by_span |= dict.fromkeys([event.trigger_id, *cue_roles], event_id)
        for role, argument_id in arguments:
            if argument_id not in cue_roles:
                relations.append(Relation(event.location, role, event_id, argument_id))
        span_ids = [span_id for span_id in cue_roles or [event.trigger_id] if span_id in annotations]
        if fragments := [fragment for span_id in span_ids for fragment in annotations[span_id].fragments]:
            label = event.label if labels.get_role(event.label) else next(iter(cue_roles.values()), event.label)
            event_annotations[event_id] = SpanAnnotation(event.location, [label], merge_fragments(text, fragments))
        else:
            issues.append(ConversionIssue("events whose span is missing or was not kept", event.location))
    for span_id in event_ids_by_span:
        annotations.pop(span_id, None)
    annotations |= event_annotations

    def resolve_id(annotation_id: str) -> str:
        return event_ids_by_span.get(annotation_id, annotation_id)

    for attribute in standoff.attributes:
        owner = annotations.get(resolve_id(attribute.owner_id))
        if owner is None:
            issues.append(ConversionIssue("attributes of a span that is missing or was not kept", attribute.location))
        elif not attribute.is_resolved_name:
            owner.attributes.append((attribute.name, attribute.value))
        elif attribute.value:
            owner.resolved_names[attribute.name] = attribute.value
    return [
        relation._replace(from_id=resolve_id(relation.from_id), to_id=resolve_id(relation.to_id))
        for relation in relations
    ]
