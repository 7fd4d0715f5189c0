"""Fit the row confidence and the operating point of a shipped open model, and write its card.

Run it after training the model, and again after any change to the holder model.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from open_corpus import CREDITS, read_open_corpus

import opinor
from opinor.models.manifest import locate_model, read_model, write_model
from opinor.models.model_card import render_model_card
from opinor.training.confidence_calibration import fit_row_calibration

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", metavar="MODEL")
parser.add_argument("corpus", type=Path, metavar="OPEN_CORPUS_DIR")
args = parser.parse_args()

directory = locate_model(args.model)
_, development = read_open_corpus(args.corpus)
model = replace(read_model(directory), row_calibration=fit_row_calibration(opinor.load(directory), development))
command = f"    python scripts/calibrate_model.py {directory.name} OPEN_CORPUS_DIR\n"
write_model(directory, model, render_model_card(model) + command + CREDITS)
print(model.row_calibration)
