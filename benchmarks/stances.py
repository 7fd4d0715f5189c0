"""Score models on stances: the open corpus, directed sentiment, hotel reviews and MPQA's links.

DATA_DIR holds open-corpus/, directed-dev.jsonl, semeval22/opener_en/ and mpqa-2.0/.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import opinor
from opinor import Document, Extractor, Span
from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import split_train_dev
from opinor.document import STANCE_POLARITIES
from opinor.evaluation.calibration_error import summarize_calibration
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.evaluate import evaluate_documents
from opinor.evaluation.markdown import render_markdown_table
from opinor.evaluation.stance_metrics import (
    StanceCounts,
    are_names_equivalent,
    count_stance_matches,
    judge_rows,
)
from opinor.formats.annotations import read_annotations
from opinor.spans import Range, overlaps

_HIGH_CONFIDENCE = 0.8


def read_json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def score_open_corpus(extractor: Extractor, data_directory: Path) -> dict[str, float]:
    records = read_json_lines(data_directory / "open-corpus/dev.jsonl")
    gold = list(map(Document.from_dict, records))
    predicted = list(extractor.pipe(gold))
    counts_by_genre: dict[str, StanceCounts] = defaultdict(StanceCounts)
    judged_rows = []
    for record, prediction, document in zip(records, predicted, gold, strict=True):
        counts_by_genre[record["genre"]] += count_stance_matches(prediction, document)
        verdicts = zip(prediction.opinions, judge_rows(prediction, document), strict=True)
        judged_rows += [(opinion, is_correct) for opinion, is_correct in verdicts if is_correct is not None]
    total = sum(counts_by_genre.values(), StanceCounts())
    confident = [is_correct for opinion, is_correct in judged_rows if opinion.confidence >= _HIGH_CONFIDENCE]
    return {
        "Stance F1": total.holder.f1,
        "Target F1": total.target.f1,
        "Entity F1": total.entity.f1,
        "Flipped polarity, %": total.flipped_percent,
        "Calibration error, %": 100 * summarize_calibration(judged_rows, unit="row")["ece"],
        "Correct rows at confidence 0.8 or more, %": 100 * sum(confident) / max(len(confident), 1),
        **{f"Stance F1, {genre}": counts.holder.f1 for genre, counts in sorted(counts_by_genre.items())},
        **{f"Target F1, {genre}": counts.target.f1 for genre, counts in sorted(counts_by_genre.items())},
    }


def predict_direction(record: dict, document: Document) -> list[str] | None:
    """Return the holder, the target and the polarity of the most confident row between the record's two entities."""

    def mentions_entity(span: Span | None, name: str | None, entity_range: Range) -> bool:
        is_named = bool(name) and are_names_equivalent(name, document.text[slice(*entity_range)])
        return is_named or (span is not None and overlaps(span.range, entity_range))

    for opinion in sorted(document.opinions, key=lambda opinion: -opinion.confidence):
        for holder_key, target_key in ("pq", "qp"):
            if (
                opinion.polarity in STANCE_POLARITIES
                and mentions_entity(opinion.source, opinion.holder, record[holder_key])
                and any(mentions_entity(span, span.entity, record[target_key]) for span in opinion.targets or ())
            ):
                return [holder_key, target_key, opinion.polarity]
    return None


def score_directed_sentiment(extractor: Extractor, data_directory: Path) -> dict[str, float]:
    records = read_json_lines(data_directory / "directed-dev.jsonl")
    predictions = list(
        map(predict_direction, records, extractor.pipe(record["text"] for record in records), strict=True)
    )
    labels = [record["label"] for record in records]
    matched_count = sum(label is not None and label == other for label, other in zip(labels, predictions, strict=True))
    counts = MatchCounts.from_one_to_one(matched_count, sum(map(bool, predictions)), sum(map(bool, labels)))
    return {"Directed F1": counts.f1}


def score_hotel_reviews(extractor: Extractor, data_directory: Path) -> dict[str, float]:
    gold = read_annotations(data_directory / "semeval22/opener_en/test.json", report=lambda issues: None)
    counts = sum(map(count_stance_matches, extractor.pipe(gold), gold, strict=True), StanceCounts())
    return {"Hotel target F1": counts.target.f1}


def score_mpqa_links(extractor: Extractor, data_directory: Path) -> dict[str, float]:
    _, gold = split_train_dev(read_corpus(data_directory / "mpqa-2.0"))
    metrics = evaluate_documents(list(extractor.pipe(gold)), gold)
    return {"MPQA link F1": metrics["link/overlap"]["f"], "MPQA link F1, exact": metrics["link/exact"]["f"]}


def score_extractor(extractor: Extractor, data_directory: Path) -> dict[str, float]:
    scorers = score_open_corpus, score_directed_sentiment, score_hotel_reviews, score_mpqa_links
    return {name: value for score_set in scorers for name, value in score_set(extractor, data_directory).items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("models", nargs="+", metavar="MODEL")
    args = parser.parse_args(arguments)
    columns = [score_extractor(opinor.load(name), args.data) for name in args.models]
    rows = [[name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0]]
    print(render_markdown_table(["", *(f"`{name}`" for name in args.models)], rows))


if __name__ == "__main__":
    main()
