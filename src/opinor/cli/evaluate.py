"""Score predictions, or a model, against gold annotations."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from opinor.cli.annotation_options import ANNOTATIONS_HELP, add_annotation_options, read_gold
from opinor.cli.progress import show_progress
from opinor.errors import InputError
from opinor.evaluation.evaluate import evaluate_documents
from opinor.evaluation.markdown import render_metrics
from opinor.models.loader import load


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gold", type=Path, metavar="GOLD", help=ANNOTATIONS_HELP)
    parser.add_argument("predicted", nargs="?", type=Path, metavar="PREDICTED", help="records from `opinor extract`")
    parser.add_argument("--model", metavar="NAME_OR_DIR", help="run this model on the gold's raw text")
    parser.add_argument("--json", action="store_true", help="print the metrics as one JSON object")
    add_annotation_options(parser)


def run(args: Namespace) -> int:
    if (args.predicted is None) == (args.model is None):
        raise InputError("Pass either a file of predictions or --model, as in: opinor evaluate gold.jsonl out.jsonl")
    gold = read_gold(args.gold, args)
    if args.predicted:
        predicted = read_gold(args.predicted, args)
    else:
        predicted = []
        with show_progress() as progress:
            for document in load(args.model, statements=True, progress=progress).pipe(gold):
                predicted.append(document)
                progress("Reading", len(predicted), len(gold))
    metrics = evaluate_documents(predicted, gold)
    if args.json:
        print(json.dumps(metrics))
    else:
        print(render_metrics(metrics), end="\n\n")
        print("Fan-out is the number of items that a matched one overlaps. Well above 1, long spans inflate `overlap`.")
        print(f"Failed documents: {metrics['failed']}. Signature: {metrics['signature']}")
    return 1 if metrics["failed"] else 0
