"""Rerun both papers' experiments on MPQA 2.0, and compare the results with the published ones."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from opinor.cli.progress import show_progress
from opinor.corpora.mpqa_splits import FOLD_COUNT
from opinor.errors import require_extra


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="MPQA_DIR", help="the directory that contains docs/ and man_anns/")
    parser.add_argument(
        "--folds",
        type=int,
        default=FOLD_COUNT,
        choices=range(1, FOLD_COUNT + 1),
        metavar="N",
        help="run only the first N of the 10 folds",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("reproduction"),
        metavar="DIR",
        help="directory for the tables, the chart and cached steps, which a rerun reuses (default: reproduction)",
    )


def run(args: Namespace) -> int:
    with require_extra("papers", "Reproducing the papers"):
        from opinor.papers.reproduction import reproduce_papers
    with show_progress() as progress:
        tables = reproduce_papers(args.corpus, args.output, fold_count=args.folds, progress=progress)
    print(tables)
    return 0
