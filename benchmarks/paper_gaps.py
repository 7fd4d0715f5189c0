"""Run the ablations that explain results below the papers': `python benchmarks/paper_gaps.py MPQA_DIR`.

It trains on the 400 cross-validation documents, scores the development documents, and prints the ablation tables of
docs/reproduction.md.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from opinor.classic.features.token import extract_2005_features
from opinor.classic.lexicon import match_lexicon
from opinor.classic.serialization import load_scorer
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.config import SOURCE_TAG_COUNT
from opinor.classic.train.crf import CrfDataset
from opinor.classic.train.dataset import GoldLink, ParsedDocument, list_examples, parse_documents
from opinor.classic.train.lexicon_counts import count_words, pool_counts
from opinor.classic.train.trainer import build_tuning_examples, tag_examples
from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import split_corpus
from opinor.evaluation.markdown import render_markdown_table
from opinor.evaluation.span_metrics import Link, sum_scores
from opinor.models.manifest import locate_model, read_model
from opinor.papers import choi_2005, choi_2006
from opinor.papers.baselines import find_sources_by_class
from opinor.papers.published import ENTITIES_2006, LINKS_2006, LINKS_BEFORE_ILP, SOURCES_2005
from opinor.papers.results import CrossValidationResults
from opinor.papers.tables import compute_adjusted_f1
from opinor.spans import Range, contains, overlaps
from opinor.training.decoder_tuning import decode_opinion_links

type CandidateFilter = Callable[[TaggedSentence, Sequence[GoldLink]], TaggedSentence]

FORCED_SYSTEM, UNFORCED_SYSTEM = "ILP+SRL-fc-10, DEV.CONF", "ILP+SRL-f-10, DEV.CONF"


def keep_all_candidates(tagged: TaggedSentence, gold_links: Sequence[GoldLink]) -> TaggedSentence:
    return tagged


def remove_gold_statements(tagged: TaggedSentence, gold_links: Sequence[GoldLink]) -> TaggedSentence:
    """Remove the candidates that overlap a gold statement and no gold opinion."""
    expressions = [(link.expression, link.kind) for link in gold_links]
    sources = [(link.source, link.kind) for link in gold_links if link.source]

    def is_kept(span: Range, gold_spans: Iterable[tuple[Range, str]]) -> bool:
        return {kind for gold_span, kind in gold_spans if overlaps(span, gold_span)} != {"statement"}

    return tagged._replace(
        expressions=[candidate for candidate in tagged.expressions if is_kept(candidate.span, expressions)],
        sources=[candidate for candidate in tagged.sources if is_kept(candidate.span, sources)],
        arguments=[role for role in tagged.arguments if is_kept((role.verb, role.verb + 1), expressions)],
    )


def keep_opinion_sentences(tagged: TaggedSentence, gold_links: Sequence[GoldLink]) -> TaggedSentence:
    has_opinion = any(link.kind == "opinion" for link in gold_links)
    return tagged if has_opinion else tagged._replace(expressions=[], sources=[], arguments=[])


def keep_roles_of_best_expressions(tagged: TaggedSentence, gold_links: Sequence[GoldLink]) -> TaggedSentence:
    best_tokens = {token for candidate in tagged.expressions if candidate.rank == 1 for token in range(*candidate.span)}
    return tagged._replace(arguments=[argument for argument in tagged.arguments if argument.verb in best_tokens])


def run_ablation(
    scorers: choi_2006.PaperScorers,
    test: Sequence[ParsedDocument],
    filter_candidates: CandidateFilter = keep_all_candidates,
) -> CrossValidationResults:
    examples = list_examples(test)
    tagged_sentences = [
        filter_candidates(tagged, example.gold_links)
        for tagged, example in zip(tag_examples(scorers.with_srl, examples), examples, strict=True)
    ]
    results = choi_2006.score_2006_systems(test, tagged_sentences, scorers, choi_2006.PUBLISHED_DECODER_CONFIGS)
    return CrossValidationResults([results])


def render_2006_tables(train: Sequence[ParsedDocument], test: Sequence[ParsedDocument]) -> Iterator[str]:
    scorers = choi_2006.train_paper_scorers(train)
    statement_scorers = choi_2006.train_paper_scorers(list(map(choi_2006.relabel_statements_as_opinions, train)))
    ablations = {
        "As run": run_ablation(scorers, test),
        "Kind given": run_ablation(statement_scorers, test, remove_gold_statements),
        "Statements count": run_ablation(statement_scorers, list(map(choi_2006.relabel_statements_as_opinions, test))),
        "Opinion sentences": run_ablation(scorers, test, keep_opinion_sentences),
    }
    rows = []
    for system, published in (LINKS_2006 | {"1-best pairs": LINKS_BEFORE_ILP}).items():
        # Only the SRL baselines fall below the paper by exact match.
        for match in published if system.startswith("SRL") else ["overlap"]:
            f1 = [compute_adjusted_f1(results.sum_counts(system, f"link/{match}")) for results in ablations.values()]
            rows.append([system, f"link, {match}", *format_values([published[match].f1, *f1])])
    for system, published in ENTITIES_2006.items():
        for unit, metrics in published.items():
            f1 = [results.sum_counts(system, f"{unit}/overlap").f1 for results in ablations.values()]
            rows.append([system, unit, *format_values([metrics.f1, *f1])])
    yield render_markdown_table(["System", "Unit", "Paper", *ablations], rows)

    role_ablations = {
        "Every verb": ablations["As run"],
        "Verbs in 1-best expressions": run_ablation(scorers, test, keep_roles_of_best_expressions),
    }
    rows = []
    for name, results in role_ablations.items():
        link_counts = [results.sum_counts(system, "link/overlap") for system in (UNFORCED_SYSTEM, FORCED_SYSTEM)]
        srl_precision = results.sum_counts("SRL", "link/overlap").precision
        rows.append([name, *format_values([srl_precision, *map(compute_adjusted_f1, link_counts)])])
    yield render_markdown_table(["Roles of", "V-A0 pairs that are links, %", "F1, not forced", "F1, forced"], rows)


def find_maximal_phrases(sentence: ParsedSentence) -> set[Range]:
    """Return Baseline-1's phrases, without appositions, non-initial conjuncts and nested phrases."""
    phrases = find_sources_by_class(sentence)
    spans = {span for span in phrases if sentence.deps[sentence.find_head(span)] not in ("appos", "conj")}
    return {span for span in spans if not any(other != span and contains(other, span) for other in spans)}


