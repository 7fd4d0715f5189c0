"""Wildcard expansion for path arguments, which Windows shells leave to the program."""

import glob
from argparse import Action, ArgumentParser, Namespace
from os.path import lexists
from pathlib import Path
from typing import Any


class ExpandWildcards(Action):
    """An argparse action for a list of paths. Each match keeps its pattern's type, `str` or `Path`."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        setattr(namespace, self.dest, [type(value)(match) for value in values for match in _expand_pattern(value)])


def _expand_pattern(pattern: str | Path) -> list[str | Path]:
    """Return the sorted matches of `*` and `?`, or `pattern` itself if it names a file or matches nothing."""
    if lexists(pattern):
        return [pattern]
    escaped_pattern = str(pattern).replace("[", "[[]")  # brackets are literal, as in Windows
    return [*sorted(glob.glob(escaped_pattern))] or [pattern]  # noqa: PTH207 (Path.glob rejects absolute patterns)
