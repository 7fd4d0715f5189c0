"""Write the opinion table as CSV or TSV."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from typing import IO

from opinor.formats.input_file import WarningCallback
from opinor.formats.tabular.cell_values import escape_formula, format_cell, replace_surrogates
from opinor.formats.tabular.opinion_table import OpinionTable, Row


def write_csv(file: IO[bytes], table: OpinionTable, *, delimiter: str, warn: WarningCallback) -> None:
    """Write `table` with formulas escaped, and report the columns in which that changed a value."""
    header = table.header
    escaped_counts = Counter[str]()

    def escape_cells(cells: Sequence[object], first_column: int = 0) -> Row:
        escaped_cells = [escape_formula(cell) if type(cell) is str else cell for cell in cells]
        if escaped_cells != cells:
            changes = zip(header[first_column:], cells, escaped_cells, strict=False)
            escaped_counts.update(name for name, cell, escaped_cell in changes if cell is not escaped_cell)
        return escaped_cells

    # Without a byte-order mark, Excel decodes UTF-8 with the system's code page.
    text_file = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        writer = csv.writer(text_file, delimiter=delimiter)
        writer.writerow(escape_cells(header))
        for document_values, rows in table:
            document_cells = escape_cells([replace_surrogates(format_cell(value)) for value in document_values])
            writer.writerows(document_cells + escape_cells(row, len(document_cells)) for row in rows)
    finally:
        text_file.detach()
    if escaped_counts:
        columns = ", ".join(f"{count:,} in {name!r}" for name, count in escaped_counts.items())
        warn(
            f"Values that a spreadsheet would run as formulas were escaped with a leading apostrophe: {columns}. "
            "Write .xlsx, .parquet or .jsonl to keep them unchanged."
        )
