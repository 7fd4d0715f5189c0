"""One interface to pandas and Polars frames. Each library is imported only when a frame of its type is passed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from opinor.errors import InputError
from opinor.formats.tabular.column_detection import SAMPLE_ROWS
from opinor.formats.tabular.opinion_table import COLUMNS, rename_colliding_columns

_POLARS_SLICE_ROWS = 256  # iterating a Polars Series copies 25,000 values at a time


class PandasAdapter:
    """Addresses columns by `str(label)`, since a pandas label may be any hashable value."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.column_names = [str(label) for label in frame.columns]
        self._column_indices = {name: index for index, name in enumerate(self.column_names)}
        if len(self._column_indices) < len(self.column_names):
            ((duplicate_name, _),) = Counter(self.column_names).most_common(1)
            raise InputError(f"The frame has more than one column named {duplicate_name!r}. Rename or drop the others.")

    def get_sample_rows(self) -> list[dict[str, Any]]:
        sample = self._frame.head(SAMPLE_ROWS).astype(object)
        rows = sample.where(sample.notna(), None).to_numpy()
        return [dict(zip(self.column_names, row, strict=True)) for row in rows]

    def iter_values(self, column_name: str) -> Iterator[Any]:
        """Yield the column's values, with None for each of pandas's missing-value markers."""
        column = self._frame.iloc[:, self._column_indices[column_name]]
        return (None if is_missing else value for value, is_missing in zip(column, column.isna(), strict=True))

    def build_output_frame(
        self, passthrough_names: Sequence[str], row_indices: list[int], output_columns: Mapping[str, list[Any]]
    ) -> Any:
        """Join `output_columns` with the input's `passthrough_names`. Output row i comes from `row_indices[i]`."""
        import pandas

        column_indices = [self._column_indices[name] for name in passthrough_names]
        output = self._frame.iloc[row_indices, column_indices].copy()
        renamed_labels = zip(output.columns, rename_colliding_columns(passthrough_names), strict=True)
        output.columns = [new_name if isinstance(label, str) else label for label, new_name in renamed_labels]
        dtypes: dict[type, Any] = {str: "string", int: "Int64", float: "float64", bool: "boolean"}
        output.insert(0, "id", pandas.array(output_columns["id"], "string"))
        arrays = {name: pandas.array(output_columns[name], dtypes[value_type]) for name, value_type in COLUMNS.items()}
        return output.assign(**arrays)


class PolarsAdapter:
    """The methods of `PandasAdapter`, for a Polars frame."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.column_names: list[str] = frame.columns

    def get_sample_rows(self) -> list[dict[str, Any]]:
        return list(self._frame.head(SAMPLE_ROWS).iter_rows(named=True))

    def iter_values(self, column_name: str) -> Iterator[Any]:
        column = self._frame[column_name]
        offsets = range(0, len(column), _POLARS_SLICE_ROWS)
        return chain.from_iterable(column.slice(offset, _POLARS_SLICE_ROWS).to_list() for offset in offsets)

    def build_output_frame(
        self, passthrough_names: Sequence[str], row_indices: list[int], output_columns: Mapping[str, list[Any]]
    ) -> Any:
        import polars

        dtypes = {str: polars.String, int: polars.Int64, float: polars.Float64, bool: polars.Boolean}
        columns = [polars.Series("id", output_columns["id"], polars.String)]
        for name, new_name in zip(passthrough_names, rename_colliding_columns(passthrough_names), strict=True):
            columns.append(self._frame[name].gather(row_indices).alias(new_name))
        for name, value_type in COLUMNS.items():
            columns.append(polars.Series(name, output_columns[name], dtypes[value_type]))
        return polars.DataFrame(columns)
