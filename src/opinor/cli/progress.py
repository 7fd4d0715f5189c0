"""Progress reporting on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from opinor.progress import ProgressCallback

_LOG_INTERVAL_SECONDS = 60


@contextmanager
def show_progress(*, brief: bool = False) -> Iterator[ProgressCallback]:
    """Yield a callback that draws a bar per stage on a terminal. Otherwise it logs each stage and a line a minute.

    With `brief`, the bars are erased on exit and stages are not logged, so a job of under a minute logs nothing.
    """
    if sys.stderr.isatty():
        with _show_progress_bars(transient=brief) as callback:
            yield callback
    else:
        yield _create_progress_logger(log_stages=not brief)


@contextmanager
def _show_progress_bars(*, transient: bool) -> Iterator[ProgressCallback]:
    import rich.progress
    from rich.console import Console

    bars = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=transient,
        refresh_per_second=4,
    )
    task_ids: dict[str, rich.progress.TaskID] = {}

    def update_bar(stage: str, completed: int, total: int) -> None:
        if stage not in task_ids:
            task_ids[stage] = bars.add_task(stage, total=total, completed=completed)
            bars.start()  # started lazily, so that a job that reports no progress writes nothing
        bars.update(task_ids[stage], completed=completed, total=total)

    try:
        yield update_bar
    finally:
        if bars.live.is_started:
            bars.stop()


def _create_progress_logger(*, log_stages: bool) -> ProgressCallback:
    started_stages: set[str] = set()
    last_log_time = time.monotonic()

    def log_progress(stage: str, completed: int, total: int) -> None:
        nonlocal last_log_time
        if log_stages and stage not in started_stages:
            started_stages.add(stage)
            print(f"{stage}...", file=sys.stderr)
        if time.monotonic() - last_log_time >= _LOG_INTERVAL_SECONDS:
            last_log_time = time.monotonic()
            print(f"{stage}: {completed:,} of {total:,}", file=sys.stderr)

    return log_progress
