"""Measure `opinor extract`'s speed-up from a second worker, and its memory growth. Requires two idle cores."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.speed.inputs import ArticleCorpus, count_words, write_input
from benchmarks.speed.timing import print_table

_ARTICLE_COUNT, _EXCERPT_COUNT = 1_000, 1_000


def run_benchmark(corpus: ArticleCorpus, model: str, temp_directory: Path) -> None:
    texts = corpus.take_articles(corpus.scale_count(_ARTICLE_COUNT, model))
    runs = {count: _profile_extract(write_input(texts, "jsonl", temp_directory), model, count) for count in (1, 2)}
    rows = [
        [str(count), f"{count_words(texts) / seconds:,.0f}", f"{runs[1][0] / seconds:.2f}", f"{peak_rss:.0f}"]
        for count, (seconds, peak_rss) in runs.items()
    ]
    caption = f"{len(texts):,} articles, JSON Lines in and out, with start-up."
    print_table(caption, ["Workers", "Words a second", "Times one", "Peak MB"], rows)

    small_count, rows = corpus.scale_count(_EXCERPT_COUNT, model), []
    for suffix in ("csv", "parquet", "xlsx"):
        small, large = (
            _profile_extract(write_input(corpus.take_excerpts(count), suffix, temp_directory), model, 2)
            for count in (small_count, 10 * small_count)
        )
        rows.append([suffix, f"{small[0]:.1f} to {large[0]:.1f}", f"{small[1]:.0f} to {large[1]:.0f}"])
    caption = (
        f"From {small_count:,} to {10 * small_count:,} excerpts of up to 100 words, with two workers and start-up."
    )
    print_table(caption, ["In and out", "Seconds", "Peak MB"], rows)


def _profile_extract(input_path: Path, model: str, workers: int) -> tuple[float, float]:
    """Return the command's wall time in seconds, and the peak total RSS of its processes in megabytes."""
    arguments = ["extract", input_path, "-o", input_path.with_stem("out"), "--workers", workers, "--model", model]
    start, peak_rss = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "opinor", *map(str, arguments)], stderr=subprocess.PIPE, text=True)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak_rss = max(peak_rss, sum(member.memory_info().rss for member in [process, *process.children()]))
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit(process.stderr.read())
    return time.perf_counter() - start, peak_rss / 1e6
