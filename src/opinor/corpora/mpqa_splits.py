"""The papers' protocol on MPQA: ten-fold cross-validation on 400 articles, and the others for development."""

import hashlib
from typing import NamedTuple

from opinor.corpora.mpqa import MpqaCorpus
from opinor.document import Document
from opinor.errors import InputError

FOLD_COUNT = 10
_CROSS_VALIDATION_SIZE = 400


class CorpusSplit(NamedTuple):
    """Document ids."""

    development: list[str]
    folds: list[list[str]]


def split_corpus(corpus: MpqaCorpus) -> CorpusSplit:
    """Split by a hash of the document ids, since the papers' own lists are unavailable."""
    document_ids = [document.id for document in corpus.documents if document.id in corpus.original_ids]
    if len(document_ids) <= _CROSS_VALIDATION_SIZE:
        raise InputError(
            f"The papers' protocol needs more than {_CROSS_VALIDATION_SIZE} of the articles in "
            f"doclist.mpqaOriginalSubset, but this copy of the corpus has {len(document_ids)}."
        )
    document_ids.sort(key=lambda document_id: hashlib.sha1(document_id.encode(), usedforsecurity=False).hexdigest())
    development_ids, test_ids = document_ids[:-_CROSS_VALIDATION_SIZE], document_ids[-_CROSS_VALIDATION_SIZE:]
    return CorpusSplit(development_ids, [test_ids[fold::FOLD_COUNT] for fold in range(FOLD_COUNT)])


def split_train_dev(corpus: MpqaCorpus) -> tuple[list[Document], list[Document]]:
    """Return the training documents of the shipped MPQA models, and the held-out development documents."""
    development_ids = set(split_corpus(corpus).development)
    train_documents = [document for document in corpus.documents if document.id not in development_ids]
    dev_documents = [document for document in corpus.documents if document.id in development_ids]
    return train_documents, dev_documents
