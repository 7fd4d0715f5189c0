"""The steps of a reproduction. Each runs in a worker and writes one file, named by a digest of its inputs."""

import gc
import gzip
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from opinor.classic.serialization import ROLE_LABELLER_PATH
from opinor.classic.syntax import spacy_parser
from opinor.classic.train.dataset import ParsedDocument, align_documents, list_window_texts, parse_windows
from opinor.document import Document
from opinor.formats.atomic_write import write_atomically
from opinor.papers.choi_2005 import run_2005_experiment
from opinor.papers.choi_2006 import run_2006_experiment, run_classic_experiment
from opinor.papers.results import serialize_results
from opinor.spans import Range

EXPERIMENTS = ("classic", "2006", "2005")

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The code that can change a cached result, and the files among it that only render results.
RESULT_SOURCES = (
    "classic",
    "corpora",
    "decoding",
    "evaluation",
    "papers",
    "text",
    "training",
    "document.py",
    "spans.py",
)
RENDERING_SOURCES = (
    "papers/chart.py",
    "papers/published.py",
    "papers/results_page.py",
    "papers/significance_tests.py",
    "papers/tables.py",
)
_LIBRARIES = ("highspy", "numpy", "python-crfsuite", "scikit-learn", "scipy")


class CorpusSplit(NamedTuple):
    """The documents of one fold, or the development documents."""

    documents: list[Document]
    gold_sources: Mapping[str, Sequence[Range]]  # for the 2005 experiment, by document id
    parses_path: Path

    def load_parsed_documents(self) -> list[ParsedDocument]:
        parses = json.loads(gzip.decompress(self.parses_path.read_bytes()))
        return align_documents(self.documents, (spacy_parser.Parse(*columns) for columns in parses))


def compute_parses_digest(documents: Sequence[Document]) -> str:
    inputs = [list_window_texts(documents), version("spacy"), spacy_parser.load_pipeline().meta["version"]]
    return _compute_digest([json.dumps(inputs).encode(), Path(spacy_parser.__file__).read_bytes()])


def compute_results_digest(splits: Sequence[CorpusSplit]) -> str:
    """Return a digest of the data, the library versions, the role labeller and the code that results depend on."""
    data = [
        ([document.to_dict() for document in split.documents], split.gold_sources, split.parses_path.name)
        for split in splits
    ]
    inputs = json.dumps([data, list(map(version, _LIBRARIES))]).encode()
    return _compute_digest([inputs, *(path.read_bytes() for path in (ROLE_LABELLER_PATH, *find_source_files()))])


def find_source_files() -> Iterator[Path]:
    """Yield the files of `RESULT_SOURCES`, except `RENDERING_SOURCES` and bytecode."""
    excluded_paths = {PACKAGE_DIRECTORY / name for name in RENDERING_SOURCES}
    for name in RESULT_SOURCES:
        root = PACKAGE_DIRECTORY / name
        for path in (root, *sorted(root.rglob("*"))):
            if not path.is_dir() and "__pycache__" not in path.parts and path not in excluded_paths:
                yield path


def parse_split(split: CorpusSplit) -> None:
    parses = parse_windows(split.documents)
    _write_step(split.parses_path, gzip.compress(json.dumps(parses).encode(), compresslevel=1))


def run_fold(
    experiment: str,
    train_splits: Sequence[CorpusSplit],
    test_split: CorpusSplit,
    development_split: CorpusSplit,
    output_path: Path,
) -> None:
    # Feature rows are millions of acyclic lists, which the garbage collector would traverse repeatedly for nothing.
    gc.collect()
    gc.disable()
    train = [document for split in train_splits for document in split.load_parsed_documents()]
    test = test_split.load_parsed_documents()
    if experiment == "2005":
        splits = *train_splits, test_split
        gold_sources = {document_id: spans for split in splits for document_id, spans in split.gold_sources.items()}
        results = run_2005_experiment(train, test, gold_sources)
    else:
        run_experiment = run_2006_experiment if experiment == "2006" else run_classic_experiment
        results = run_experiment(train, test, development_split.load_parsed_documents())
    _write_step(output_path, serialize_results(results).encode())


def _write_step(path: Path, content: bytes) -> None:
    with write_atomically(path) as file:
        file.write(content)


def _compute_digest(contents: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()[:12]
