"""The options that `opinor stances` and `opinor report` share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from opinor.aggregation.aliases import read_aliases
from opinor.aggregation.date_parsing import DATE_ORDERS
from opinor.cli.wildcards import ExpandWildcards
from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.atomic_write import check_output
from opinor.formats.records import read_records

_NON_RECORD_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".txt")


def add_aggregation_arguments(parser: ArgumentParser, *, output_help: str) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        action=ExpandWildcards,
        type=Path,
        metavar="RESULTS.jsonl",
        help="records from `opinor extract`",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT", help=output_help)
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    parser.add_argument(
        "--min-confidence", type=float, default=0.0, metavar="P", help="skip opinions with a confidence below P"
    )
    parser.add_argument(
        "--aliases", type=Path, metavar="FILE", help="CSV rows of `variant,name`; an empty name forbids merging"
    )
    parser.add_argument(
        "--alias", action="append", default=[], type=_parse_alias, metavar="VARIANT=NAME", help="count VARIANT as NAME"
    )
    parser.add_argument("--date-column", metavar="NAME", help="the column with the date (default: detected by name)")
    parser.add_argument(
        "--date-order", type=str.lower, choices=DATE_ORDERS, help="how to parse dates such as 01/02/2026"
    )


def check_output_path(path: Path, suffixes: Sequence[str], args: Namespace) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot infer a format from {path}. Use a name that ends in {', '.join(suffixes)}.")
    check_output(path, [*args.results, *filter(None, [args.aliases])], overwrite=args.overwrite)


def read_documents(args: Namespace) -> Iterator[Document]:
    paths: list[Path] = args.results
    for path in paths:
        if path.is_dir() or path.suffix.lower() in _NON_RECORD_SUFFIXES:
            raise InputError(f"{path} is not a file of records. Create one with: opinor extract INPUT -o RESULTS.jsonl")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("An input file is listed twice, so its opinions would be counted twice. List each once.")
    return chain.from_iterable(map(read_records, paths))


def load_aliases(args: Namespace) -> dict[str, str]:
    return (read_aliases(args.aliases) if args.aliases else {}) | dict(args.alias)


def _parse_alias(argument: str) -> tuple[str, str]:
    variant, _, name = argument.partition("=")
    if not variant.strip() or not name.strip():
        raise ArgumentTypeError(f"{argument!r} needs a variant and a name, as in 'Ms Varga=Ines Varga'")
    return variant, name
