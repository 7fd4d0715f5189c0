"""A small table of aggregated counts, and its conversion to files and data frames."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

from opinor.errors import require_extra
from opinor.formats.atomic_write import write_atomically
from opinor.formats.tabular.cell_values import escape_formula, format_cell

if TYPE_CHECKING:
    import pandas

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_PANDAS_TYPES: dict[object, Any] = {
    str: "string",
    int: "int64",
    int | None: "Int64",
    float: "float64",
    list: "object",
}


@dataclass(frozen=True, slots=True)
class SummaryTable:
    name: str
    column_types: Mapping[str, object]  # the keys of `_PANDAS_TYPES`
    rows: Sequence[Sequence[Any]]

    def to_data_frame(self) -> pandas.DataFrame:
        with require_extra("pandas", "A data frame"):
            import pandas
        dtypes = {column: _PANDAS_TYPES[column_type] for column, column_type in self.column_types.items()}
        return pandas.DataFrame(list(self.rows), columns=list(dtypes)).astype(dtypes)

    def to_csv(self, delimiter: str = ",") -> str:
        output = io.StringIO()
        output.write("\ufeff")  # Excel reads UTF-8 only after a byte-order mark
        writer = csv.writer(output, delimiter=delimiter)
        writer.writerow(map(escape_formula, self.column_types))
        writer.writerows([escape_formula(format_cell(value)) for value in row] for row in self.rows)
        return output.getvalue()

    def write_file(self, path: Path) -> None:
        """Write the format that the suffix of `path` names, which must be in `TABLE_SUFFIXES`."""
        suffix = path.suffix.lower()
        with write_atomically(path) as file:
            if suffix == ".xlsx":
                self._write_excel(file)
            elif suffix == ".parquet":
                self._write_parquet(file)
            else:
                file.write(self.to_csv("\t" if suffix == ".tsv" else ",").encode())

    def _write_excel(self, file: IO[bytes]) -> None:
        from opinor.formats.tabular.excel_writer import write_sheet

        with TemporaryDirectory() as temp_directory:
            write_sheet(file, self.name, list(self.column_types), self.rows, temp_directory=Path(temp_directory))

    def _write_parquet(self, file: IO[bytes]) -> None:
        with require_extra("parquet", "Parquet"):
            import pyarrow
            import pyarrow.parquet
        arrow_types: dict[object, Any] = {str: pyarrow.string(), int: pyarrow.int64()}
        arrays = {
            column: pyarrow.array([row[position] for row in self.rows], arrow_types[column_type])
            for position, (column, column_type) in enumerate(self.column_types.items())
        }
        pyarrow.parquet.write_table(pyarrow.table(arrays), file)
