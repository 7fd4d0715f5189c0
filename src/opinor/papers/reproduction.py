"""Run both papers' experiments on MPQA 2.0 in parallel, reusing the cached steps of an earlier run."""

from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path

import loky
import psutil

from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import FOLD_COUNT, split_corpus
from opinor.errors import InputError, OpinorError
from opinor.papers.cached_steps import (
    EXPERIMENTS,
    CorpusSplit,
    compute_parses_digest,
    compute_results_digest,
    parse_split,
    run_fold,
)
from opinor.papers.chart import render_chart
from opinor.papers.results import CrossValidationResults, FoldResults, deserialize_results
from opinor.papers.results_page import CHART_FILENAME, render_results_page
from opinor.progress import ProgressCallback, ignore_progress
from opinor.worker_environment import SINGLE_THREAD_ENVIRONMENT

_TABLES_FILENAME = "tables.md"
_WORKER_MEMORY_BYTES = 4 << 30


def reproduce_papers(
    corpus_directory: Path,
    output_directory: Path,
    *,
    fold_count: int = FOLD_COUNT,
    progress: ProgressCallback = ignore_progress,
) -> str:
    """Run the first `fold_count` folds, write the tables and the chart to `output_directory`, and return the tables."""
    if not 1 <= fold_count <= FOLD_COUNT:
        raise InputError(f"The number of folds must be from 1 to {FOLD_COUNT}, but is {fold_count}.")
    corpus = read_corpus(corpus_directory)
    development_ids, fold_ids = split_corpus(corpus)
    documents_by_id = {document.id: document for document in corpus.documents}
    cache_directory = output_directory / "steps"

    def build_split(document_ids: list[str]) -> CorpusSplit:
        documents = [documents_by_id[document_id] for document_id in document_ids]
        sources = {document_id: corpus.all_sources[document_id] for document_id in document_ids}
        return CorpusSplit(documents, sources, cache_directory / f"parses-{compute_parses_digest(documents)}.json.gz")

    development_split, fold_splits = build_split(development_ids), list(map(build_split, fold_ids))
    all_splits = [development_split, *fold_splits]
    if output_directory.exists() and not output_directory.is_dir():
        raise InputError(f"{output_directory} is a file, but the output must be a directory. Pass another path to -o.")
    cache_directory.mkdir(parents=True, exist_ok=True)
    _run_uncached_jobs("Parsing", {split.parses_path: partial(parse_split, split) for split in all_splits}, progress)

    digest = compute_results_digest(all_splits)

    def get_results_path(fold: int, experiment: str) -> Path:
        return cache_directory / f"fold-{fold + 1}-{experiment}-{digest}.json"

    jobs = {}
    for fold in range(fold_count):
        train_splits = fold_splits[:fold] + fold_splits[fold + 1 :]
        for experiment in EXPERIMENTS:
            path = get_results_path(fold, experiment)
            jobs[path] = partial(run_fold, experiment, train_splits, fold_splits[fold], development_split, path)
    _run_uncached_jobs(f"Training and scoring, {len(EXPERIMENTS)} experiments per fold", jobs, progress)

    fold_results: list[FoldResults] = [{} for _ in range(fold_count)]
    for fold in range(fold_count):
        for experiment in EXPERIMENTS:
            fold_results[fold] |= deserialize_results(get_results_path(fold, experiment).read_bytes())
    results = CrossValidationResults(fold_results)
    page = render_results_page(results, len(development_split.documents))
    (output_directory / _TABLES_FILENAME).write_text(f"{page}\n", encoding="utf-8")
    (output_directory / CHART_FILENAME).write_bytes(render_chart(results))
    return page


def _run_uncached_jobs(stage: str, jobs: Mapping[Path, Callable[[], None]], progress: ProgressCallback) -> None:
    """Run the jobs whose output files do not exist, with one worker per core as far as free memory allows."""
    pending_jobs = [job for path, job in jobs.items() if not path.exists()]
    cached_count = len(jobs) - len(pending_jobs)
    progress(stage, cached_count, len(jobs))
    if not pending_jobs:
        return
    memory_limited_count = psutil.virtual_memory().available // _WORKER_MEMORY_BYTES
    worker_count = max(min(len(pending_jobs), loky.cpu_count(), memory_limited_count), 1)
    pool = loky.ProcessPoolExecutor(worker_count, env=SINGLE_THREAD_ENVIRONMENT)
    try:
        futures = as_completed([pool.submit(job) for job in pending_jobs])
        for completed_count, future in enumerate(futures, cached_count + 1):
            future.result()
            progress(stage, completed_count, len(jobs))
    except loky.BrokenProcessPool as error:
        raise OpinorError(
            f"A worker process died, possibly out of memory: each needs {_WORKER_MEMORY_BYTES >> 30} GB. "
            "Rerun the same command to resume."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)
