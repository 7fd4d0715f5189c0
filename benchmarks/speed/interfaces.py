"""Time each interface on each input size."""

import http.client
import json
import os
import re
import subprocess
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from itertools import batched
from pathlib import Path
from statistics import median

import numpy as np

import opinor
from benchmarks.speed.inputs import (
    EXCEL_MAX_CELL_CHARS,
    ArticleCorpus,
    InputsBySize,
    build_dataframe,
    count_words,
    write_input,
)
from benchmarks.speed.timing import TimedFunction, format_duration, measure_seconds, print_table, run_opinor

type BenchmarkSetup = Callable[[list[str]], TimedFunction | None]
"""Untimed set-up: takes texts and returns the function to time, or None if the interface cannot accept them."""

_CLIENT_COUNT = 4


@contextmanager
def open_pipe_interface(model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    extractor = opinor.load(model)
    yield lambda texts: lambda: deque(extractor.pipe(texts), 0)


@contextmanager
def open_call_interface(model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    extractor = opinor.load(model)
    yield lambda texts: lambda: deque(map(extractor, texts), 0)


@contextmanager
def open_dataframe_interface(model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    yield lambda texts: partial(opinor.extract_frame, build_dataframe(texts), model=model, workers=1)


@contextmanager
def open_cli_interface(suffix: str, model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    def prepare_run(texts: list[str]) -> TimedFunction | None:
        if suffix == "xlsx" and len(texts[0]) > EXCEL_MAX_CELL_CHARS:
            return None
        input_path = write_input(texts, suffix, temp_directory)
        return partial(
            run_opinor, "extract", input_path, "-o", input_path.with_stem("out"), "--model", model, "--workers", 1
        )

    yield prepare_run


@contextmanager
def open_server_interface(texts_per_request: int, model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    def post_requests(port: int, bodies: list[bytes]) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=600)) as connection:
            for body in bodies:
                path = "/extract" if texts_per_request == 1 else "/extract/batch"
                connection.request("POST", path, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                if (content := response.read()) and response.status != 200:
                    raise SystemExit(f"The server returned {response.status}: {content[:200]!r}")

    def prepare_run(texts: list[str]) -> TimedFunction:
        groups = batched(texts, texts_per_request, strict=False)
        bodies = [
            json.dumps({"text": group[0]} if texts_per_request == 1 else {"texts": group}).encode() for group in groups
        ]
        return lambda: list(
            clients.map(partial(post_requests, port), (bodies[n::_CLIENT_COUNT] for n in range(_CLIENT_COUNT)))
        )

    arguments = [sys.executable, "-m", "opinor", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process, ThreadPoolExecutor() as clients:
        try:
            line = process.stderr.readline()
            port = int((re.search(r"127\.0\.0\.1:(\d+)", line) or sys.exit(line))[1])
            yield prepare_run
        finally:
            process.terminate()


@contextmanager
def open_spacy_interface(model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    import spacy

    nlp = spacy.blank("en")
    nlp.max_length = 10**7
    nlp.add_pipe("opinor", config={"model": model})
    # Tokenization happens with or without the component, so it is not timed.
    yield lambda texts: partial(deque, nlp.pipe(list(map(nlp.make_doc, texts))), 0)


@contextmanager
def open_spark_interface(model: str, temp_directory: Path) -> Iterator[BenchmarkSetup]:
    from pyspark.sql import SparkSession

    def prepare_run(texts: list[str]) -> TimedFunction:
        input_path = write_input(texts, "parquet", temp_directory)
        frame = session.read.parquet(str(input_path))
        return lambda: opinor.extract_frame(frame, model=model).write.parquet(str(input_path.with_stem("out")))

    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local[1]").config("spark.ui.showConsoleProgress", "false")
    with builder.config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false").getOrCreate() as session:
        yield prepare_run


INTERFACES = {
    "`pipe`": open_pipe_interface,
    "One call a text": open_call_interface,
    "`extract_frame`": open_dataframe_interface,
    "`opinor extract`, JSON Lines": partial(open_cli_interface, "jsonl"),
    "`opinor extract`, CSV": partial(open_cli_interface, "csv"),
    "`opinor extract`, Parquet": partial(open_cli_interface, "parquet"),
    "`opinor extract`, Excel": partial(open_cli_interface, "xlsx"),
    "Server, one text a request": partial(open_server_interface, 1),
    "Server, 20 a request": partial(open_server_interface, 20),
    "spaCy component": open_spacy_interface,
    "Spark": open_spark_interface,
}


def run_benchmark(corpus: ArticleCorpus, model: str, temp_directory: Path, rounds: int) -> None:
    sizes = corpus.build_inputs_by_size(model)
    passes = [
        [
            _time_interface(open_interface(model, temp_directory), corpus, sizes)
            for open_interface in INTERFACES.values()
        ]
        for _ in range(rounds)
    ]
    best_seconds = np.min(passes, axis=0)  # [interfaces, sizes]
    book_words, collection_words = (count_words(inputs[0]) for inputs in list(sizes.values())[2:])
    rows = []
    for name, (sentence, article, book, collection) in zip(INTERFACES, best_seconds.tolist(), strict=True):
        speeds = "" if np.isnan(book) else f"{book_words / book:,.0f}", f"{collection_words / collection:,.0f}"
        rows.append(
            [
                name,
                format_duration(sentence),
                format_duration(article),
                *speeds,
                f"{best_seconds[0, -1] / collection:.0%}",
            ]
        )
    caption = f"`{model}`: the time for small inputs, and words a second for large ones; the best of {rounds} rounds."
    print_table(caption, ["", *sizes, "Of `pipe`"], rows)


def _time_interface(
    interface: AbstractContextManager[BenchmarkSetup], corpus: ArticleCorpus, sizes: InputsBySize
) -> list[float]:
    with interface as prepare_run:
        measure_seconds(prepare_run(corpus.texts[-1:]))  # warm-up: imports libraries and starts Spark's worker
        return [
            median(measure_seconds(function) if function else np.nan for function in map(prepare_run, inputs))
            for inputs in sizes.values()
        ]
