"""Every interface passes the author to the extractor, and filters and outputs judgments in the same way."""

import json
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest
import spacy
from helpers.batch import FIRST_PERSON_TEXT, cache_models  # noqa: F401
from helpers.input_files import write_jsonl
from spacy.tokens import Doc

from opinor import InputError, Opinion, Span, extract_frame
from opinor.pipeline import extractor

ROW = {"text": FIRST_PERSON_TEXT, "Byline": "Mara Voss", "respondent": "Piers Lund"}
JUDGMENT_TEXT = "He is a liar."
JUDGMENT = Opinion(
    Span.of(JUDGMENT_TEXT, (6, 12)),
    kind="judgment",
    targets=(replace(Span.of(JUDGMENT_TEXT, (0, 2)), entity="Piers Lund"),),
    polarity="negative",
    confidence=0.9,
    by_author=True,
)


@pytest.fixture
def predict_judgment(monkeypatch):
    """Make every document's unfiltered prediction `JUDGMENT`, whatever the model."""
    monkeypatch.setattr(extractor, "score_rows", lambda *_: [JUDGMENT])


@pytest.fixture
def register_author_extension():
    Doc.set_extension("author", default=None)
    yield
    Doc.remove_extension("author")


def create_pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("opinor", config=config)
    return nlp


@pytest.mark.parametrize(("author_column", "expected_holder"), [(None, "Mara Voss"), ("Respondent", "Piers Lund")])
def test_every_interface_names_the_author(run, tmp_path, author_column, expected_holder):
    options = ["--author-column", author_column] if author_column else []
    record = json.loads(run("extract", write_jsonl(tmp_path / "in.jsonl", [ROW]), *options).out)
    assert record["opinions"][0]["holder"] == expected_holder and record["opinions"][0]["by_author"]
    for library in (pd, pl):
        table = extract_frame(library.DataFrame([ROW]), author_column=author_column)
        assert set(zip(table["holder"], table["by_author"], strict=True)) == {(expected_holder, True)}
    nlp = create_pipeline(author_column=author_column)
    doc = nlp.make_doc(FIRST_PERSON_TEXT)
    doc.user_data.update(ROW)
    assert {(opinion.holder, opinion.by_author) for opinion in nlp(doc)._.opinions} == {(expected_holder, True)}


def test_a_doc_extension_names_the_author(register_author_extension):
    nlp = create_pipeline()
    docs = [nlp.make_doc(FIRST_PERSON_TEXT) for _ in range(2)]
    docs[0]._.author = "Mara Voss"
    assert [doc._.opinions[0].holder for doc in nlp.pipe(docs)] == ["Mara Voss", None]


def test_a_numeric_author_column_may_have_gaps_and_may_be_the_id_column():
    frame = pd.DataFrame({"text": [FIRST_PERSON_TEXT] * 2, 0: [17, None]})
    table = extract_frame(frame, id_column=0, author_column=0)
    assert table["holder"].iloc[0] == "17" and pd.isna(table["holder"].iloc[-1])


def test_a_missing_author_column_is_rejected():
    for library in (pd, pl):
        with pytest.raises(InputError, match=r"no column 'writer' for author_column=.*'Byline', 'respondent'"):
            extract_frame(library.DataFrame([ROW]), author_column="writer")
    with pytest.raises(InputError, match=r"no column 'writer'.*Doc extension"):
        create_pipeline(author_column="writer")(FIRST_PERSON_TEXT)


@pytest.mark.usefixtures("predict_judgment")
def test_every_interface_outputs_a_judgment_with_its_target_entity(run):
    _, stdout, stderr = run("extract", "--text", JUDGMENT_TEXT)
    assert json.loads(stdout)["opinions"] == [JUDGMENT.to_dict()] and "1 judgment (1 held by the author)" in stderr
    for library in (pd, pl):
        table = extract_frame(library.DataFrame({"text": [JUDGMENT_TEXT]}))
        assert (list(table["kind"]), list(table["by_author"])) == (["judgment"], [True])
        assert "Piers Lund" in table["target_entity"][0]
    doc = create_pipeline()(JUDGMENT_TEXT)
    (opinion,) = doc._.opinions
    assert (opinion.kind, opinion.by_author, opinion.target_entities) == ("judgment", True, ("Piers Lund",))
    assert doc.spans["opinor"][0].kb_id_ == "Piers Lund"


@pytest.mark.usefixtures("predict_judgment")
def test_every_interface_can_omit_judgments(run):
    _, stdout, stderr = run("extract", "--text", JUDGMENT_TEXT, "--no-judgments")
    assert json.loads(stdout)["opinions"] == [] and "1 judgment hidden by --no-judgments" in stderr
    assert extract_frame(pl.DataFrame({"text": [JUDGMENT_TEXT]}), judgments=False)["kind"].to_list() == [None]
    assert create_pipeline(judgments=False)(JUDGMENT_TEXT)._.opinions == []
