"""Extract a collection to a file: append results to a journal, then convert the journal to the output format."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from opinor.batch.author_column import check_author_column
from opinor.batch.journal import Journal, open_journal
from opinor.batch.pool import process_items
from opinor.batch.processor import ExtractionOptions
from opinor.batch.statistics import RunStatistics
from opinor.batch.table_entries import parse_table_entry, serialize_table_entry
from opinor.errors import InputError, OpinorError
from opinor.formats.atomic_write import check_output
from opinor.formats.collection import Collection, CollectionSchema
from opinor.formats.input_file import InputChangedError, WarningCallback
from opinor.formats.tabular.jsonl import serialize_record
from opinor.formats.tabular.opinion_table import OpinionTable, Row
from opinor.formats.writers import check_format, is_record_format, open_output, write_table
from opinor.models.manifest import MANIFEST_FILENAME, locate_model
from opinor.progress import ProgressCallback, ignore_progress


def extract_to_file(
    collection: Collection,
    output_path: Path,
    options: ExtractionOptions,
    *,
    workers: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> RunStatistics:
    """Write the results for `collection` to `output_path` atomically. An interrupted run leaves its journal."""
    check_format(output_path)
    # Whether an existing output may be replaced depends on the journal, so `_prepare_journal` checks that.
    check_output(output_path, collection.input_paths, overwrite=True)
    with open_journal(output_path, _get_run_parameters(collection, options)) as journal:
        _prepare_journal(journal, output_path, resume=resume, overwrite=overwrite)
        schema = collection.scan_schema(progress)
        check_author_column(schema, options.author_column)
        remaining_items = islice(collection, journal.statistics.document_count, None)
        serializer = serialize_record if is_record_format(output_path) else serialize_table_entry
        results = process_items(remaining_items, options, serializer, workers=workers, progress=progress)
        try:
            progress("Reading", journal.statistics.document_count, schema.document_count)
            with closing(results):
                for _ in journal.append_results(results):
                    progress("Reading", journal.statistics.document_count, schema.document_count)
            _write_output(journal, output_path, schema, progress, collection.warn)
        except InputChangedError as error:
            if not journal.has_checkpoint:
                raise
            raise InputError(f"{error} Add --overwrite then, or --resume if its content is as before.") from error
        except (OpinorError, OSError, KeyboardInterrupt) as error:
            if not journal.has_checkpoint:
                raise
            cause = str(error).rstrip(".") or "Interrupted"
            raise OpinorError(
                f"{cause}. Partial results are saved in {journal.directory}. "
                "To finish, run the same command with --resume."
            ) from error
        journal.discard_checkpoint()
    return journal.statistics


def _get_run_parameters(collection: Collection, options: ExtractionOptions) -> dict[str, object]:
    """Return everything that the results depend on, keyed by the name that an error message shows for it."""
    manifest = (locate_model(options.model) / MANIFEST_FILENAME).read_bytes()  # includes the weights' checksums
    return {
        "the input": collection.compute_fingerprint(),
        "the model": hashlib.sha256(manifest).hexdigest(),
        "--statements": options.statements,
        "--no-judgments": not options.judgments,
        "--author-column": options.author_column,
        "--min-confidence": options.min_confidence,
        "--text-column": collection.selection.text,
        "--id-column": collection.selection.id,
        "Opinor's version": version("opinor"),
    }


def _prepare_journal(journal: Journal, output_path: Path, *, resume: bool, overwrite: bool) -> None:
    """Restore the checkpoint if `resume` is set, and check that no results are replaced without `overwrite`."""
    if journal.has_checkpoint and resume:
        journal.restore_checkpoint()
    elif journal.has_checkpoint and not overwrite:
        raise InputError(
            f"An unfinished run for {output_path} is in {journal.directory}. "
            "Add --resume to finish it, or --overwrite to start again."
        )
    journal.may_replace_output |= overwrite
    if resume and output_path.is_file() and not (journal.has_checkpoint or overwrite):
        raise InputError(f"{output_path} exists and has no unfinished run. Add --overwrite to replace it.")
    check_output(output_path, [], overwrite=journal.may_replace_output)


def _write_output(
    journal: Journal, output_path: Path, schema: CollectionSchema, progress: ProgressCallback, warn: WarningCallback
) -> None:
    check_output(output_path, [], overwrite=journal.may_replace_output)  # it may have been created during the run
    journal.claim_output()
    with journal.open_entries() as entries_file:
        if is_record_format(output_path):
            with open_output(output_path, journal.temp_directory) as output_file:
                shutil.copyfileobj(entries_file, output_file)
        else:
            entries = _read_table_entries(entries_file, journal.statistics.document_count, progress)
            write_table(output_path, OpinionTable(schema.columns, entries), journal.temp_directory, warn)


def _read_table_entries(
    lines: Iterable[bytes], document_count: int, progress: ProgressCallback
) -> Iterator[tuple[str, dict[str, Any], list[Row]]]:
    for written_count, line in enumerate(lines, 1):
        yield parse_table_entry(line)
        progress("Writing", written_count, document_count)
