"""The record of what a conversion dropped, and its formatting for the user."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

_MAX_EXAMPLES_PER_REASON = 2


class ConversionIssue(NamedTuple):
    reason: str  # identical for all issues of one type, which are grouped by it
    where: str  # the file and line, or the item
    invalid_value: str = ""
    is_failure: bool = False  # a whole document is unusable
    is_kept: bool = False  # the annotation was kept, but is probably wrong


IssueCallback = Callable[[Sequence[ConversionIssue]], None]
"""Called once per file or directory, if there were any issues."""


def format_issues(issues: Sequence[ConversionIssue], *, list_all: bool = False) -> str:
    """Return a count for each reason, followed by its first locations, or by all of them if `list_all` is set."""
    issues_by_reason = defaultdict(list)
    for issue in issues:
        issues_by_reason[issue.reason].append(issue)
    lines = []
    for reason, group in sorted(issues_by_reason.items(), key=lambda item: item[1][0].is_kept):
        heading = "Kept, but check the offsets:" if group[0].is_kept else "Not kept:"
        if heading not in lines:
            lines.append(heading)
        lines.append(f"{len(group):>7,}  {reason}")
        for issue in group if list_all else group[:_MAX_EXAMPLES_PER_REASON]:
            detail = f": {issue.invalid_value}" if issue.invalid_value else ""
            lines.append(f"{'':11}{issue.where}{detail}")
    return "\n".join(map(_escape_control_characters, lines))


def warn_about_issues(issues: Sequence[ConversionIssue]) -> None:
    warnings.warn(format_issues(issues), stacklevel=3)


def _escape_control_characters(line: str) -> str:
    """File names and labels are user input, and a terminal must not interpret them."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)
