"""The callback by which long jobs report progress."""

from collections.abc import Callable

ProgressCallback = Callable[[str, int, int], None]
"""Called with the name of a stage, the number of finished steps and the total number of steps."""


def ignore_progress(stage: str, done: int, total: int) -> None:
    """The default callback."""
