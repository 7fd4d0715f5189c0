"""Import annotations from other tools, and export predictions to them. Each format has its own module."""

from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.reader import read_annotations
from opinor.formats.annotations.writer import write_annotations

__all__ = ["ConversionIssue", "read_annotations", "write_annotations"]
