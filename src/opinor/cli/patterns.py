"""List the source extraction patterns that a classic model learned."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from opinor.cli.annotation_options import ANNOTATIONS_HELP, add_annotation_options, read_gold


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="classic", metavar="NAME_OR_DIR", help="default: classic")
    parser.add_argument(
        "--all", action="store_true", help="include patterns that occur once or have a precision of 0.5 or less"
    )
    parser.add_argument(
        "--examples",
        type=Path,
        metavar="CORPUS",
        help=f"show an example sentence for each pattern, from {ANNOTATIONS_HELP}",
    )
    add_annotation_options(parser)


def run(args: Namespace) -> int:
    # Imported here, so that other commands do not load `classic`.
    from opinor.classic.pattern_export import find_pattern_examples, list_patterns

    patterns = list_patterns(args.model)
    examples = find_pattern_examples(read_gold(args.examples, args)) if args.examples else None
    if sys.stdout.isatty():
        print("sources\tseen\tP\tpattern")
    for pattern, statistics in patterns.items():
        if args.all or statistics.is_reliable:
            example = "" if examples is None else f"\t{examples.get(pattern, '')}"
            print(f"{statistics.correct}\t{statistics.frequency}\t{statistics.probability:.2f}\t{pattern}{example}")
    return 0
