"""Label Studio's JSON: a list of tasks, each with its data and its annotated regions and relations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from opinor.document import Document, Opinion, Span
from opinor.errors import InputError
from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.file_io import JsonObject, get_passthrough_fields, write_json_array
from opinor.formats.annotations.label_mapping import LabelMapping, get_flag_labels
from opinor.formats.annotations.offset_alignment import Relation, SpanAnnotation, align_annotations
from opinor.formats.annotations.opinion_builder import build_opinions
from opinor.spans import Range

LABELING_CONFIG = """<View>
  <Style>.htx-text { white-space: pre-wrap; }</Style>
  <Labels name="label" toName="text">
    <Label value="Opinion" background="#e69f00"/>
    <Label value="Judgment" background="#cc79a7"/>
    <Label value="Statement" background="#999999"/>
    <Label value="Source" background="#0072b2"/>
    <Label value="Target" background="#009e73"/>
  </Labels>
  <Text name="text" value="$text"/>
  <Choices name="polarity" toName="text" perRegion="true" showInline="true">
    <Choice value="Positive"/>
    <Choice value="Negative"/>
    <Choice value="Neutral"/>
    <Choice value="Mixed"/>
  </Choices>
  <Choices name="flags" toName="text" perRegion="true" showInline="true" choice="multiple">
    <Choice value="ByAuthor"/>
    <Choice value="TargetsUnannotated"/>
  </Choices>
  <TextArea name="holder" toName="text" perRegion="true" editable="true" maxSubmissions="1" rows="1"
            placeholder="Holder of the selected expression"/>
  <TextArea name="entity" toName="text" perRegion="true" editable="true" maxSubmissions="1" rows="1"
            placeholder="Entity of the selected target"/>
