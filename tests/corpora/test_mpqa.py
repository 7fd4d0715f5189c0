import json
from dataclasses import replace

import pytest
from helpers.mpqa import ANNOTATIONS, TEXT, write_mpqa_corpus

from opinor import Document, InputError
from opinor.corpora.mpqa import TERMS, read_corpus
from opinor.document import LICENCE_TERMS_KEY


def test_reader_equals_the_reference_conversion_on_every_record(data):
    corpus = read_corpus(data / "mpqa-2.0")
    with (data / "mpqa-reference.jsonl").open(encoding="utf-8") as lines:
        expected = {document.id: document for document in map(Document.from_dict, map(json.loads, lines))}
    assert sorted(document.id for document in corpus.documents) == sorted(expected)
    for document in corpus.documents:
        assert replace(document, subjective=None) == replace(expected[document.id], meta={LICENCE_TERMS_KEY: TERMS})
    assert corpus.misaligned_ids == ["20020203/20.46.36-9539", "xbank/wsj_0583"]


def test_sources_targets_and_polarity_follow_the_conversion_rules(tmp_path):
    [document] = read_corpus(write_mpqa_corpus(tmp_path)).documents
    opinion, statement = document.opinions
    assert (document.id, document.text, document.sentences) == ("day/one", TEXT, ((0, 38),))
    assert (opinion.source.text, opinion.agents) == ("Café owners", ("w", "mora", "owners"))
    assert ([target.text for target in opinion.targets], opinion.polarity) == (["the toll"], "negative")
    assert (statement.kind, statement.source.text) == ("statement", "Mora")
    assert (statement.targets, statement.polarity) == (None, None)


def test_document_whose_spans_split_words_is_excluded_and_listed(tmp_path):
    corpus = read_corpus(write_mpqa_corpus(tmp_path, text="  " + TEXT))
    assert (corpus.documents, corpus.misaligned_ids) == ([], ["day/one"])


def test_error_names_the_invalid_directory_or_file(tmp_path):
    with pytest.raises(InputError, match=r"is not the MPQA 2\.0 corpus"):
        read_corpus(tmp_path)
    with pytest.raises(InputError, match=r"gateman\.mpqa\.lre\.2\.0:10: expected"):
        read_corpus(write_mpqa_corpus(tmp_path, ANNOTATIONS + "9\tcut short"))
    (tmp_path / "docs/day/one").unlink()
    with pytest.raises(InputError, match="one cannot be read"):
        read_corpus(tmp_path)
