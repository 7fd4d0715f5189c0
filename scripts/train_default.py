"""Train the network of the shipped `default` model. An interrupted run resumes. Then run calibrate_model.py.

The shipped weights are trained on the labelled sentences alone. With --teacher, the first stage also distils six
million unlabelled words and their augmented copies, which needs a GPU or a day of processor time.
"""

from pathlib import Path

from model_release import build_parser, train_first_stage, train_shipped_model
from open_corpus import read_contrast_set, read_open_corpus, sample_unlabelled

from opinor.neural.train.config import DEFAULT_MODEL_SHAPE, EncoderShape, NeuralTrainingConfig

parser = build_parser("default", __doc__, "OPEN_CORPUS_DIR")
parser.add_argument("--shape", type=int, nargs=5, default=DEFAULT_MODEL_SHAPE, metavar=EncoderShape._fields)
parser.add_argument("--teacher", metavar="MODEL")
parser.add_argument("--label-cache", type=Path, default=Path("build/teacher-labels"), metavar="DIR")
parser.add_argument("--first-stage", type=Path, default=Path("build/default-first-stage"), metavar="DIR")
args = parser.parse_args()

command, shape = "python scripts/train_default.py OPEN_CORPUS_DIR", EncoderShape(*args.shape)
if shape != DEFAULT_MODEL_SHAPE:
    command += f" --shape {' '.join(map(str, shape))}"
if args.teacher:
    command += f" --teacher {Path(args.teacher).name}"
    config = NeuralTrainingConfig(
        initial_model="minilm",
        pruned_shape=shape,
        teacher=args.teacher,
        unlabelled=sample_unlabelled(args.corpus),
        copies=2,
        recombined_copies=6,
        epochs=6,
        label_cache_directory=args.label_cache,
    )
else:
    config = NeuralTrainingConfig(
        initial_model="minilm", pruned_shape=shape, epochs=8, learning_rate=2e-3, batch_positions=1792
    )
gold, development = read_open_corpus(args.corpus)
train_first_stage(gold, development, args.first_stage, command=command, config=config)

# A short second stage oversamples the minimal pairs. A sample of the corpus keeps the network from forgetting.
mixture = [*read_contrast_set(args.corpus) * 24, *gold[::4]]
config = NeuralTrainingConfig(initial_model=str(args.first_stage), epochs=1, learning_rate=1e-3, batch_positions=1792)
train_shipped_model(mixture, development, args.output, command=command, config=config)
