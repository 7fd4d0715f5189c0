"""Write a report on who thinks what: one HTML file that works offline, or the table of holders as CSV."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Literal

from opinor.aggregation.holder_table import build_holder_table
from opinor.aggregation.opinion_index import build_index
from opinor.cli.aggregation_options import add_aggregation_arguments, check_output_path, load_aliases, read_documents
from opinor.errors import InputError
from opinor.formats.atomic_write import write_atomically
from opinor.report.builder import DEFAULT_TITLE, build_report


def add_arguments(parser: ArgumentParser) -> None:
    add_aggregation_arguments(parser, output_help="the page (.html), or the table of holders (.csv)")
    parser.add_argument("--no-dates", action="store_true", help="include no dates, and no chart over time")
    parser.add_argument("--title", default=DEFAULT_TITLE, help="the page's heading")
    parser.add_argument(
        "--context",
        type=_parse_context,
        default=0,
        metavar="N|all",
        help="also include N sentences on each side of an opinion, or the full text (default: 0)",
    )
    column_options = parser.add_mutually_exclusive_group()
    column_options.add_argument(
        "--column",
        action="append",
        dest="columns",
        metavar="NAME",
        help="include this column as a filter (default: columns with a few repeated values)",
    )
    column_options.add_argument("--no-columns", action="store_const", const=[], dest="columns", help="include none")


def run(args: Namespace) -> int:
    documents = read_documents(args)
    check_output_path(args.output, (".html", ".htm", ".csv"), args)
    if args.no_dates and args.date_column:
        raise InputError("--no-dates and --date-column conflict. Pass only one.")
    aliases = load_aliases(args)
    if args.output.suffix.lower() == ".csv":
        index = build_index(documents, min_confidence=args.min_confidence, aliases=aliases)
        build_holder_table(index).write_file(args.output)
        messages = list(index.iter_warnings())
    else:
        with write_atomically(args.output) as file:
            report = build_report(
                documents,
                title=args.title,
                min_confidence=args.min_confidence,
                aliases=aliases,
                dates=not args.no_dates,
                date_column=args.date_column,
                date_order=args.date_order,
                columns=args.columns,
                context=args.context,
            )
            file.write(report.html.encode())
        messages = [*report.notes, report.contents]
    print(*messages, f"Wrote {args.output}.", sep="\n", file=sys.stderr)
    return 0


def _parse_context(argument: str) -> int | Literal["all"]:
    if argument.lower() == "all":
        return "all"
    if not argument.isdecimal():
        raise ArgumentTypeError(f"{argument!r} is neither a number of sentences nor 'all'")
    return int(argument)
