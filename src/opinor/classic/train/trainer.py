"""Train a classic model: the taggers, then the link classifier and reranker, then the decoder and calibration."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

from opinor.classic.linear_model import LinearModel
from opinor.classic.scorer import ClassicScorer, rerank_and_link
from opinor.classic.serialization import load_role_labeller, serialize_files, serialize_options
from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.config import ClassicTrainingConfig
from opinor.classic.train.dataset import SentenceExample, list_examples, parse_documents
from opinor.classic.train.link_classifier import train_link_classifier
from opinor.classic.train.reranker import train_reranker
from opinor.classic.train.taggers import (
    BATCH_SIZE,
    INNER_FOLD_COUNT,
    OutOfFoldPrediction,
    TrainedTaggers,
    train_taggers,
)
from opinor.document import Document
from opinor.models.manifest import ModelBundle
from opinor.progress import ProgressCallback, ignore_progress
from opinor.training.decoder_tuning import TuningExample, calibrate_confidence, tune_decoder


def train_classic(
    gold: Sequence[Document],
    development: Sequence[Document] = (),
    *,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> ModelBundle:
    """Train on `gold`, ignoring judgments.

    The decoder and the calibration are fitted on `development`, or by cross-validation on `gold` if that is empty.
    """
    config = ClassicTrainingConfig()
    if not any(opinion.kind == "statement" for document in gold for opinion in document.opinions):
        config = replace(config, kinds=("opinion",))
    documents = parse_documents([*gold, *development], progress)
    taggers = train_taggers(documents[: len(gold)], config, load_role_labeller(), seed=seed, progress=progress)
    progress("Training the link classifier", 0, 1)
    scorer = train_scorer(taggers, config)
    if development:
        tuning_examples = build_tuning_examples(scorer, list_examples(documents[len(gold) :]))
    else:
        tuning_examples = _cross_validate_scorer(taggers.out_of_fold, config, rerank=scorer.reranker is not None)
    progress("Training the link classifier", 1, 1)
    decoder_config = tune_decoder(tuning_examples, config.initial_decoder_config, progress)
    return ModelBundle(
        scorer="classic",
        options=serialize_options(scorer),
        decoder_config=decoder_config,
        calibration=calibrate_confidence(tuning_examples, decoder_config),
        training={},
        files=serialize_files(scorer),
    )


def train_scorer(taggers: TrainedTaggers, config: ClassicTrainingConfig) -> ClassicScorer:
    """Complete `taggers` with a link classifier and a reranker, both trained on their out-of-fold predictions."""
    return ClassicScorer(
        config=config.scorer_config,
        lexicon=taggers.lexicon,
        patterns=taggers.patterns,
        expression_tagger=taggers.expression_tagger,
        source_tagger=taggers.source_tagger,
        link_classifier=train_link_classifier(taggers.out_of_fold, config),
        role_labeller=taggers.role_labeller,
        subjectivity_classifier=taggers.subjectivity_classifier,
        reranker=_train_optional_reranker(taggers.out_of_fold, config),
    )


def tag_examples(scorer: ClassicScorer, examples: Sequence[SentenceExample]) -> list[TaggedSentence]:
    batches = batched((example.sentence for example in examples), BATCH_SIZE, strict=False)
    return [tagged for batch in batches for tagged in scorer.tag_sentences(batch)]


def build_tuning_examples(scorer: ClassicScorer, examples: Sequence[SentenceExample]) -> list[TuningExample]:
    return [
        TuningExample(scorer.score_candidates(tagged), example.gold_links)
        for example, tagged in zip(examples, tag_examples(scorer, examples), strict=True)
    ]


def _train_optional_reranker(
    predictions: Sequence[OutOfFoldPrediction], config: ClassicTrainingConfig
) -> LinearModel | None:
    if not config.scorer_config.extended:
        return None
    examples = ((tagged, config.select_gold_links(example)) for example, tagged, _ in predictions)
    return train_reranker(examples, config.scorer_config)


def _cross_validate_scorer(
    predictions: Sequence[OutOfFoldPrediction], config: ClassicTrainingConfig, *, rerank: bool
) -> list[TuningExample]:
    """Return tuning examples without development data: each fold, scored by classifiers trained on the others."""
    fold_models = []
    for fold in range(INNER_FOLD_COUNT):
        other_folds = [prediction for prediction in predictions if prediction.fold != fold]
        reranker = _train_optional_reranker(other_folds, config) if rerank else None
        fold_models.append((train_link_classifier(other_folds, config), reranker))
    return [
        TuningExample(rerank_and_link(tagged, *fold_models[fold], config.scorer_config), example.gold_links)
        for example, tagged, fold in predictions
    ]
