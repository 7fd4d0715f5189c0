"""Find the opinions in texts, documents and tables."""

import io
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from opinor.batch.author_column import check_author_column
from opinor.batch.pool import process_items
from opinor.batch.processor import ExtractionOptions, keep_document
from opinor.batch.statistics import RunStatistics
from opinor.cli.progress import show_progress
from opinor.cli.run_summary import format_summary, sanitize_for_terminal
from opinor.cli.wildcards import ExpandWildcards
from opinor.document import Document
from opinor.errors import InputError, OpinorError
from opinor.formats.collection import Collection, read_plain_text
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.formats.tabular.jsonl import serialize_record
from opinor.progress import ignore_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Without -o, a terminal gets a readable view and a pipe gets JSON Lines. Exit status: 0; 1 if some documents "
        "failed (the rest are written); 2 if the run could not start or finish."
    )
    parser.add_argument(
        "inputs",
        nargs="*",
        action=ExpandWildcards,
        metavar="INPUT",
        help="a file (text, HTML, Word, PDF, CSV, TSV, Excel, Parquet, JSON Lines; also gzipped), a directory, "
        "or - for one plain text on standard input",
    )
    parser.add_argument("--text", help="read this text")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="write records (.jsonl) or a table (.csv .tsv .xlsx .parquet)"
    )
    parser.add_argument(
        "--model", default="default", metavar="NAME_OR_DIR", help="default, accurate, mpqa, classic, or a directory"
    )
    parser.add_argument("--statements", action="store_true", help="also output factual reported speech")
    parser.add_argument(
        "--no-judgments", dest="judgments", action="store_false", help="omit evaluative wording, such as 'a shambles'"
    )
    parser.add_argument(
        "--min-confidence", type=float, default=0.0, metavar="P", help="omit opinions with a confidence below P, 0 to 1"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="process count (default: all cores for a large input)")
    parser.add_argument("--text-column", metavar="NAME", help="a table's text column (default: detected)")
    parser.add_argument("--id-column", metavar="NAME", help="a table's id column (default: id, else the row number)")
    parser.add_argument(
        "--author-column", metavar="NAME", help="the column that names the author (default: author, byline or speaker)"
    )
    parser.add_argument(
        "--metadata",
        type=Path,
        metavar="TABLE",
        help="add this table's columns to the files named in its column 'file'",
    )
    parser.add_argument("--resume", action="store_true", help="finish an interrupted run to OUT")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")


def run(args: Namespace) -> int:
    start_time = time.monotonic()
    try:
        collection = Collection(
            _resolve_inputs(args),
            ColumnSelection(args.text_column, args.id_column),
            metadata_table=args.metadata,
            open_outputs=_stat_output_streams(),
        )
        statistics = _extract_collection(collection, args)
    except OpinorError as error:  # the message may quote a file name or a cell
        raise OpinorError(sanitize_for_terminal(str(error))) from error
    sys.stdout.flush()
    for line in format_summary(statistics, collection.warnings, time.monotonic() - start_time, args.output):
        print(sanitize_for_terminal(line), file=sys.stderr)
    return 1 if statistics.counts["failed"] else 0


def _resolve_inputs(args: Namespace) -> list[Path | Document]:
    if (args.text is None) == (not args.inputs):
        raise InputError('Pass either files or directories (- for standard input), or a text: --text "She praised it."')
    if args.resume and not args.output:
        raise InputError("--resume requires an output file. Pass the same -o OUT as in the interrupted run.")
    if args.text is not None:
        return [Document("1", args.text)]
    return [_read_standard_input() if name == "-" else Path(name) for name in args.inputs]


def _stat_output_streams() -> list[os.stat_result]:
    """Identify stdout and stderr, which the shell may have redirected to a file in an input directory."""
    statuses = []
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # an in-memory stream has no file descriptor
            statuses.append(os.fstat(stream.fileno()))
    return statuses


def _read_standard_input() -> Document:
    if sys.stdin.isatty():
        end_of_input_keys = "Enter, Ctrl-Z and Enter" if sys.platform == "win32" else "Enter and Ctrl-D"
        print(f"Type or paste a text, then press {end_of_input_keys}.", file=sys.stderr)
    try:
        return Document("1", read_plain_text(sys.stdin.buffer))
    except InputError as error:
        return Document("1", "", error=f"Standard input: {error}")


def _extract_collection(collection: Collection, args: Namespace) -> RunStatistics:
    options = ExtractionOptions(
        model=args.model,
        statements=args.statements,
        judgments=args.judgments,
        min_confidence=args.min_confidence,
        author_column=args.author_column,
    )
    if args.output:
        from opinor.batch.resumable_job import extract_to_file

        with show_progress(brief=True) as progress:
            return extract_to_file(
                collection,
                args.output,
                options,
                workers=args.workers,
                resume=args.resume,
                overwrite=args.overwrite,
                progress=progress,
            )
    collection.check_tables()
    if options.author_column is not None:
        with show_progress(brief=True) as progress:
            check_author_column(collection.scan_schema(progress), options.author_column)
    if sys.stdout.isatty():
        return _render_to_terminal(collection, options, args.workers)
    return _write_records_to_stdout(collection, options, args.workers)


def _render_to_terminal(collection: Collection, options: ExtractionOptions, workers: int | None) -> RunStatistics:
    from opinor.cli.terminal_renderer import TerminalRenderer

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the terminal's encoding may lack some characters
    statistics = RunStatistics()
    renderer = TerminalRenderer(show_ids=bool(collection.input_files))
    with show_progress(brief=True) as progress:
        results = process_items(collection, options, keep_document, workers=workers, progress=progress)
    with closing(results):
        for result in results:
            renderer.render_result(result)
            statistics.add_result(result)
    return statistics


def _write_records_to_stdout(collection: Collection, options: ExtractionOptions, workers: int | None) -> RunStatistics:
    statistics = RunStatistics()
    stdout = sys.stdout.buffer
    # Show a bar only if stdout is a file. With a pipe, it would interleave with the next program's terminal output.
    has_progress_bar = sys.stderr.isatty() and stdout.seekable()
    with show_progress(brief=True) as progress:
        document_count = collection.scan_schema(progress).document_count if has_progress_bar else 0
        results = process_items(collection, options, serialize_record, workers=workers, progress=progress)
    progress_context = show_progress(brief=True) if has_progress_bar else nullcontext(ignore_progress)
    with closing(results), progress_context as progress:
        for result in results:
            stdout.write(result.value)
            statistics.add_result(result)
            progress("Reading", statistics.document_count, document_count)
    return statistics
