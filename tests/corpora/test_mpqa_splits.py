import pytest
from helpers.mpqa import write_mpqa_corpus

from opinor import InputError
from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import split_corpus


def test_development_set_and_folds_partition_the_original_articles(data):
    corpus = read_corpus(data / "mpqa-2.0")
    development, folds = split_corpus(corpus)
    split_ids = [*development, *(document_id for fold in folds for document_id in fold)]
    assert [len(fold) for fold in folds] == [40] * 10
    assert sorted(split_ids) == sorted(
        document.id for document in corpus.documents if document.id in corpus.original_ids
    )


def test_corpus_with_too_few_articles_is_rejected(tmp_path):
    with pytest.raises(InputError, match="this copy of the corpus has 1"):
        split_corpus(read_corpus(write_mpqa_corpus(tmp_path)))
