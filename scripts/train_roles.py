"""Train the semantic role labeller, and replace it in the shipped `classic` model.

The link classifier was trained on the previous labeller's output, so run train_classic.py afterwards.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from opinor.classic.serialization import ROLE_LABELLER_PATH
from opinor.classic.train.srl import evaluate_role_labeller, read_propbank, train_role_labeller
from opinor.evaluation.markdown import render_markdown_table
from opinor.models.manifest import CARD_FILENAME, read_model, write_model

_ROLES_CARD_FILENAME = "ROLES_CARD.md"
_CARD_TEMPLATE = """# Opinor's semantic role labeller (roles.npz)

It finds the verbs (V) of an English sentence, with the A0 and A1 of each, on spaCy's parse.
Training a `classic` model copies it, and the link classifier uses its roles as features.

## Terms

It was trained on PropBank's roles for the English Web Treebank, by the PropBank and Universal Dependencies projects.
Both are under CC BY-SA 4.0, and so are these weights. They hold words and pairs of words from those texts.

## Data

Trained on the {sentence_count:,} sentences of the training split. Its threshold was tuned on the development split.

## Command

    python scripts/train_roles.py PROPBANK_EWT_DIR

## Results

By head word, given the treebank's tokens but not its verbs or trees. V counts the verbs that have an A0 or an A1.

{table}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="PROPBANK_EWT_DIR", help="contains {train,dev,test}.jsonl")
    parser.add_argument("-o", "--output", type=Path, default=ROLE_LABELLER_PATH.parent, metavar="MODEL_DIR")
    args = parser.parse_args()

    model = read_model(ROLE_LABELLER_PATH.parent)
    model_card = ROLE_LABELLER_PATH.with_name(CARD_FILENAME).read_text("utf-8")
    train_examples = read_propbank(args.corpus / "train.jsonl")
    labeller = train_role_labeller(train_examples)
    rows = []
    for split in ("dev", "test"):
        for label, counts in evaluate_role_labeller(read_propbank(args.corpus / f"{split}.jsonl"), labeller).items():
            metrics = (f"{value:.1f}" for value in (counts.precision, counts.recall, counts.f1))
            rows.append([split, label, *metrics, str(counts.gold)])
    table = render_markdown_table(["Split", "Label", "Precision", "Recall", "F1", "Gold"], rows)
    files = {**model.files, ROLE_LABELLER_PATH.name: labeller.to_bytes()}
    write_model(args.output, replace(model, files=files), model_card)
    roles_card = _CARD_TEMPLATE.format(sentence_count=len(train_examples), table=table)
    (args.output / _ROLES_CARD_FILENAME).write_text(roles_card, encoding="utf-8")
    print(table)


if __name__ == "__main__":
    main()
