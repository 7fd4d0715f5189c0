"""Train the network of the shipped `accurate` model. An interrupted run resumes. Then run calibrate_model.py.

It is trained on the corpus with its first round of labels, and then fine-tuned on the later ones.
"""

from dataclasses import replace
from pathlib import Path

from model_release import build_parser, train_first_stage, train_shipped_model
from open_corpus import read_open_corpus

from opinor.neural.train.config import NeuralTrainingConfig

COMMAND = "python scripts/train_accurate.py OPEN_CORPUS_DIR"

parser = build_parser("accurate", __doc__, "OPEN_CORPUS_DIR")
parser.add_argument("--first-stage", type=Path, default=Path("build/accurate-first-stage"), metavar="DIR")
args = parser.parse_args()

config = NeuralTrainingConfig(initial_model="minilm", epochs=2, dropout=0, learning_rate=2e-4, batch_positions=1024)
first_gold, first_development = read_open_corpus(args.corpus, round_count=1)
train_first_stage(first_gold, first_development, args.first_stage, command=COMMAND, config=config)
gold, development = read_open_corpus(args.corpus)
config = replace(config, initial_model=str(args.first_stage), epochs=1, learning_rate=1.2e-4)
train_shipped_model(gold[len(first_gold) :], development, args.output, command=COMMAND, config=config)
