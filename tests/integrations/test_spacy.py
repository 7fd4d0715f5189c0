import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.pipeline import merge_entities
from spacy.tokens import Doc, DocBin

import opinor

TEXTS = [
    "😀 Ines Varga spoke last.\n\nShe criticized the toll.",
    "",
    "The tide turned at noon.",
    "Local fishermen oppose the charge.",
]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("opinor")
    return nlp


@pytest.fixture(scope="module")
def expected_opinions():
    return [opinor.extract(text).opinions for text in TEXTS]


def get_opinions(docs):
    return [doc._.opinor.opinions for doc in docs]


def test_opinions_have_spacy_spans(nlp):
    doc = nlp(TEXTS[0])
    opinion = doc._.opinions[-1]
    assert (opinion.source, opinion.expression[0]) == (doc.char_span(26, 29, "SOURCE"), doc[8])
    assert opinion.holder == doc._.opinor.opinions[-1].holder
    assert {("She", "SOURCE"), ("criticized", "EXPRESSION")} <= {
        (span.text, span.label_) for span in doc.spans["opinor"]
    }


def test_an_unprocessed_doc_has_none_and_an_empty_doc_an_empty_list(nlp):
    assert nlp.make_doc(TEXTS[3])._.opinions is None
    assert nlp("")._.opinions == []


def test_a_span_inside_a_token_is_expanded_and_the_record_stays_exact(nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words=["Local fishermen oppose", "the charge."], spaces=[True, False]))
    assert doc._.opinions[0].expression.text == "Local fishermen oppose"
    assert doc._.opinor.opinions[0].expression.text == "oppose"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_single_batched_and_multiprocess_results_are_equal(nlp, expected_opinions):
    assert get_opinions(map(nlp, TEXTS)) == get_opinions(nlp.pipe(TEXTS)) == expected_opinions
    assert get_opinions(nlp.pipe(TEXTS, n_process=2, batch_size=2)) == expected_opinions


def test_a_pickled_component_loads_its_own_model(nlp, expected_opinions):
    pickled = pickle.dumps(nlp.get_pipe("opinor"))
    assert len(pickled) < 1000
    assert get_opinions(pickle.loads(pickled).pipe(map(nlp.make_doc, TEXTS))) == expected_opinions


def test_a_failed_text_sets_error_in_pipe_and_raises_in_a_call(nlp, monkeypatch):
    monkeypatch.setattr("opinor.document.MAX_CHARACTERS", 40)
    failed_doc, valid_doc = nlp.pipe([TEXTS[0], TEXTS[3]])
    assert (failed_doc._.opinions, valid_doc._.opinions[0].expression.text) == (None, "oppose")
    assert "limit" in failed_doc._.opinor.error
    with pytest.raises(opinor.InputError):
        nlp(TEXTS[0])


def test_add_pipe_raises_for_an_unknown_model():
    with pytest.raises(opinor.ModelError):
        spacy.blank("en").add_pipe("opinor", config={"model": "no-such-model"})


def test_a_new_process_that_imports_only_spacy_reads_a_docbin_and_adds_the_pipe(nlp, expected_opinions, tmp_path):
    DocBin(docs=nlp.pipe(TEXTS)).to_disk(tmp_path / "docs.spacy")
    program = """
import spacy
nlp = spacy.blank("en")
print(ascii([doc._.opinor.opinions for doc in spacy.tokens.DocBin().from_disk("docs.spacy").get_docs(nlp.vocab)]))
nlp.add_pipe("opinor", config={"statements": True})
print(nlp("The port authority said that 4,200 lorries crossed the bridge in March.")._.opinions[0].kind)
"""
    completed = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert completed.stdout.splitlines() == [ascii(expected_opinions), "statement"]


def get_labelled_texts(doc):
    return [(span.text, span.label_) for span in doc.spans["opinor"]]


@pytest.mark.parametrize(
    "transform", [lambda doc: doc, Doc.copy, lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes())]
)
def test_the_span_group_follows_merge_entities(nlp, transform):
    doc = nlp(TEXTS[0])
    expected_spans = get_labelled_texts(doc)
    doc.ents = [doc.char_span(2, 12, "PERSON")]
    merged_doc = transform(merge_entities(doc))
    assert merged_doc[1].text == "Ines Varga" and ("criticized", "EXPRESSION") in expected_spans
    assert get_labelled_texts(merged_doc) == expected_spans
    assert merged_doc._.opinions[-1].expression.text == "criticized"


def test_the_span_group_follows_a_split_and_keeps_the_users_edits(nlp):
    doc = nlp(TEXTS[3])
    doc.spans["opinor"].append(doc.char_span(27, 33, "TOPIC"))
    expected_spans = get_labelled_texts(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["fisher", "men"], heads=[(doc[1], 1), doc[2]])
    assert doc.spans["opinor"][-1].text == "charge" and get_labelled_texts(doc) == expected_spans
