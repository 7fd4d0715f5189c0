"""The options and messages shared by the commands that read annotations."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from opinor.document import Document
from opinor.formats.annotations import ConversionIssue, read_annotations
from opinor.formats.annotations.conversion_issues import format_issues
from opinor.formats.annotations.label_mapping import LABEL_ROLES

ANNOTATIONS_HELP = "JSON Lines records, a brat or MPQA 2.0 directory, or Label Studio or SemEval-2022 JSON"


def add_annotation_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--labels",
        type=_parse_label_roles,
        action="extend",
        default=[],
        metavar="LABEL=ROLE,...",
        help=f"the roles of your own labels, as in Speaker=source,Praise=positive. Roles: {', '.join(LABEL_ROLES)}",
    )
    parser.add_argument("--list-all", action="store_true", help="list each annotation that is not kept, not just a few")


def read_gold(path: Path, args: Namespace) -> list[Document]:
    """Read annotations in any format, and print the conversion issues to standard error."""
    return read_annotations(path, labels=dict(args.labels), report=lambda issues: print_issues(issues, args))


def print_issues(issues: Sequence[ConversionIssue], args: Namespace) -> None:
    print(format_issues(issues, list_all=args.list_all), file=sys.stderr)


def format_label_arguments(args: Namespace) -> list[str]:
    """Reconstruct the `--labels` arguments, for the training command on a model card."""
    return ["--labels", ",".join(map("=".join, args.labels))] if args.labels else []


def _parse_label_roles(value: str) -> list[tuple[str, str]]:
    assignments = [assignment.rpartition("=") for assignment in value.split(",") if assignment.strip()]
    if not all(label.strip() for label, _, _ in assignments):
        raise ArgumentTypeError(f"found {value!r}, but each label needs a role, as in Speaker=source,Topic=target")
    return [(label.strip(), role.strip()) for label, _, role in assignments]
