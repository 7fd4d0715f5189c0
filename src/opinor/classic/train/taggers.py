"""Train the token-level models, and collect their out-of-fold predictions for the link classifier and reranker."""

import random
from collections.abc import Callable, Sequence
from itertools import batched, count
from typing import NamedTuple

from opinor.classic.lexicon import CountTable
from opinor.classic.linear_model import FeatureRows, LinearModel
from opinor.classic.srl import label_roles
from opinor.classic.tagging import TaggedSentence, TokenFeatures, extract_token_features, predict_spans
from opinor.classic.train.config import SOURCE_TAG_COUNT, ClassicTrainingConfig
from opinor.classic.train.crf import CrfDataset
from opinor.classic.train.dataset import ParsedDocument, SentenceExample, list_examples
from opinor.classic.train.lexicon_counts import count_patterns, count_words, pool_counts
from opinor.classic.train.maxent import train_maxent
from opinor.decoding.candidates import Floats, SpanCandidate
from opinor.progress import ProgressCallback, ignore_progress

INNER_FOLD_COUNT = 3
BATCH_SIZE = 512
MIN_WEIGHT_RANGE = 0.01
_SUBJECTIVITY_VARIANCE = 0.2


class OutOfFoldPrediction(NamedTuple):
    """A training sentence, tagged by models that were trained without its fold."""

    example: SentenceExample
    tagged: TaggedSentence
    fold: int


class TrainedTaggers(NamedTuple):
    lexicon: CountTable
    patterns: CountTable
    expression_tagger: LinearModel
    source_tagger: LinearModel
    subjectivity_classifier: LinearModel
    role_labeller: LinearModel
    out_of_fold: list[OutOfFoldPrediction]


def extract_training_features(
    documents: Sequence[ParsedDocument], config: ClassicTrainingConfig
) -> tuple[CountTable, CountTable, list[TokenFeatures]]:
    """Return the lexicon, the patterns, and each sentence's features under leave-one-document-out counts."""
    lexicon, held_out_lexicons = pool_counts([count_words(document) for document in documents])
    pattern_counts = [count_patterns(document, config.select_gold_sources) for document in documents]
    patterns, held_out_patterns = pool_counts(pattern_counts)
    features = [
        extract_token_features(example.sentence, held_out_lexicons[i], held_out_patterns[i], config.scorer_config)
        for i, document in enumerate(documents)
        for example in document.examples
    ]
    return lexicon, patterns, features


def train_taggers(
    documents: Sequence[ParsedDocument],
    config: ClassicTrainingConfig,
    role_labeller: LinearModel,
    *,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> TrainedTaggers:
    steps = count()

    def report_step() -> None:
        progress("Training the taggers", next(steps), 2 * (INNER_FOLD_COUNT + 1))

    report_step()
    lexicon, patterns, features = extract_training_features(documents, config)
    examples, folds = list_examples(documents), _assign_folds(documents, seed)
    expression_tags = list(map(config.encode_expression_tags, examples))
    expression_tagger, expressions = _cross_fit_tagger(
        [rows.expression for rows in features], expression_tags, 2 * len(config.kinds) + 1, folds, config, report_step
    )
    source_tags = list(map(config.encode_source_tags, examples))
    source_tagger, sources = _cross_fit_tagger(
        [rows.source for rows in features], source_tags, SOURCE_TAG_COUNT, folds, config, report_step
    )
    subjectivity_classifier, subjectivity = _cross_fit_subjectivity_classifier(
        examples, [rows.subjectivity for rows in features], folds, config
    )
    sentences = [example.sentence for example in examples]
    arguments = []
    for batch in batched(sentences, BATCH_SIZE, strict=False):
        arguments += label_roles(batch, role_labeller, threshold=config.scorer_config.srl_threshold)
    tagged_sentences = map(TaggedSentence, sentences, expressions, sources, arguments, subjectivity, strict=True)
    out_of_fold = list(map(OutOfFoldPrediction, examples, tagged_sentences, folds, strict=True))
    return TrainedTaggers(
        lexicon, patterns, expression_tagger, source_tagger, subjectivity_classifier, role_labeller, out_of_fold
    )


def _cross_fit_tagger(
    sentence_features: Sequence[FeatureRows],
    tags: Sequence[Sequence[int]],
    tag_count: int,
    folds: Sequence[int],
    config: ClassicTrainingConfig,
    report_step: Callable[[], None],
) -> tuple[LinearModel, list[list[SpanCandidate]]]:
    """Return a tagger trained on all sentences, and each sentence's out-of-fold candidates."""
    dataset, all_sequences = CrfDataset(sentence_features), list(enumerate(tags))
    candidates: dict[int, list[SpanCandidate]] = {}
    for fold in range(INNER_FOLD_COUNT):
        # With a single sentence, the other folds are empty.
        sequences = [(index, tags[index]) for index in range(len(tags)) if folds[index] != fold] or all_sequences
        fold_tagger = dataset.train_tagger(sequences, tag_count, variance=config.tagger_variance)
        for batch in batched((index for index in range(len(tags)) if folds[index] == fold), BATCH_SIZE, strict=False):
            predictions = predict_spans(fold_tagger, [sentence_features[i] for i in batch], config.scorer_config)
            candidates.update(zip(batch, predictions, strict=True))
        report_step()
    tagger = dataset.train_tagger(all_sequences, tag_count, variance=config.tagger_variance)
    report_step()
    return tagger.prune_features(MIN_WEIGHT_RANGE), [candidates[index] for index in range(len(tags))]


def _cross_fit_subjectivity_classifier(
    examples: Sequence[SentenceExample],
    sentence_features: Sequence[FeatureRows],
    folds: Sequence[int],
    config: ClassicTrainingConfig,
) -> tuple[LinearModel, list[Floats]]:
    """Return a classifier trained on all sentences, and each sentence's out-of-fold token probabilities."""

    def train_without_fold(excluded_fold: int | None) -> LinearModel:
        # The papers' features have no subjectivity classifier, so it is then trained on nothing.
        indices = [i for i, fold in enumerate(folds) if fold != excluded_fold and config.scorer_config.extended]
        rows = (row for i in indices for row in sentence_features[i])
        labels = [
            int(token in examples[i].subjective_tokens) for i in indices for token in range(len(examples[i].sentence))
        ]
        return train_maxent(rows, labels, 2, variance=_SUBJECTIVITY_VARIANCE)

    fold_classifiers = [train_without_fold(fold) for fold in range(INNER_FOLD_COUNT)]
    probabilities = [
        fold_classifiers[fold].predict_probabilities(rows)[:, 1]
        for rows, fold in zip(sentence_features, folds, strict=True)
    ]
    return train_without_fold(None).prune_features(MIN_WEIGHT_RANGE), probabilities


def _assign_folds(documents: Sequence[ParsedDocument], seed: int) -> list[int]:
    """Return each sentence's fold. Sentences are grouped by document, unless there are fewer documents than folds."""
    group_sizes = [len(document.examples) for document in documents if document.examples]
    if len(group_sizes) < INNER_FOLD_COUNT:
        group_sizes = [1] * sum(group_sizes)
    group_folds = [index % INNER_FOLD_COUNT for index in range(len(group_sizes))]
    random.Random(seed).shuffle(group_folds)
    return [fold for fold, group_size in zip(group_folds, group_sizes, strict=True) for _ in range(group_size)]
