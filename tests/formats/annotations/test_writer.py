import json
import ntpath
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from helpers.annotations import find_span

from opinor import Document, InputError, Opinion
from opinor.evaluation.stance_metrics import StanceCounts, count_stance_matches
from opinor.formats.annotations import read_annotations, write_annotations

TEXT = "😀 Ines Varga praised the toll,\r\n\r\nthe\u2028bridge and\therself.\nShe said it is feared."


def make_span(phrase, entity=None):
    return replace(find_span(TEXT, phrase), entity=entity)


OPINIONS = (
    Opinion(
        make_span("praised"),
        make_span("Ines Varga"),
        "opinion",
        (make_span("the toll,\r\n\r\nthe\u2028bridge"), make_span("herself")),
        "mixed",
    ),
    Opinion(make_span("said"), make_span("She"), "statement"),
    Opinion(make_span("is feared"), None, "opinion", (), "negative"),
)
DOCUMENT_IDS = ["../../up", "A.txt", "a.txt", "a-3", "", "x" * 300, "documents.json"]
DOCUMENTS = [
    Document(document_id, TEXT, OPINIONS, {"date": "2026-03-02"}, sentences=((0, 5),)) for document_id in DOCUMENT_IDS
]


@pytest.mark.parametrize("name", ["brat", "tasks.json", "out.jsonl", "out.jsonl.gz"])
def test_round_trip_preserves_documents(tmp_path, name):
    write_annotations(DOCUMENTS, tmp_path / name, report=pytest.fail)
    actual = read_annotations(tmp_path / name, report=pytest.fail)
    assert sorted(actual, key=lambda document: document.id) == sorted(DOCUMENTS, key=lambda document: document.id)
    assert {path.name for path in tmp_path.iterdir()} <= {name, "tasks.config.xml"}


def test_brat_output_has_one_line_per_annotation_with_its_quoted_text(tmp_path):
    write_annotations(DOCUMENTS[1:2], tmp_path)
    lines = (tmp_path / "A.ann").read_bytes().decode().splitlines()
    assert lines[:6] == [
        "T1\tOpinion 13 20\tpraised",
        "T2\tSource 2 12\tInes Varga",
        "T3\tTarget 21 30;34 37;38 44\tthe toll, the bridge",
        "T4\tTarget 49 56\therself",
        "E1\tOpinion:T1 Source:T2 Target:T3 Target2:T4",
        "A1\tPolarity E1 Mixed",
    ]


def test_labeling_configuration_declares_every_label_used(tmp_path):
    write_annotations(DOCUMENTS[:1], tmp_path / "tasks.json")
    view = ElementTree.parse(tmp_path / "tasks.config.xml").getroot()
    offered = {
        (control.get("name"), control.get("toName"), label.get("value")) for control in view for label in control
    }
    (task,) = json.loads((tmp_path / "tasks.json").read_text())
    regions = [result for result in task["predictions"][0]["result"] if result["type"] != "relation"]
    used = {(region["from_name"], region["to_name"], region["value"][region["type"]][0]) for region in regions}
    assert len(used) == 7 and used <= offered


def test_a_correction_in_label_studio_replaces_the_prediction(tmp_path):
    write_annotations(DOCUMENTS[:1], tmp_path / "tasks.json")
    (task,) = json.loads((tmp_path / "tasks.json").read_text())
    kept = [result for result in task["predictions"][0]["result"] if result.get("id") != "e3"]
    (tmp_path / "export.json").write_text(json.dumps([task | {"id": 1, "annotations": [{"result": kept}]}]))
    assert read_annotations(tmp_path / "export.json") == [replace(DOCUMENTS[0], opinions=OPINIONS[:2])]


