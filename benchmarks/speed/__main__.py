"""Time every feature through every interface. Requires Linux, Java 17 and the `benchmarks` extra."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import commands, growth, interfaces, long_runs, textacy_comparison
from benchmarks.speed.inputs import MODEL_SCALES, ArticleCorpus
from benchmarks.speed.timing import pin_to_one_core

BENCHMARKS = ["textacy", "interfaces", "commands", "growth", "long-runs"]

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("articles", type=Path, metavar="ARTICLES", help="a directory with .txt files, at any depth")
parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
parser.add_argument("--models", nargs="+", default=list(MODEL_SCALES), metavar="NAME_OR_DIR")
parser.add_argument("--scale", type=float, default=1.0, help="multiply the size of the large inputs by this factor")
parser.add_argument("--rounds", type=int, default=2, help="passes over the interfaces; the fastest is reported")
args = parser.parse_args()
corpus, models = ArticleCorpus.from_directory(args.articles, args.scale), args.models

with TemporaryDirectory() as temp_name:
    temp_directory = Path(temp_name)
    with pin_to_one_core():
        if "textacy" in args.only:
            textacy_comparison.run_benchmark(corpus, models[0], temp_directory)
        if "interfaces" in args.only:
            for model in models:
                interfaces.run_benchmark(corpus, model, temp_directory, args.rounds)
        if "commands" in args.only:
            commands.run_benchmark(corpus, models, temp_directory)
        if "growth" in args.only:
            growth.run_benchmark(corpus, models)
    if "long-runs" in args.only:
        long_runs.run_benchmark(corpus, models[0], temp_directory)
