"""Write brat's standoff format, with each opinion as an event."""

import json
import ntpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from opinor.document import Document, Opinion, Span
from opinor.formats.annotations.brat import INDEX_FILE_NAME
from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.file_io import get_passthrough_fields
from opinor.formats.annotations.label_mapping import get_flag_labels
from opinor.formats.annotations.offset_alignment import merge_fragments
from opinor.formats.tabular.cell_values import replace_surrogates
from opinor.spans import Range

_CONFIGURATION_FILES = {
    "annotation.conf": """[entities]
Source
Target

[relations]
<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>

[events]
Opinion\tSource?:Source, Target*:Target
Judgment\tSource?:Source, Target*:Target
Statement\tSource?:Source, Target*:Target

[attributes]
Polarity\tArg:<EVENT>, Value:Positive|Negative|Neutral|Mixed
ByAuthor\tArg:<EVENT>
TargetsUnannotated\tArg:<EVENT>
""",
    "visual.conf": """[labels]

[drawing]
Source\tbgColor:#a8d1f0
Target\tbgColor:#b5e3c6
Opinion\tbgColor:#ffd27f
Judgment\tbgColor:#eab8d4
Statement\tbgColor:#dddddd
Polarity\tglyph:(+)|(-)|(=)|(+-)
ByAuthor\tglyph:(author)
TargetsUnannotated\tglyph:(?)
""",
}
_UNSAFE_CHARACTERS = re.compile(r"[^A-Za-z0-9_-]+")
_MAX_STEM_LENGTH = 100


def write_brat(documents: Iterable[Document], output_directory: Path, issues: list[ConversionIssue]) -> None:
    """Write a .txt and a .ann file for each document, the index of ids and meta, and brat's configuration."""
    index = {}
    used_stems: set[str] = set()  # in lowercase, since some file systems ignore letter case
    for position, document in enumerate(documents, 1):
        stem = _choose_stem(document.id, position, used_stems)
        used_stems.add(stem.lower())
        text = replace_surrogates(document.text)
        if text != document.text:
            issues.append(ConversionIssue("lone surrogates, which UTF-8 cannot encode", f"document {document.id!r}"))
        standoff = _StandoffBuilder(text)
        for opinion in document.opinions:
            standoff.add_opinion(opinion)
        (output_directory / f"{stem}.txt").write_bytes(text.encode())
        (output_directory / f"{stem}.ann").write_bytes("".join(standoff.lines).encode())
        index[f"{stem}.txt"] = get_passthrough_fields(document)
    for file_name, content in {**_CONFIGURATION_FILES, INDEX_FILE_NAME: json.dumps(index, indent=1)}.items():
        (output_directory / file_name).write_bytes(content.encode())


def _choose_stem(document_id: str, position: int, used_stems: Set[str]) -> str:
    """Return an unused file stem that is valid on every platform, since the directory may be copied to any."""
    stem = _UNSAFE_CHARACTERS.sub("_", document_id.removesuffix(".txt"))[-_MAX_STEM_LENGTH:].strip("_-") or "document"
    while stem.lower() in used_stems or ntpath.isreserved(stem):
        stem = f"{stem}-{position}"
    return stem


class _StandoffBuilder:
    """Accumulates the lines of one .ann file."""

    def __init__(self, text: str) -> None:
        self.lines: list[str] = []
        self._text = text
        self._line_counts: Counter[str] = Counter()  # by id prefix
        self._span_ids: dict[tuple[str, Range, str | None], str] = {}

    def add_opinion(self, opinion: Opinion) -> None:
        label = opinion.kind.title()
        arguments = [f"{label}:{self._add_span(label, opinion.expression)}"]
        if opinion.source:
            arguments.append(f"Source:{self._add_span('Source', opinion.source)}")
        for position, target in enumerate(opinion.targets or (), 1):
            arguments.append(f"Target{position if position > 1 else ''}:{self._add_span('Target', target)}")
        event_id = self._add_line("E", " ".join(arguments))
        if opinion.polarity:
            self._add_line("A", f"Polarity {event_id} {opinion.polarity.title()}")
        for flag_label in get_flag_labels(opinion):
            self._add_line("A", f"{flag_label} {event_id}")
        if opinion.holder:
            self._add_name_note(event_id, "holder", opinion.holder)

    def _add_span(self, label: str, span: Span) -> str:
        key = label, span.range, span.entity
        if key not in self._span_ids:
            fragments = list(self._split_at_line_breaks(span))
            offsets = ";".join(f"{start} {end}" for start, end in fragments)
            quoted_text = " ".join(self._text[start:end] for start, end in fragments)
            self._span_ids[key] = self._add_line("T", f"{label} {offsets}\t{quoted_text}")
            if span.entity:
                self._add_name_note(self._span_ids[key], "entity", span.entity)
        return self._span_ids[key]

    def _add_name_note(self, owner_id: str, field_name: str, name: str) -> None:
        """Notes are brat's only free-text field."""
        single_line_name = " ".join(replace_surrogates(name).split())
        self._add_line("#", f"AnnotatorNotes {owner_id}\t{field_name}: {single_line_name}")

    def _add_line(self, id_prefix: str, content: str) -> str:
        self._line_counts[id_prefix] += 1
        annotation_id = f"{id_prefix}{self._line_counts[id_prefix]}"
        self.lines.append(f"{annotation_id}\t{content}\n")
        return annotation_id

    def _split_at_line_breaks(self, span: Span) -> Iterator[Range]:
        """An annotation must fit on one line of its file."""
        start = span.start
        for line in self._text[span.start : span.end].splitlines(keepends=True):
            yield from merge_fragments(self._text, [(start, start + len(line))])
            start += len(line)
