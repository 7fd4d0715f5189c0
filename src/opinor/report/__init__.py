"""Who thinks what across a collection: an HTML report, and tables of holders and stances."""

from opinor.aggregation.holder_table import holder_table
from opinor.aggregation.stance_table import stance_table
from opinor.report.builder import build_report

__all__ = ["build_report", "holder_table", "stance_table"]
