"""One fold of the 2005 paper's experiment: source identification, indirect sources included."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from operator import add

from opinor.classic.autoslog import extract_pattern_features
from opinor.classic.config import ScorerConfig
from opinor.classic.features.token import extract_2005_features
from opinor.classic.lexicon import CountTable, match_lexicon
from opinor.classic.linear_model import FeatureRows, LinearModel
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.tagging import extract_token_features, predict_spans
from opinor.classic.train.config import SOURCE_TAG_COUNT, ClassicTrainingConfig
from opinor.classic.train.crf import CrfDataset
from opinor.classic.train.dataset import ParsedDocument, SentenceExample, list_examples
from opinor.classic.train.lexicon_counts import count_patterns, count_words, pool_counts
from opinor.decoding.bio_spans import encode_bio_tags
from opinor.document import Document
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.span_metrics import Scores, count_matches, sum_scores
from opinor.papers import baselines
from opinor.papers.feature_induction import induce_features
from opinor.papers.results import FoldResults
from opinor.spans import Range

PRIOR_VARIANCE = 0.25  # the paper's Gaussian prior

GoldSources = Mapping[str, Sequence[Range]]
"""The character ranges of each document's sources, by document id."""
_FeatureExtractor = Callable[[ParsedSentence, CountTable, CountTable], FeatureRows]
"""Takes a sentence, a lexicon and pattern counts."""


def run_2005_experiment(
    train: Sequence[ParsedDocument], test: Sequence[ParsedDocument], gold_sources: GoldSources
) -> FoldResults:
    def get_sources(document: Document, example: SentenceExample) -> list[Range]:
        return example.align_ranges(gold_sources[document.id])

    lexicon, held_out_lexicons = pool_counts([count_words(parsed) for parsed in train])
    pattern_counts = [count_patterns(parsed, partial(get_sources, parsed.document)) for parsed in train]
    patterns, held_out_patterns = pool_counts(pattern_counts)
    tags = encode_source_tags(train, gold_sources)
    sentences = [example.sentence for example in list_examples(test)]

    def extract_split_features(extract_features: _FeatureExtractor) -> tuple[list[FeatureRows], list[FeatureRows]]:
        train_features = [
            extract_features(example.sentence, held_out_lexicons[i], held_out_patterns[i])
            for i, parsed in enumerate(train)
            for example in parsed.examples
        ]
        return train_features, [extract_features(sentence, lexicon, patterns) for sentence in sentences]

    by_class = [baselines.find_sources_by_class(sentence) for sentence in sentences]
    by_syntax = [baselines.find_sources_by_syntax(sentence, match_lexicon(sentence, lexicon)) for sentence in sentences]
    predictions: dict[str, Sequence[Collection[Range]]] = {
        "Baseline-1": by_class,
        "Baseline-2": by_syntax,
        "Extraction patterns": [baselines.find_sources_by_patterns(sentence, patterns) for sentence in sentences],
        "Baseline-3": list(map(set.intersection, by_class, by_syntax, strict=True)),
    }
    for suffix, extractor in (("", _extract_basic_features), (" + patterns", _extract_features_with_patterns)):
        train_features, test_features = extract_split_features(extractor)
        tagger = CrfDataset(train_features).train_tagger(enumerate(tags), SOURCE_TAG_COUNT, variance=PRIOR_VARIANCE)
        predictions[f"CRF{suffix}"] = predict_best_spans(tagger, test_features)
        induced = induce_features(train_features, tags, tagger, variance=PRIOR_VARIANCE)
        expanded_features = list(map(induced.expand_features, test_features))
        predictions[f"CRF-FI{suffix}"] = predict_best_spans(induced.tagger, expanded_features)
    train_features, test_features = extract_split_features(_extract_classic_features)
    classic_variance = ClassicTrainingConfig().tagger_variance
    tagger = CrfDataset(train_features).train_tagger(enumerate(tags), SOURCE_TAG_COUNT, variance=classic_variance)
    predictions["classic"] = predict_best_spans(tagger, test_features)
    return {f"2005 {system}": score_documents(test, spans, gold_sources) for system, spans in predictions.items()}


def encode_source_tags(documents: Sequence[ParsedDocument], gold_sources: GoldSources) -> list[list[int]]:
    return [
        encode_bio_tags(len(example.sentence), [(span, 0) for span in example.align_ranges(gold_sources[document.id])])
        for document, examples in documents
        for example in examples
    ]


def predict_best_spans(tagger: LinearModel, sentence_features: Sequence[FeatureRows]) -> list[list[Range]]:
    predictions = predict_spans(tagger, sentence_features, ScorerConfig(n_best=1))
    return [[candidate.span for candidate in candidates] for candidates in predictions]


def score_documents(
    documents: Sequence[ParsedDocument], sentence_predictions: Iterable[Collection[Range]], gold_sources: GoldSources
) -> list[Scores]:
    """Return each document's counts. `sentence_predictions` has one entry per sentence, in document order."""
    predictions = iter(sentence_predictions)
    return [
        sum_scores(score_sources(example, next(predictions), gold_sources[document.id]) for example in examples)
        for document, examples in documents
    ]


def score_sources(example: SentenceExample, predicted: Collection[Range], gold_char_ranges: Sequence[Range]) -> Scores:
    """Return overlap, head and exact match counts for the `predicted` token ranges."""
    predicted_spans, gold_spans = set(predicted), set(example.align_ranges(gold_char_ranges))
    predicted_heads = list(map(example.sentence.find_head, predicted_spans))
    gold_heads = list(map(example.sentence.find_head, gold_spans))
    matched_predicted = sum(head in gold_heads for head in predicted_heads)
    matched_gold = sum(head in predicted_heads for head in gold_heads)
    span_counts = count_matches({(span,) for span in predicted_spans}, {(span,) for span in gold_spans})
    return {
        "source/overlap": span_counts["overlap"],
        "source/head": MatchCounts(matched_predicted, len(predicted_spans), matched_gold, len(gold_spans)),
        "source/exact": MatchCounts.of_sets(predicted_spans, gold_spans),
    }


def _extract_basic_features(sentence: ParsedSentence, lexicon: CountTable, patterns: CountTable) -> list[list[str]]:
    return extract_2005_features(sentence, match_lexicon(sentence, lexicon))


def _extract_features_with_patterns(sentence: ParsedSentence, lexicon: CountTable, patterns: CountTable) -> FeatureRows:
    basic_rows = _extract_basic_features(sentence, lexicon, patterns)
    return list(map(add, basic_rows, extract_pattern_features(sentence, patterns), strict=True))


def _extract_classic_features(sentence: ParsedSentence, lexicon: CountTable, patterns: CountTable) -> FeatureRows:
    return extract_token_features(sentence, lexicon, patterns, ScorerConfig()).source
