"""Measure holder and entity resolution on gold spans: `python benchmarks/holders.py OPEN_CORPUS_DIRECTORY`.

Prints accuracy by genre on the corpus's dev.jsonl, the calibration of the holder probability, and CPU time on news.
Two names match if the words of one are all among the other's.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from opinor.document import Document
from opinor.holders.mention_parser import parse_phrase
from opinor.holders.mention_ranker import load_holder_model
from opinor.holders.name_parser import parse_name
from opinor.holders.resolver import ResolvedOpinion, resolve_holders
from opinor.holders.train.scoring import classify_outcome, count_outcomes, remove_labels
from opinor.text.segmentation import segment_text

NEWS_GENRES = ("news", "press")
OUTCOME_HEADINGS = {
    "right": "Right",
    "wrong name": "Wrong name",
    "author": "Wrongly the author",
    "unlinked": "Own wording",
    "null": "Null",
}
RUN_COUNT = 5
CALIBRATION_BINS = 10
GROWTH_FACTORS = (1, 8)


def resolve_document(document: Document) -> list[ResolvedOpinion]:
    inputs = [remove_labels(opinion) for opinion in document.opinions]
    return resolve_holders(segment_text(document.text), inputs, load_holder_model())


def format_accuracy_row(genre: str, counts: Counter[str]) -> str:
    entity_count = max(counts["predicted entities"] + counts["gold entities"], 1)
    shares = [counts[outcome] / counts["holders"] for outcome in OUTCOME_HEADINGS]
    shares += [2 * counts[key] / entity_count for key in ("matched entities", "matched entities and holders")]
    return f"| {genre} | {counts['holders']:,} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |"


def compute_calibration_error(predictions: Sequence[tuple[float, bool]]) -> float:
    """Return the expected calibration error of (probability, is right) pairs, over bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for probability, is_right in predictions:
        gaps[min(int(probability * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += probability - is_right
    return sum(map(abs, gaps.values())) / len(predictions)


def measure_microseconds_per_word(documents: Sequence[Document]) -> tuple[float, float]:
    """Return the CPU time of segmentation and of resolution, each the best of several runs with empty caches."""
    model, timings = load_holder_model(), []
    inputs = [(document.text, [remove_labels(opinion) for opinion in document.opinions]) for document in documents]
    for _ in range(RUN_COUNT):
        parse_name.cache_clear()
        parse_phrase.cache_clear()
        segmentation_seconds = resolution_seconds = 0.0
        for text, opinions in inputs:
            start_time = time.process_time()
            segmented = segment_text(text)
            segmented_time = time.process_time()
            resolve_holders(segmented, opinions, model)
            segmentation_seconds += segmented_time - start_time
            resolution_seconds += time.process_time() - segmented_time
        timings.append((segmentation_seconds, resolution_seconds))
    word_count = sum(len(document.text.split()) for document in documents)
    segmentation_time, resolution_time = (1e6 * min(seconds) / word_count for seconds in zip(*timings, strict=True))
    return segmentation_time, resolution_time


def concatenate_records(records: Sequence[dict]) -> Document:
    """Join `records` into one document."""
    text, opinions = "", []
    for record in records:

        def shift_span(span: dict | None, offset: int = len(text)) -> dict | None:
            return span and span | {"start": span["start"] + offset, "end": span["end"] + offset}

        for opinion in record["opinions"]:
            spans = {key: shift_span(opinion[key]) for key in ("expression", "source")}
            opinions.append(
                opinion | spans | {"targets": opinion["targets"] and list(map(shift_span, opinion["targets"]))}
            )
        text += record["text"] + "\n\n"
    return Document.from_dict({"id": "concatenation", "text": text, "opinions": opinions})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus_directory", type=Path, metavar="OPEN_CORPUS_DIRECTORY")
    with (parser.parse_args().corpus_directory / "dev.jsonl").open(encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    counts_by_genre: dict[str, Counter[str]] = defaultdict(Counter)
    predictions = []
    for record in records:
        document = Document.from_dict(record)
        for (opinion, probability), gold in zip(resolve_document(document), document.opinions, strict=True):
            predictions.append((probability, classify_outcome(opinion, gold) == "right"))
            for genre in ("all", record["genre"]):
                counts_by_genre[genre].update(count_outcomes([(opinion, gold)]))
    headings = ["Genre", "Items", *OUTCOME_HEADINGS.values(), "Entity F1", "Entity and holder F1"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for genre, counts in sorted(counts_by_genre.items()):
        print(format_accuracy_row(genre, counts))
    print(f"\nCalibration error of the holder probability: {compute_calibration_error(predictions):.3f}")
    news_records = [record for record in records if record["genre"] in NEWS_GENRES]
    workloads = {f"{len(news_records)} news articles": list(map(Document.from_dict, news_records))}
    for factor in GROWTH_FACTORS:
        workloads[f"{factor} x those, as one document"] = [concatenate_records(news_records * factor)]
    for name, documents in workloads.items():
        segmentation_time, resolution_time = measure_microseconds_per_word(documents)
        print(f"{name}: {segmentation_time:.1f} CPU microseconds a word to segment, {resolution_time:.1f} to resolve")


if __name__ == "__main__":
    main()
