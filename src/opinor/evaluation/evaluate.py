"""The metrics that `opinor evaluate` reports, with a signature of the choices that affect them."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from opinor.document import Document, Opinion
from opinor.errors import InputError
from opinor.evaluation.attribute_metrics import OpinionAlignment
from opinor.evaluation.b_cubed import HolderCounts, score_holders
from opinor.evaluation.bootstrap import bootstrap_f1_interval, bootstrap_interval
from opinor.evaluation.calibration_error import summarize_calibration
from opinor.evaluation.counts import MatchCounts, compute_f1_percent
from opinor.evaluation.gold_coverage import GoldCoverage, has_annotated_targets
from opinor.evaluation.span_metrics import Scores, flag_annotated, get_links, score_links, sum_scores
from opinor.evaluation.stance_metrics import StanceCounts, count_stance_matches, judge_rows

Metrics = dict[str, Any]
"""JSON values, under the keys that docs/evaluation.md lists."""

_DocumentPair = tuple[Document, Document]
"""A prediction and its gold document."""

_SCORER_VERSION = 2


def evaluate_documents(predicted: Sequence[Document], gold: Sequence[Document]) -> Metrics:
    """Compute the metrics of docs/evaluation.md, omitting those whose field the gold or the predictions lack."""
    document_pairs = _pair_by_id(predicted, gold)
    coverage = GoldCoverage.from_documents(gold)
    if not coverage.has_judgments:
        document_pairs = [(_drop_judgments(prediction), gold_document) for prediction, gold_document in document_pairs]
    scorable_pairs = [
        (list(compress(prediction.opinions, flag_annotated(prediction.opinions, gold_document))), gold_document)
        for prediction, gold_document in document_pairs
    ]
    predicted_rows = [row for rows, _ in scorable_pairs for row in rows]
    predicts_holders = any(row.holder for row in predicted_rows)
    predicts_targets = any(row.targets is not None for row in predicted_rows)
    alignments = [OpinionAlignment(rows, gold_document) for rows, gold_document in scorable_pairs]

    span_scores = [
        score_links(get_links(rows), get_links(gold_document.opinions)) for rows, gold_document in scorable_pairs
    ]
    if predicts_targets:
        for scores, alignment in zip(span_scores, alignments, strict=True):
            scores.update(alignment.score_targets())

    stance_pairs = []
    if coverage.has_stances and (predicts_targets or not predicted_rows):
        stance_pairs = [pair for pair in document_pairs if has_annotated_targets(pair[1])]
    if stance_pairs and coverage.has_holders:
        calibration = summarize_calibration(_judge_whole_rows(stance_pairs), unit="row")
    else:
        judged_links = (judged for alignment in alignments for judged in alignment.judge_links())
        calibration = summarize_calibration(judged_links, unit="link")

    metrics = {
        "stance": _summarize_stances_by_genre(stance_pairs, coverage) if stance_pairs else None,
        **_summarize_spans(span_scores),
        "polarity": _summarize_polarity([alignment.count_polarity_matches() for alignment in alignments]),
        "reported": _summarize_reported([alignment.count_reported_matches() for alignment in alignments]),
        "holders": _summarize_holders([score_holders(*pair) for pair in scorable_pairs]) if predicts_holders else None,
        "calibration": calibration,
        "failed": sum(bool(prediction.error) for prediction, _ in document_pairs),
        "signature": _compute_signature(gold, coverage),
    }
    return {name: value for name, value in metrics.items() if value is not None}


def _pair_by_id(predicted: Sequence[Document], gold: Sequence[Document]) -> list[_DocumentPair]:
    if not gold:
        raise InputError("The gold has no documents, so there is nothing to score.")
    for side, documents in (("gold", gold), ("predictions", predicted)):
        for document_id, count in Counter(document.id for document in documents).most_common(1):
            if count > 1:
                raise InputError(f"The id {document_id!r} is used {count} times in the {side}. Ids must be unique.")
    predictions_by_id = {document.id: document for document in predicted}
    pairs = []
    for gold_document in gold:
        prediction = predictions_by_id.get(gold_document.id)
        if prediction is None:
            raise InputError(
                f"There is no prediction for document {gold_document.id!r}. Run the model on every gold document."
            )
        if prediction.text != gold_document.text and not prediction.error:
            raise InputError(f"The text of document {gold_document.id!r} differs between the gold and the predictions.")
        pairs.append((prediction, gold_document))
    return pairs


def _drop_judgments(document: Document) -> Document:
    return replace(document, opinions=tuple(row for row in document.opinions if row.kind != "judgment"))


def _judge_whole_rows(document_pairs: Sequence[_DocumentPair]) -> Iterator[tuple[Opinion, bool]]:
    for prediction, gold_document in document_pairs:
        for row, is_correct in zip(prediction.opinions, judge_rows(prediction, gold_document), strict=True):
            if row.kind != "statement" and is_correct is not None:
                yield row, is_correct


def _compute_signature(gold: Sequence[Document], coverage: GoldCoverage) -> str:
    digest = hashlib.sha256(json.dumps([document.to_dict() for document in gold]).encode()).hexdigest()[:8]
    kinds = "opinion+judgment" if coverage.has_judgments else "opinion"
    return f"avg:micro|kind:{kinds}|documents:{len(gold)}|data:{digest}|scorer:{_SCORER_VERSION}"


def _summarize_matches(document_counts: Sequence[MatchCounts]) -> Metrics:
    total = sum(document_counts, MatchCounts())
    return {
        "p": round(total.precision, 1),
        "r": round(total.recall, 1),
        "f": round(total.f1, 1),
        "gold": total.gold,
        "interval": _round_interval(bootstrap_f1_interval(document_counts)),
    }


def _summarize_stances_by_genre(document_pairs: Sequence[_DocumentPair], coverage: GoldCoverage) -> Metrics:
    all_counts = []
    counts_by_genre = defaultdict(list)
    for prediction, gold_document in document_pairs:
        counts = count_stance_matches(prediction, gold_document)
        all_counts.append(counts)
        if genre := gold_document.meta.get("genre"):
            counts_by_genre[str(genre)].append(counts)
    metrics = _summarize_stances(all_counts, coverage)
    if counts_by_genre:
        metrics["genres"] = {
            genre: _summarize_stances(counts_by_genre[genre], coverage) for genre in sorted(counts_by_genre)
        }
    return metrics


def _summarize_stances(document_counts: Sequence[StanceCounts], coverage: GoldCoverage) -> Metrics:
    total = sum(document_counts, StanceCounts())
    metrics: Metrics = {}
    if coverage.has_holders:
        metrics["holder"] = _summarize_matches([counts.holder for counts in document_counts])
    metrics["target"] = _summarize_matches([counts.target for counts in document_counts])
    if coverage.has_holders and total.entity.gold:
        metrics["entity"] = _summarize_matches([counts.entity for counts in document_counts])
    metrics["flipped"] = round(total.flipped_percent, 1)
    return metrics


def _summarize_spans(document_scores: Sequence[Scores]) -> Metrics:
    return {
        name: _summarize_matches([scores[name] for scores in document_scores]) | {"fan_out": round(total.fan_out, 2)}
        for name, total in sum_scores(document_scores).items()
        if total.gold
    }


def _compute_percent(count: float, total: float) -> float:
    return 100 * count / max(total, 1)


def _summarize_polarity(document_counts: Sequence[tuple[int, int]]) -> Metrics | None:
    compared_documents = [(correct, compared) for correct, compared in document_counts if compared]
    if not compared_documents:
        return None
    correct_count, compared_count = map(sum, zip(*compared_documents, strict=True))
    return {
        "accuracy": round(_compute_percent(correct_count, compared_count), 1),
        "of": compared_count,
        "interval": _round_interval(bootstrap_interval(compared_documents, _compute_percent)),
    }


def _summarize_reported(document_counts: Sequence[tuple[MatchCounts, int]]) -> Metrics | None:
    compared_documents = [counts for counts, compared_count in document_counts if compared_count]
    return _summarize_matches(compared_documents) if compared_documents else None


def _summarize_holders(document_counts: Sequence[HolderCounts]) -> Metrics | None:
    def compute_f1(mention_count: float, precision_sum: float, recall_sum: float) -> float:
        return compute_f1_percent(precision_sum / mention_count, recall_sum / mention_count)

    total = HolderCounts(*map(sum, zip(*document_counts, strict=True)))
    if not total.mention_count:
        return None
    model_sums = [
        (counts.mention_count, counts.precision_sum, counts.recall_sum)
        for counts in document_counts
        if counts.mention_count
    ]
    return {
        "f": round(compute_f1(total.mention_count, total.precision_sum, total.recall_sum), 1),
        "rule": round(compute_f1(total.mention_count, total.baseline_precision_sum, total.baseline_recall_sum), 1),
        "of": total.mention_count,
        "interval": _round_interval(bootstrap_interval(model_sums, compute_f1)),
    }


def _round_interval(bounds: tuple[float, float]) -> list[float]:
    return [round(bound, 1) for bound in bounds]
