"""Train a neural model on annotated documents."""

import math
import random
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from itertools import batched, chain
from pathlib import Path

import torch

from opinor.decoding.calibration import IDENTITY_CALIBRATION
from opinor.decoding.objective import DecoderConfig
from opinor.document import Document, Kind
from opinor.models.manifest import ModelBundle
from opinor.neural.onnx_runtime import OnnxNetwork
from opinor.neural.scorer import OPTIONAL_OUTPUTS, OUTPUT_BY_KIND, NeuralScorer, ScorerThresholds
from opinor.neural.serialization import (
    NETWORK_VERSION,
    attach_adapter,
    merge_adapter,
    serialize_adapter,
    serialize_graphs,
)
from opinor.neural.tokenization import SubwordTokenizer, Words, split_words
from opinor.neural.train.activation_statistics import measure_activation_ranges
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.neural.train.dataset import AnnotatedWindow, TrainingExample, annotate_windows, build_gold_examples
from opinor.neural.train.distillation import distil_examples
from opinor.neural.train.initialization import BaseModel, Initialization
from opinor.neural.train.loop import Schedule, fit_network
from opinor.neural.train.pruning import prune_encoder
from opinor.neural.train.soft_labels import fill_unannotated
from opinor.neural.train.subword_features import compute_subword_features
from opinor.neural.train.torch_model import TorchNetwork
from opinor.neural.types import EncoderWeights
from opinor.pipeline.row_confidence import RowCalibration
from opinor.progress import ProgressCallback, ignore_progress
from opinor.text.sentences import split_windows
from opinor.training.decoder_tuning import (
    MIN_TUNING_OPINIONS,
    TuningExample,
    calibrate_confidence,
    score_decoder_config,
    tune_decoder,
)

# Source candidates have zero scores of their own, so their coefficients have no effect.
_INITIAL_DECODER_CONFIG = DecoderConfig(
    discard_expression=2.1, keep_link=0.7, discard_link=0, shared_source=0, no_source=1.4, statement=0.7
)
_TUNED_COEFFICIENTS = ("keep_expression", "discard_expression", "keep_link", "no_source", "statement")
_THRESHOLDS = ScorerThresholds(max_target_count=None)
# The heads are a tenth of a compact network's time, and the decoder does not select less probable expressions.
_COMPACT_THRESHOLDS = replace(_THRESHOLDS, min_expression_probability=0.35)

_LORA_RANK = 32
_DROPOUT = 0.1
_LEARNING_RATE, _FULL_FINE_TUNING_RATE, _PRUNED_RATE = 4e-4, 1.5e-4, 1e-3
_HEAD_RATE, _EMBEDDING_RATE = 1e-3, 3e-4
_BASE_MODEL_RATE_DIVISOR = 3
_MIN_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 400, 4, 40
_MIN_BATCH, _REFERENCE_BATCH, _MAX_BATCH = 256, 3072, 12288  # positions
_SAMPLE_SIZE, _MIN_SAMPLE_SIZE_FOR_RANGES = 768, 300
_INFERENCE_BATCH_SIZE = 256
_MAX_NARROW_WIDTH = 192


