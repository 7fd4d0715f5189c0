"""Train `accurate`'s recipe on one fold of the opinion role labelling benchmark, and score its test split exactly.

FOLD_DIR holds train.json, dev.json and test.json, as Wu et al. (2022) released them. The model goes in MODEL_DIR.
"""

import argparse
import json
from itertools import accumulate
from pathlib import Path

import opinor
from opinor.cli.progress import show_progress
from opinor.document import Document, Opinion, Span
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.markdown import render_markdown_table
from opinor.models.manifest import MANIFEST_FILENAME
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.training.train import train_model

_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}
_PUBLISHED_F1 = {"Expression": 65.28, "Holder pair": 59.48, "Target pair": 44.04}


def read_split(path: Path) -> list[Document]:
    """Return one document for each sentence. An expression with two holders is two opinions."""
    documents = []
    for number, record in enumerate(map(json.loads, path.read_bytes().splitlines())):
        tokens = [_BRACKETS.get(token, token) for token in record["sentences"]]
        text, starts = " ".join(tokens), list(accumulate((len(token) + 1 for token in tokens), initial=0))
        roles: dict[Span, dict[str, list[Span]]] = {}
        for *indices, role in record["orl"]:
            expression, filler = (Span.of(text, (starts[a], starts[b + 1] - 1)) for a, b in (indices[:2], indices[2:]))
            roles.setdefault(expression, {}).setdefault(role, []).append(filler)
        opinions = [
            Opinion(expression, holder, targets=tuple(spans_by_role.get("TARGET", ())))
            for expression, spans_by_role in sorted(roles.items())
            for holder in spans_by_role.get("AGENT", [None])
        ]
        documents.append(Document(f"{path.stem}-{number}", text, tuple(opinions), sentences=((0, len(text)),)))
    return documents


def collect_units(documents: list[Document]) -> list[set[tuple[object, ...]]]:
    opinions = [(document.id, opinion) for document in documents for opinion in document.opinions]
    return [
        {(document_id, opinion.expression) for document_id, opinion in opinions},
        {(document_id, opinion.expression, opinion.source) for document_id, opinion in opinions if opinion.source},
        {(document_id, opinion.expression, target) for document_id, opinion in opinions for target in opinion.targets},
    ]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("fold", type=Path, metavar="FOLD_DIR")
parser.add_argument("model", type=Path, metavar="MODEL_DIR")
args = parser.parse_args()

gold, development, test = (read_split(args.fold / f"{split}.json") for split in ("train", "dev", "test"))
if not (args.model / MANIFEST_FILENAME).exists():
    with show_progress() as progress:
        train_model(
            [gold],
            args.model,
            command="python benchmarks/opinion_roles.py FOLD_DIR MODEL_DIR",
            config=NeuralTrainingConfig(initial_model="roberta"),
            development=development,
            progress=progress,
        )
scores = map(
    MatchCounts.of_sets, collect_units(list(opinor.load(args.model).pipe(test))), collect_units(test), strict=True
)
rows = [
    [unit, *(f"{value:.2f}" for value in (counts.precision, counts.recall, counts.f1, published)), str(counts.gold)]
    for (unit, published), counts in zip(_PUBLISHED_F1.items(), scores, strict=True)
]
print(render_markdown_table(["Exact match", "Precision", "Recall", "F1", "Published F1", "Gold"], rows))
