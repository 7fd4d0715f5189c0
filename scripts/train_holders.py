"""Train the holder model on the open corpus: `python scripts/train_holders.py OPEN_CORPUS_DIRECTORY`.

It fits the training part only, takes a few minutes, needs SciPy, and overwrites the weights in the package's
models/holders/. benchmarks/holders.py measures the result.
"""

import argparse
from pathlib import Path

from open_corpus import read_open_corpus

from opinor.holders.mention_ranker import MODELS_DIRECTORY, save_holder_model
from opinor.holders.train.trainer import train_holder_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus_directory", type=Path, metavar="OPEN_CORPUS_DIRECTORY")
    documents, _ = read_open_corpus(parser.parse_args().corpus_directory)
    model = train_holder_model(documents)
    save_holder_model(model, MODELS_DIRECTORY / "holders")
    opinion_count = sum(len(document.opinions) for document in documents)
    print(f"Trained on {opinion_count:,} items in {len(documents):,} documents.")


if __name__ == "__main__":
    main()
