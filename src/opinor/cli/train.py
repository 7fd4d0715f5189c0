"""Train a model on your own annotations. Run it again to resume after an interruption."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from opinor.cli.annotation_options import ANNOTATIONS_HELP, add_annotation_options, format_label_arguments, read_gold
from opinor.cli.progress import show_progress
from opinor.cli.wildcards import ExpandWildcards
from opinor.document import Document
from opinor.formats.collection import Collection, read_file
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.models.manifest import CARD_FILENAME
from opinor.neural.train.config import DEFAULT_MODEL_SHAPE, NeuralTrainingConfig
from opinor.training.train import train_model

_FLAG_BY_CONFIG_FIELD = {
    "initial_model": "--from",
    "epochs": "--epochs",
    "teacher": "--teacher",
    "unlabelled": "--unlabelled",
    "copies": "--copies",
    "pruned_shape": "--shrink",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", action=ExpandWildcards, type=Path, metavar="GOLD", help=ANNOTATIONS_HELP)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the new model's directory")
    parser.add_argument("--scorer", choices=["neural", "classic"], default="neural", help="default: neural")
    parser.add_argument("--dev", type=Path, metavar="GOLD", help="other documents, for model selection and tuning")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the same data and seed give the same model")
    parser.add_argument("--overwrite", action="store_true", help="replace a model that is in DIR")
    add_annotation_options(parser)
    neural = parser.add_argument_group("neural scorer")
    neural.add_argument(
        "--from",
        dest="initial_model",
        metavar="MODEL",
        help="a model to fine-tune (default: default), or a pretrained encoder: roberta, minilm or its directory",
    )
    neural.add_argument("--epochs", type=int, metavar="N", help="default: 4, and more for a small dataset")
    neural.add_argument(
        "--teacher", metavar="MODEL", help="also learn from this model's predictions, such as accurate's"
    )
    neural.add_argument(
        "--unlabelled",
        nargs="+",
        action=ExpandWildcards,
        type=Path,
        metavar="INPUT",
        help="text for the teacher, in any form `extract` reads",
    )
    neural.add_argument("--text-column", metavar="NAME", help="the text column of a table of unlabelled text")
    neural.add_argument("--copies", type=int, metavar="N", help="augmented copies of each sentence (default: 1)")
    neural.add_argument(
        "--shrink",
        dest="pruned_shape",
        action="store_const",
        const=DEFAULT_MODEL_SHAPE,
        help="prune the encoder to the size of the default model's",
    )


def run(args: Namespace) -> int:
    gold_sets = [read_gold(path, args) for path in args.gold]
    development = read_gold(args.dev, args) if args.dev else []
    config_fields = {name: value for name in _FLAG_BY_CONFIG_FIELD if (value := getattr(args, name)) is not None}
    if args.unlabelled:
        config_fields["unlabelled"] = list(_read_unlabelled(args.unlabelled, args.text_column))
    with show_progress() as progress:
        model = train_model(
            gold_sets,
            args.output,
            command=shlex.join(_build_card_command(args)),
            scorer=args.scorer,
            config=NeuralTrainingConfig(**config_fields) if config_fields else None,
            development=development,
            seed=args.seed,
            overwrite=args.overwrite,
            progress=progress,
        )
    print(
        f"Done. {args.output / CARD_FILENAME} describes the model.", *model.training["terms"], sep="\n", file=sys.stderr
    )
    print(f"Try: opinor extract --model {shlex.quote(str(args.output))} --text '...'", file=sys.stderr)
    return 0


def _read_unlabelled(paths: list[Path], text_column: str | None) -> Iterator[Document]:
    for item in Collection(paths, ColumnSelection(text_column, None)):
        document = item if isinstance(item, Document) else read_file(item)
        if document.error:
            print(f"Skipped {document.id!r}: {document.error}", file=sys.stderr)
        else:
            yield Document(document.id, document.text)


def _build_card_command(args: Namespace) -> Iterator[str]:
    """Paths are reduced to file names: a card is shared with its model, and must not reveal a directory layout."""
    yield from ("opinor", "train", *(path.resolve().name for path in args.gold), *format_label_arguments(args))
    flags = {"output": "-o", "scorer": "--scorer", "dev": "--dev", "seed": "--seed", **_FLAG_BY_CONFIG_FIELD}
    for name, flag in flags.items():
        if (value := getattr(args, name)) is not None:
            yield flag
            values = [] if name == "pruned_shape" else value if isinstance(value, list) else [value]
            yield from (Path(str(item)).resolve().name for item in values)
    if args.text_column:
        yield from ("--text-column", args.text_column)