def render_2005_table(
    train: Sequence[ParsedDocument], test: Sequence[ParsedDocument], gold_sources: choi_2005.GoldSources
) -> str:
    with_statements = {}
    for document, _ in (*train, *test):
        linked_sources = (opinion.source.range for opinion in document.opinions if opinion.source)
        with_statements[document.id] = sorted({*gold_sources[document.id], *linked_sources})
    train = train[::2]
    lexicon, held_out_lexicons = pool_counts([count_words(document) for document in train])
    dataset = CrfDataset(
        [
            extract_2005_features(example.sentence, match_lexicon(example.sentence, held_out_lexicon))
            for document, held_out_lexicon in zip(train, held_out_lexicons, strict=True)
            for example in document.examples
        ]
    )
    sentences = [example.sentence for example in list_examples(test)]
    test_features = [extract_2005_features(sentence, match_lexicon(sentence, lexicon)) for sentence in sentences]

    def compute_f1_scores(predictions: Iterable[Collection[Range]], gold: choi_2005.GoldSources) -> list[float]:
        return [counts.f1 for counts in sum_scores(choi_2005.score_documents(test, predictions, gold)).values()]

    def evaluate_crf(gold: choi_2005.GoldSources) -> list[float]:
        tags = choi_2005.encode_source_tags(train, gold)
        tagger = dataset.train_tagger(enumerate(tags), SOURCE_TAG_COUNT, variance=choi_2005.PRIOR_VARIANCE)
        return compute_f1_scores(choi_2005.predict_best_spans(tagger, test_features), gold)

    f1_by_system = {
        "Baseline-1, paper": [metrics.f1 for metrics in SOURCES_2005["Baseline-1"].values()],
        "Baseline-1, as run": compute_f1_scores(map(find_sources_by_class, sentences), gold_sources),
        "Baseline-1, statements count": compute_f1_scores(map(find_sources_by_class, sentences), with_statements),
        "Baseline-1, whole phrases": compute_f1_scores(map(find_maximal_phrases, sentences), gold_sources),
        "Baseline-1, both": compute_f1_scores(map(find_maximal_phrases, sentences), with_statements),
        "CRF, paper": [metrics.f1 for metrics in SOURCES_2005["CRF"].values()],
        "CRF, as run": evaluate_crf(gold_sources),
        "CRF, statements count": evaluate_crf(with_statements),
    }
    rows = [[system, *format_values(f1)] for system, f1 in f1_by_system.items()]
    return render_markdown_table(["System", "Overlap", "Head", "Exact"], rows)


def classify_errors(predicted_links: Sequence[Link], gold_links: Sequence[GoldLink]) -> Iterator[str]:
    """Yield the category of each false negative and false positive link, by overlap match."""
    gold_opinions = [link for link in gold_links if link.kind == "opinion"]
    for _, gold_expression, gold_source in gold_opinions:
        sources = [source for expression, source in predicted_links if overlaps(expression, gold_expression)]
        if gold_source and not any(source and overlaps(source, gold_source) for source in sources):
            cause = "another source" if any(sources) else "no source given" if sources else "expression not found"
            yield f"Missed: {cause}"
    for expression, source in predicted_links:
        gold_sources = [link.source for link in gold_opinions if overlaps(link.expression, expression)]
        if not source or any(gold_source and overlaps(gold_source, source) for gold_source in gold_sources):
            continue
        if gold_sources:
            yield "False: another source" if any(gold_sources) else "False: gold has no source"
        elif any(overlaps(link.expression, expression) for link in gold_links):
            yield "False: a statement"
        else:
            yield "False: no expression there"


def render_classic_error_table(test: Sequence[ParsedDocument]) -> str:
    model_directory = locate_model("classic")
    model, error_counts = read_model(model_directory), Counter()
    for candidates, gold_links in build_tuning_examples(load_scorer(model, model_directory), list_examples(test)):
        error_counts.update(classify_errors(decode_opinion_links(candidates, model.decoder_config), gold_links))
    rows = [[category, str(count)] for category, count in error_counts.most_common()]
    return render_markdown_table(["Error", "Links"], rows)


def format_values(values: Iterable[float]) -> list[str]:
    return [f"{value:.1f}" for value in values]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mpqa", type=Path, metavar="MPQA_DIR")
    corpus = read_corpus(parser.parse_args().mpqa)
    development_ids, fold_ids = split_corpus(corpus)
    documents_by_id = {document.id: document for document in corpus.documents}
    train = parse_documents([documents_by_id[document_id] for fold in fold_ids for document_id in fold])
    test = parse_documents([documents_by_id[document_id] for document_id in development_ids])
    tables = [
        *render_2006_tables(train, test),
        render_2005_table(train, test, corpus.all_sources),
        render_classic_error_table(test),
    ]
    print(*tables, sep="\n\n")


if __name__ == "__main__":
    main()