@pytest.mark.parametrize("name", ["brat", "tasks.json"])
def test_failed_documents_and_unsupported_fields_are_reported(tmp_path, name):
    named = Document("named", TEXT, (replace(OPINIONS[1], via=("Ines Varga",)),))
    issues = []
    write_annotations([Document("bad", "", error="unreadable"), named], tmp_path / name, report=issues.extend)
    assert [(issue.where, issue.is_failure) for issue in issues] == [
        ("document 'bad'", True),
        ("document 'named'", False),
    ]
    assert [document.id for document in read_annotations(tmp_path / name)] == ["named"]


@pytest.mark.parametrize("name", ["brat", "tasks.json"])
def test_interrupted_write_leaves_no_documents(tmp_path, name):
    def generate_documents():
        yield DOCUMENTS[0]
        raise InputError("cut short")

    with pytest.raises(InputError, match="cut short"):
        write_annotations(generate_documents(), tmp_path / name)
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} <= {"tasks.config.xml"}


STANCE_ROWS = (
    Opinion(
        make_span("praised"), make_span("Ines Varga"), targets=(make_span("herself", "Inés Varga"),), holder="Inés"
    ),
    Opinion(make_span("bridge"), None, "judgment", (make_span("herself", "Mara: Voss"),), "negative", by_author=True),
    Opinion(make_span("said"), make_span("She"), "judgment", (), "neutral", holder="Ines Varga", by_author=True),
    Opinion(make_span("is feared"), targets=None),
)


def get_entities(document):
    return [[target.entity for target in opinion.targets or ()] for opinion in document.opinions]


@pytest.mark.parametrize("name", ["brat", "tasks.json"])
def test_round_trip_preserves_judgments_holders_entities_and_null_targets(tmp_path, name):
    expected = Document("a", TEXT, STANCE_ROWS)
    write_annotations([expected], tmp_path / name, report=pytest.fail)
    [actual] = read_annotations(tmp_path / name, report=pytest.fail)
    assert actual == expected
    assert get_entities(actual) == [["Inés Varga"], ["Mara: Voss"], [], []]  # Span equality ignores `entity`


@pytest.mark.parametrize("name", ["brat", "tasks.json"])
def test_round_trip_preserves_every_stance_of_the_open_corpus(data, tmp_path, name):
    gold = {document.id: document for document in read_annotations(data / "open-corpus/dev.jsonl")[::3]}
    write_annotations(gold.values(), tmp_path / name, report=pytest.fail)
    documents = read_annotations(tmp_path / name, report=pytest.fail)
    counts = sum((count_stance_matches(document, gold[document.id]) for document in documents), StanceCounts())
    assert (len(documents), counts.holder.f1, counts.entity.f1) == (len(gold), 100, 100)


def test_target_added_in_brat_overrides_the_unannotated_flag(tmp_path):
    write_annotations([Document("a", TEXT, STANCE_ROWS[3:])], tmp_path)
    with (tmp_path / "a.ann").open("a") as file:
        file.write("T9\tTarget 21 29\tthe toll\nR1\tTarget Arg1:E1 Arg2:T9\n")
    assert read_annotations(tmp_path)[0].opinions[0].targets == (make_span("the toll"),)


def test_line_break_in_a_holder_cannot_add_a_brat_line(tmp_path):
    write_annotations([Document("a", TEXT, (replace(STANCE_ROWS[0], holder="Ines\nA9\tByAuthor E1"),))], tmp_path)
    [opinion] = read_annotations(tmp_path, report=pytest.fail)[0].opinions
    assert (opinion.holder, opinion.by_author) == ("Ines A9 ByAuthor E1", False)


def test_brat_file_names_are_not_reserved_on_windows(tmp_path):
    document_ids = ["con", "NUL.txt", "Com1", "lpt9", "aux.", "prn", "con-1"]
    write_annotations([Document(document_id, TEXT) for document_id in document_ids], tmp_path)
    assert [path.name for path in tmp_path.iterdir() if ntpath.isreserved(path.name)] == []
    assert sorted(document.id for document in read_annotations(tmp_path)) == sorted(document_ids)