def train_neural(
    gold: Sequence[Document],
    development: Sequence[Document],
    config: NeuralTrainingConfig,
    *,
    checkpoint_directory: Path,
    texts_without_judgments: Collection[str] = (),
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> ModelBundle:
    """Training resumes from `checkpoint_directory` if this run has started before."""
    teacher = BaseModel.load(config.teacher) if config.teacher else None
    initialization = Initialization.load(config.initial_model)
    base_model = initialization.base_model
    dev_windows = [window for document in development for window in annotate_windows(document)]
    examples = [
        example
        for document in gold
        for example in build_gold_examples(document, annotates_judgments=document.text not in texts_without_judgments)
    ]
    outputs = _find_annotated_outputs(gold)
    if parent := teacher or base_model:
        _complete_gold(examples, outputs, parent.scorer, fills_heads=not teacher, progress=progress)
        outputs = [name for name in OPTIONAL_OUTPUTS if name in outputs or name in parent.scorer.outputs]
    sentences = _collect_sentences(examples, config.unlabelled, dev_windows)
    if teacher:
        cache_directory = config.label_cache_directory or checkpoint_directory
        examples += distil_examples(
            teacher, sentences, examples, config, seed=seed, cache_directory=cache_directory, progress=progress
        )

    encoder, frozen_encoder_name = initialization.encoder, initialization.frozen_encoder_name
    sample = list(map(split_words, sentences[:: 1 + len(sentences) // _SAMPLE_SIZE]))
    subword_features = None
    if config.pruned_shape:
        encoder = merge_adapter(encoder)
        if not encoder.is_compact:
            special_ids = SubwordTokenizer(encoder.tokenizer_path).special_ids
            embeddings = encoder.weights["pieces.weight"]
            subword_features = compute_subword_features(TorchNetwork(encoder).eval(), embeddings, special_ids)
        encoder = prune_encoder(encoder, config.pruned_shape, sample, checkpoint_directory)
        frozen_encoder_name = None
    torch.manual_seed(seed)
    # A teacher's labels are many and soft: they need no dropout, and suffice to train the embeddings too.
    # Pruned embeddings have lost dimensions, and are trained in any case.
    network = TorchNetwork(
        encoder,
        lora_rank=_LORA_RANK if frozen_encoder_name else 0,
        dropout=(0 if teacher else _DROPOUT) if config.dropout is None else config.dropout,
        trains_embeddings=bool(teacher or config.pruned_shape) and not frozen_encoder_name,
        subword_features=subword_features,
    )
    tokenizer = SubwordTokenizer(encoder.tokenizer_path, is_compact=encoder.is_compact)
    decoder_config = base_model.model.decoder_config if base_model else _INITIAL_DECODER_CONFIG
    thresholds = _COMPACT_THRESHOLDS if encoder.is_compact else _THRESHOLDS
    schedule = _build_schedule(config, initialization, examples, seed)

    def score_network() -> float:
        scorer = NeuralScorer(tokenizer, network, outputs, thresholds)
        return score_decoder_config(_build_tuning_examples(scorer, dev_windows), decoder_config)

    fit_network(
        network,
        tokenizer,
        examples,
        schedule,
        score_network=score_network if dev_windows else None,
        checkpoint_path=checkpoint_directory / "checkpoint.safetensors",
        progress=progress,
    )

    files, graphs = _serialize_network(encoder, network, sample, is_adapter=bool(frozen_encoder_name))
    quantized_scorer = NeuralScorer(tokenizer, OnnxNetwork(graphs), outputs, thresholds)
    tuning_examples = _build_tuning_examples(quantized_scorer, dev_windows)
    decoder_config = tune_decoder(tuning_examples, decoder_config, progress, names=_TUNED_COEFFICIENTS)
    calibration = base_model.model.calibration if base_model else IDENTITY_CALIBRATION
    return ModelBundle(
        scorer="neural",
        options={
            "network": NETWORK_VERSION,
            "pretrained": frozen_encoder_name,
            "heads": encoder.head_count,
            "epsilon": encoder.epsilon,
            "compact": encoder.is_compact,
            "outputs": outputs,
            "thresholds": asdict(thresholds),
        },
        decoder_config=decoder_config,
        calibration=calibrate_confidence(tuning_examples, decoder_config) if tuning_examples else calibration,
        row_calibration=_get_initial_row_calibration(base_model, outputs),
        training={
            "held_out_documents": len(development),
            "epochs": schedule.epochs,
            "distilled_words": sum(sentence.count(" ") + 1 for sentence in sentences) if teacher else 0,
            "terms": [*initialization.licence_terms, *(teacher.model.training["terms"] if teacher else ())],
        },
        files=files,
    )


def _get_initial_row_calibration(base_model: BaseModel | None, outputs: Collection[str]) -> RowCalibration | None:
    """Return the calibration that applies unless the development data suffices to fit one."""
    if "targets" not in outputs:
        return None
    return (base_model and base_model.model.row_calibration) or RowCalibration()


def split_held_out(gold: Sequence[Document], seed: int) -> tuple[Sequence[Document], Sequence[Document]]:
    """Hold out a tenth of the documents for development, unless that is too little to tune on."""
    shuffled = random.Random(seed).sample(gold, len(gold))
    held_out, remaining = shuffled[: len(gold) // 10], shuffled[len(gold) // 10 :]
    held_out_count, remaining_count = (
        sum(opinion.kind != "statement" for document in split for opinion in document.opinions)
        for split in (held_out, remaining)
    )
    return (remaining, held_out) if MIN_TUNING_OPINIONS <= held_out_count < remaining_count else (gold, ())


def _find_annotated_outputs(gold: Sequence[Document]) -> list[str]:
    opinions = [opinion for document in gold for opinion in document.opinions]
    is_annotated = {
        output: any(opinion.kind == kind for opinion in opinions) for kind, output in OUTPUT_BY_KIND.items()
    }
    is_annotated["targets"] = any(opinion.targets for opinion in opinions)
    is_annotated["polarity"] = any(opinion.polarity for opinion in opinions)
    is_annotated["via"] = any(opinion.via or opinion.agents for opinion in opinions)
    return [name for name in OPTIONAL_OUTPUTS if is_annotated[name]]


def _complete_gold(
    examples: Sequence[TrainingExample],
    annotated_outputs: Collection[str],
    parent: NeuralScorer,
    *,
    fills_heads: bool,
    progress: ProgressCallback,
) -> None:
    """Let `parent` label what the gold does not annotate.

    A teacher labels these sentences again anyway, so masked heads need no filling. Untagged words are not masked.
    """
    groups: dict[tuple[Kind, ...], list[TrainingExample]] = {}
    for example in examples:
        is_missing: dict[Kind, bool] = {
            "statement": "statements" not in annotated_outputs,
            "judgment": not example.annotates_judgments,
        }
        kinds = tuple(kind for kind in is_missing if is_missing[kind] and OUTPUT_BY_KIND[kind] in parent.outputs)
        if kinds or (fills_heads and example.has_masked_heads()):
            groups.setdefault(kinds, []).append(example)
    batches = [
        (kinds, batch)
        for kinds, group in groups.items()
        for batch in batched(group, _INFERENCE_BATCH_SIZE, strict=False)
    ]
    for done_count, (kinds, batch) in enumerate(batches, 1):
        fill_unannotated(batch, parent, kinds)
        progress("Labelling what the gold does not annotate", done_count, len(batches))


def _collect_sentences(
    examples: Sequence[TrainingExample], unlabelled: Sequence[Document], dev_windows: Sequence[AnnotatedWindow]
) -> list[str]:
    """Return each distinct sentence, except those of the development documents."""
    texts = chain(
        ("".join(example.words) for example in examples),
        (window.text for document in unlabelled for window in split_windows(document.text)),
    )
    dev_texts = {annotated.window.text for annotated in dev_windows}
    return [text for text in dict.fromkeys(texts) if text not in dev_texts]


def _build_schedule(
    config: NeuralTrainingConfig, initialization: Initialization, examples: Sequence[TrainingExample], seed: int
) -> Schedule:
    word_count = sum(len(example.words) for example in examples)
    batch_positions = min(max(word_count // 500, _MIN_BATCH), max(word_count // 2500, _REFERENCE_BATCH), _MAX_BATCH)
    batch_positions = config.batch_positions or batch_positions
    if config.pruned_shape:
        learning_rate = _PRUNED_RATE
    else:
        learning_rate = (
            _LEARNING_RATE if config.teacher or initialization.frozen_encoder_name else _FULL_FINE_TUNING_RATE
        )
    # A model that already does the task needs smaller updates, and fewer.
    divisor = _BASE_MODEL_RATE_DIVISOR if initialization.base_model and not config.pruned_shape else 1
    rate_scale = math.sqrt(max(batch_positions / _REFERENCE_BATCH, 1)) / divisor
    epochs_for_min_steps = math.ceil(_MIN_STEPS / divisor * batch_positions / word_count)
    return Schedule(
        epochs=config.epochs or min(max(epochs_for_min_steps, _MIN_EPOCHS), _MAX_EPOCHS),
        batch_positions=batch_positions,
        learning_rate=config.learning_rate or learning_rate * rate_scale,
        head_learning_rate=_HEAD_RATE * rate_scale,
        embedding_learning_rate=_EMBEDDING_RATE * rate_scale,
        seed=seed,
    )


def _serialize_network(
    encoder: EncoderWeights, network: TorchNetwork, sample: Sequence[Words], *, is_adapter: bool
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Return the model directory's files, and the graphs that the model runs as."""
    if is_adapter:
        files = serialize_adapter(network.export_trained_weights())
        return files, serialize_graphs(merge_adapter(attach_adapter(encoder, files)))
    encoder = encoder._replace(weights=encoder.weights | network.export_trained_weights())
    # Static ranges save a narrow network a fifth of its time. A wide one gains little, and has outliers.
    is_narrow = encoder.is_compact or encoder.weights["pieces.weight"].shape[1] <= _MAX_NARROW_WIDTH
    has_static_ranges = is_narrow and len(sample) >= _MIN_SAMPLE_SIZE_FOR_RANGES
    files = serialize_graphs(encoder, measure_activation_ranges(encoder, sample) if has_static_ranges else None)
    return files, files


def _build_tuning_examples(scorer: NeuralScorer, windows: Sequence[AnnotatedWindow]) -> list[TuningExample]:
    return [
        annotated.build_tuning_example(candidates)
        for batch in batched(windows, _INFERENCE_BATCH_SIZE, strict=False)
        for annotated, candidates in zip(
            batch, scorer.propose_candidates([item.window.text for item in batch]), strict=True
        )
    ]
