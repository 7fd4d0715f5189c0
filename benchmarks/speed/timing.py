"""Timers, subprocess runners and table output."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from opinor.evaluation.markdown import render_markdown_table

type TimedFunction = Callable[[], object]


@contextmanager
def pin_to_one_core() -> Iterator[None]:
    """Subprocesses inherit the affinity, so a server shares the core with its client, and Spark's workers with Java."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def measure_seconds(function: TimedFunction) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_best_seconds(*functions: TimedFunction, rounds: int = 3) -> list[float]:
    """Return each function's minimum time. Calls are interleaved, so that transient load affects all alike."""
    return [
        min(times)
        for times in zip(*([measure_seconds(function) for function in functions] for _ in range(rounds)), strict=True)
    ]


def run_python(*arguments: object) -> None:
    process = subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if process.returncode:
        raise SystemExit(f"Command failed: {arguments}\n{process.stderr.decode()}")


def run_opinor(*arguments: object) -> None:
    run_python("-m", "opinor", *arguments)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.2 else f"{1000 * seconds:.1f} ms"


def print_table(caption: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(caption, render_markdown_table(header, rows), sep="\n\n", end="\n\n", flush=True)