</View>
"""
_OFFSET_PAIR = re.compile(r"(-?\d{1,12})(?:\.0)? (-?\d{1,12})(?:\.0)?")  # a data frame converts 18 to 18.0
_RECORD_FIELDS = ("id", "meta", "sentences", "subjective")
_QUOTE_SAMPLE_SIZE = 5


def is_task(item: JsonObject) -> bool:
    """Also true for a task of the JSON-MIN export, so that `read_task` can explain why it is unusable."""
    return isinstance(item.get("data"), dict) or "annotation_id" in item


def read_task(
    task: JsonObject, location: str, position: int, labels: LabelMapping, issues: list[ConversionIssue]
) -> Document | None:
    if not isinstance(task.get("data"), dict):
        raise InputError(
            "it has no 'data'. If this is Label Studio's JSON-MIN export, which drops the relations, "
            "export the project as JSON."
        )
    results = _select_results(task, location, issues)
    if results is None:
        return None
    document = _build_document(task, results, position)
    raw_annotations, relations = _parse_results(results, location, labels, issues)
    annotations = align_annotations(document.text, raw_annotations, location, issues)
    if annotations is None:
        return None
    return replace(document, opinions=build_opinions(document.text, annotations, relations, labels, issues))


def _select_results(task: JsonObject, location: str, issues: list[ConversionIssue]) -> list[JsonObject] | None:
    """Return the results of the ground truth, or else of the latest annotation.

    Predictions are read only from an import file, which has no `annotations` key.
    """
    if "annotations" not in task and task.get("predictions"):
        return list(task["predictions"][0]["result"])
    completed = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    if not completed:
        issues.append(ConversionIssue("tasks that were skipped or are not annotated yet", location))
        return None
    completed.sort(key=lambda annotation: (bool(annotation.get("ground_truth")), annotation.get("updated_at") or ""))
    *dropped, selected = completed
    issue = ConversionIssue("further annotations of one text", location, f"kept annotation {selected.get('id')}")
    issues += [issue] * len(dropped)
    return list(selected["result"])


def _build_document(task: JsonObject, results: list[JsonObject], position: int) -> Document:
    data = task["data"]
    text_key = _detect_text_key(data, results)
    record = {name: data[name] for name in _RECORD_FIELDS if isinstance(data.get(name), list | dict)}
    meta = {name: value for name, value in data.items() if name not in (text_key, "id", *record)}
    meta |= dict(record.get("meta", {}))
    document_id = next(value for value in (data.get("id"), task.get("id"), position) if value is not None)
    return Document.from_dict(record | {"id": str(document_id), "text": data[text_key], "meta": meta})


def _detect_text_key(data: JsonObject, results: list[JsonObject]) -> str:
    """Infer the annotated field from the quoted text: an export omits the labeling configuration that names it."""
    string_keys = [key for key, value in data.items() if isinstance(value, str)]
    if not string_keys:
        raise InputError("its data has no text.")
    region_values = [result["value"] for result in results if result.get("type") == "labels"]
    quotes = [value["text"] for value in region_values if "text" in value][:_QUOTE_SAMPLE_SIZE]
    return max(
        string_keys, key=lambda key: (sum(quote in data[key] for quote in quotes), key == "text", len(data[key]))
    )


def _parse_results(
    results: list[JsonObject], task_location: str, labels: LabelMapping, issues: list[ConversionIssue]
) -> tuple[dict[str, SpanAnnotation], list[Relation]]:
    annotations: dict[str, SpanAnnotation] = {}
    relations = []
    for position, result in enumerate(results, 1):
        location = f"{task_location}, result {position}"
        value, control_name = result.get("value", {}), str(result.get("from_name"))
        if result.get("type") == "relation":
            from_id, to_id = str(result["from_id"]), str(result["to_id"])
            if result.get("direction") == "left":
                from_id, to_id = to_id, from_id
            relations += [Relation(location, str(label), from_id, to_id) for label in result.get("labels") or [""]]
        elif offsets := _OFFSET_PAIR.fullmatch(f"{value.get('start')} {value.get('end')}"):
            # A region is described by all the results that share its id.
            new_annotation = SpanAnnotation(location, [], [(int(offsets[1]), int(offsets[2]))])
            _apply_result(annotations.setdefault(str(result.get("id", position)), new_annotation), result)
        elif labels.get_role(control_name) != "ignore":
            reason = f"results of {control_name!r:.60}, which have no offsets in plain text"
            issues.append(ConversionIssue(reason, location))
    return annotations, relations


def _apply_result(annotation: SpanAnnotation, result: JsonObject) -> None:
    value, control_name = result["value"], str(result.get("from_name"))
    if result.get("type") == "labels":
        annotation.labels += map(str, value.get("labels", ()))
        annotation.quoted_text = value.get("text") and str(value["text"])
    elif result.get("type") == "textarea" and control_name in ("holder", "entity"):
        entries = value["text"] if isinstance(value["text"], list) else [value["text"]]
        if name := " ".join(entries).strip():
            annotation.resolved_names[control_name] = name
    elif result.get("type") == "choices" and control_name == "flags":
        annotation.attributes += [(str(choice), "") for choice in value.get("choices") or ()]
    else:
        annotation.attributes += [(control_name, str(choice)) for choice in value.get("choices") or ["..."]]


def write_label_studio(documents: Iterable[Document], file: IO[bytes]) -> None:
    """Write tasks with pre-annotations, for a project that uses `LABELING_CONFIG`."""
    write_json_array(map(_build_task, documents), file)


def _build_task(document: Document) -> JsonObject:
    prediction: JsonObject = {"model_version": "opinor", "result": list(_build_results(document))}
    if confidences := [opinion.confidence for opinion in document.opinions if opinion.confidence is not None]:
        prediction["score"] = min(confidences)  # sorting by score then puts the least confident tasks first
    return {"data": {"text": document.text, **get_passthrough_fields(document)}, "predictions": [prediction]}


def _build_results(document: Document) -> Iterator[JsonObject]:
    argument_ids: dict[tuple[str, Range, str | None], str] = {}
    relations = []
    for position, opinion in enumerate(document.opinions, 1):
        expression_id = f"e{position}"
        yield from _build_expression_results(expression_id, opinion)
        arguments = [("Source", opinion.source)] if opinion.source else []
        arguments += [("Target", target) for target in opinion.targets or ()]
        for label, span in arguments:
            key = label, span.range, span.entity
            if key not in argument_ids:
                argument_ids[key] = f"a{len(argument_ids) + 1}"
                yield _build_result(argument_ids[key], span, "label", "labels", [label])
                if span.entity:
                    yield _build_result(argument_ids[key], span, "entity", "textarea", [span.entity])
            relation = {"type": "relation", "from_id": expression_id, "to_id": argument_ids[key], "direction": "right"}
            relations.append(relation)
    yield from relations


def _build_expression_results(region_id: str, opinion: Opinion) -> Iterator[JsonObject]:
    score = {} if opinion.confidence is None else {"score": opinion.confidence}
    yield _build_result(region_id, opinion.expression, "label", "labels", [opinion.kind.title()]) | score
    if opinion.polarity:
        yield _build_result(region_id, opinion.expression, "polarity", "choices", [opinion.polarity.title()])
    if flag_labels := list(get_flag_labels(opinion)):
        yield _build_result(region_id, opinion.expression, "flags", "choices", flag_labels)
    if opinion.holder:
        yield _build_result(region_id, opinion.expression, "holder", "textarea", [opinion.holder])


def _build_result(region_id: str, span: Span, control_name: str, result_type: str, entries: list[str]) -> JsonObject:
    entries_key = "text" if result_type == "textarea" else result_type  # a text area's entries replace the quoted text
    value = {"start": span.start, "end": span.end, "text": span.text} | {entries_key: entries}
    return {"id": region_id, "from_name": control_name, "to_name": "text", "type": result_type, "value": value}
