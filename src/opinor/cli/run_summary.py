"""The summary that `opinor extract` prints after a run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path

from opinor.batch.statistics import RunStatistics
from opinor.formatting import format_count

# Control characters, bidirectional formatting characters and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MAX_WARNINGS = 10
_MAX_ID_CHARACTERS = 80


def sanitize_for_terminal(text: str) -> str:
    """Replace each character that a terminal would interpret or cannot encode with U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", text)


def explain_empty_result(counts: Counter[str]) -> str:
    """Return "no opinions", followed by any cause that `counts` shows."""
    clauses = ["no opinions"]
    if counts["empty"] == counts["documents"] == 1:
        clauses.append("the text is empty")
    if counts["below_min_confidence"]:
        clauses.append(f"{counts['below_min_confidence']:,} hidden by --min-confidence")
    if counts["hidden_statements"]:
        clauses.append(f"{format_count(counts['hidden_statements'], 'statement')} hidden, use --statements")
    if counts["hidden_judgments"]:
        clauses.append(f"{format_count(counts['hidden_judgments'], 'judgment')} hidden by --no-judgments")
    return "; ".join(clauses)


def format_summary(
    statistics: RunStatistics, warnings: Collection[str], elapsed_seconds: float, output_path: Path | None
) -> Iterator[str]:
    """Yield the summary's lines: the readers' warnings, the totals, then the documents with problems."""
    yield from islice(warnings, _MAX_WARNINGS)
    if len(warnings) > _MAX_WARNINGS:
        yield f"({format_count(len(warnings) - _MAX_WARNINGS, 'more warning')} not shown.)"
    documents = format_count(statistics.document_count, "document")
    totals = f"{documents} in {_format_duration(elapsed_seconds)}: {_format_opinion_counts(statistics.counts)}."
    yield f"{totals} Wrote {output_path}." if output_path else totals
    yield from _format_problems(statistics)


def _format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else str(timedelta(seconds=round(seconds)))


def _format_opinion_counts(counts: Counter[str]) -> str:
    phrases = [format_count(counts[kind], kind) for kind in ("opinion", "judgment", "statement") if counts[kind]]
    if not phrases:
        return explain_empty_result(counts)
    *leading_phrases, last_phrase = phrases
    totals = f"{', '.join(leading_phrases)} and {last_phrase}" if leading_phrases else last_phrase
    return f"{totals} ({counts['by_author']:,} held by the author)" if counts["by_author"] else totals


def _format_problems(statistics: RunStatistics) -> Iterator[str]:
    counts = statistics.counts
    if counts["empty"]:
        yield f"{format_count(counts['empty'], 'document')} had no text: {_format_example_ids(statistics, 'empty')}"
    if counts["non_english"]:
        yield (
            f"{format_count(counts['non_english'], 'document')} did not look English, the only language that Opinor "
            f"reads: {_format_example_ids(statistics, 'non_english')}"
        )
    if counts["partly_scanned"]:
        documents = format_count(counts["partly_scanned"], "document")
        yield f"{documents} had scanned pages that need OCR; see `pages_without_text` in the results:"
        for document_id, pages in statistics.examples["partly_scanned"]:
            yield f"  {document_id[:_MAX_ID_CHARACTERS]}: page {pages}"
    if counts["worker_deaths"]:
        yield f"{format_count(counts['worker_deaths'], 'worker')} died; the affected documents were retried."
    if counts["failed"]:
        yield f"{format_count(counts['failed'], 'document')} failed; see `error` in the results:"
        examples = statistics.examples["failed"]
        for document_id, error in examples:
            error_names_document = error and error.startswith(document_id)
            yield f"  {error}" if error_names_document else f"  {document_id[:_MAX_ID_CHARACTERS]}: {error}"
        if omitted_count := counts["failed"] - len(examples):
            yield f"  and {omitted_count:,} more"


def _format_example_ids(statistics: RunStatistics, category: str) -> str:
    ids = [repr(document_id[:_MAX_ID_CHARACTERS]) for document_id, _ in statistics.examples[category]]
    if statistics.counts[category] > len(ids):
        ids.append("...")
    return ", ".join(ids)
