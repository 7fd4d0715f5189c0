"""Score models and two spaCy rules on the papers' task: expressions and sources in MPQA's development documents.

It needs the extra `benchmarks`.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rules

import opinor
from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import split_train_dev
from opinor.decoding.candidates import Candidates, Scorer
from opinor.document import Document, Opinion, Span
from opinor.evaluation.evaluate import evaluate_documents
from opinor.evaluation.markdown import render_markdown_table
from opinor.text.sentences import split_windows

_METRIC_NAMES = ("link/overlap", "link/exact", "expression/overlap", "source/overlap")
_RULES = {"textacy": rules.extract_quotations, "Subject of a reporting verb": rules.extract_reporting_subjects}


class CachingScorer:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._cache = scorer, {}

    def propose_candidates(self, sentences: Sequence[str]) -> list[Candidates]:
        if uncached := [sentence for sentence in sentences if sentence not in self._cache]:
            self._cache.update(zip(uncached, self._scorer.propose_candidates(uncached), strict=True))
        return [self._cache[sentence] for sentence in sentences]


def decode_greedily(scorer: Scorer, document: Document) -> Document:
    """Take the best tag sequence, and give each of its expressions its most probable source, or none."""
    opinions, windows = [], list(split_windows(document.text))
    for window, candidates in zip(windows, scorer.propose_candidates([w.text for w in windows]), strict=True):
        sources = [*(Span.of(document.text, window.to_document_range(span)) for span, *_ in candidates.sources), None]
        for expression, links, null in zip(candidates.expressions, candidates.link, candidates.no_source, strict=True):
            if expression.rank == 1 and window.owns_expression(expression.span):
                span = Span.of(document.text, window.to_document_range(expression.span))
                opinions.append(Opinion(span, sources[np.nanargmax([*links, null])], expression.kind))
    return replace(document, opinions=tuple(opinions))


def apply_rule(rule: Callable, documents: Sequence[Document]) -> list[Document]:
    parses = rules.parse_texts(document.text for document in documents)
    return [
        replace(document, opinions=tuple(Opinion(*map(partial(Span.of, doc.text), link)) for link in rule(doc)))
        for document, doc in zip(documents, parses, strict=True)
    ]


def build_row(label: str, predicted: Sequence[Document], gold: Sequence[Document]) -> list[str]:
    metrics = evaluate_documents(predicted, gold)
    scores = (metrics[name] for name in _METRIC_NAMES)
    return [label, *("{:.1f} ({:.1f} to {:.1f})".format(score["f"], *score["interval"]) for score in scores)]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("mpqa", type=Path, metavar="MPQA_DIR")
parser.add_argument("models", nargs="+", metavar="MODEL")
args = parser.parse_args()
_, development = split_train_dev(read_corpus(args.mpqa))

rows = []
for model_name in args.models:
    extractor = opinor.load(model_name)
    extractor = replace(extractor, scorer=CachingScorer(extractor.scorer))
    rows.append(build_row(f"`{model_name}`", list(extractor.pipe(development)), development))
    greedy_documents = [decode_greedily(extractor.scorer, document) for document in development]
    rows.append(build_row(f"`{model_name}`, greedy", greedy_documents, development))
rows += [build_row(label, apply_rule(rule, development), development) for label, rule in _RULES.items()]
print(render_markdown_table(["F1", *_METRIC_NAMES], rows))
