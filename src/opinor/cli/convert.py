"""Convert annotations to records, or predictions to brat, Label Studio or SemEval."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from opinor.cli.annotation_options import ANNOTATIONS_HELP, add_annotation_options, print_issues
from opinor.document import Document
from opinor.formats.annotations import ConversionIssue, read_annotations, write_annotations
from opinor.formats.annotations.reader import READABLE_FORMATS
from opinor.formats.annotations.writer import WRITABLE_FORMATS, detect_output_format, get_configuration_path
from opinor.formats.atomic_write import check_output

_FORMAT_ALIASES = {"labelstudio": "label-studio", "jsonl": "records"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help=ANNOTATIONS_HELP)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="records (.jsonl), Label Studio tasks (.json), or a new directory for brat (no suffix)",
    )
    parser.add_argument(
        "--from", dest="input_format", type=_normalize_format_name, choices=READABLE_FORMATS, help="default: detected"
    )
    parser.add_argument(
        "--to",
        dest="output_format",
        type=_normalize_format_name,
        choices=WRITABLE_FORMATS,
        help="default: by the suffix of OUT",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it is a file")
    add_annotation_options(parser)


def run(args: Namespace) -> int:
    output_format = detect_output_format(args.output, args.output_format)
    if output_format != "brat":
        check_output(args.output, [args.input], overwrite=args.overwrite)
    issues: list[ConversionIssue] = []
    documents = read_annotations(args.input, format=args.input_format, labels=dict(args.labels), report=issues.extend)
    write_annotations(documents, args.output, format=output_format, overwrite=args.overwrite, report=issues.extend)
    if issues:
        print_issues(issues, args)
    print(f"Wrote {args.output}. {_summarize_output(documents, output_format)}", file=sys.stderr)
    if output_format == "label-studio":
        print(
            f"In Label Studio, paste {get_configuration_path(args.output)} as the code of the project's Labeling "
            f"Interface, then import {args.output}.",
            file=sys.stderr,
        )
    return 1 if any(issue.is_failure for issue in issues) else 0


def _summarize_output(documents: Sequence[Document], output_format: str) -> str:
    if output_format in ("brat", "label-studio"):
        documents = [document for document in documents if not document.error]
    opinions = [opinion for document in documents for opinion in document.opinions]
    if output_format == "semeval":
        opinions = [opinion for opinion in opinions if opinion.kind != "statement"]
    kind_counts = Counter(opinion.kind for opinion in opinions)
    counts = {
        "Documents": len(documents),
        "Opinions": kind_counts["opinion"],
        "Judgments": kind_counts["judgment"],
        "Statements": kind_counts["statement"],
        "With a source": sum(bool(opinion.source) for opinion in opinions),
        "With targets": sum(bool(opinion.targets) for opinion in opinions),
    }
    return " ".join(f"{name}: {count:,}." for name, count in counts.items())


def _normalize_format_name(name: str) -> str:
    """Accept variants such as `Label_Studio`, `labelstudio`, `jsonl` and `semeval22`."""
    letters = "".join(filter(str.isalpha, name)).lower()
    return _FORMAT_ALIASES.get(letters, letters)
