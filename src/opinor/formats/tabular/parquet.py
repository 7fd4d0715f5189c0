"""Read and write Parquet, and convert the opinion table's rows to Arrow arrays."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from typing import IO, Any

from opinor.document import Document
from opinor.errors import require_extra
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.tabular.cell_values import format_cell, is_missing, replace_surrogates
from opinor.formats.tabular.column_detection import SAMPLE_ROWS, ColumnSelection, detect_columns
from opinor.formats.tabular.opinion_table import COLUMNS, ColumnProfile, OpinionTable, Row

with require_extra("parquet", "Parquet"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_ARROW_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}
_READ_BATCH_ROWS = 64
_ROW_GROUP_ROWS = 10_000
_MAX_EXACT_FLOAT_INTEGER = 2**53
_UNNAMED_INDEX_COLUMN = "__index_level_0__"  # pyarrow's name for an unnamed index that it stores as a column


def read_documents(input_file: InputFile, selection: ColumnSelection, warn: WarningCallback) -> Iterator[Document]:
    with _open_parquet(input_file) as file:
        batches = file.iter_batches(_READ_BATCH_ROWS, use_threads=False)
        rows: Iterator[dict[str, Any]] = chain.from_iterable(batch.to_pylist() for batch in batches)
        names = file.schema_arrow.names
        if range_index := _find_range_index(file):
            index_name, index_values = range_index
            names = [index_name, *names]
            rows = ({index_name: value} | row for value, row in zip(index_values, rows, strict=True))
        sample = list(islice(rows, SAMPLE_ROWS))
        mapping = detect_columns(names, sample, selection)
        mapping.warn_if_detected(input_file.name, selection, warn)
        for row_number, row in enumerate(chain(sample, rows), 1):
            yield mapping.build_document(row, f"{input_file.name}, row {row_number}")


def read_column_types(input_file: InputFile) -> dict[str, Any]:
    """Return the Arrow types of the columns that `write_parquet` can rebuild from Python values."""
    arrow_types = {}
    with _open_parquet(input_file) as file:
        batch = next(file.iter_batches(_READ_BATCH_ROWS))
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        with suppress(pa.ArrowException):
            _build_array(column.to_pylist(), column.type).take([0])
            if not isinstance(column.type, pa.ExtensionType):  # such as pandas's periods
                arrow_types[name] = column.type
    return arrow_types


def write_parquet(file: IO[bytes], table: OpinionTable) -> None:
    document_types = [pa.string(), *map(_choose_arrow_type, table.columns.values())]
    result_types = [_ARROW_TYPES[python_type] for python_type in COLUMNS.values()]
    schema = pa.schema(zip(table.header, document_types + result_types, strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        for group in _split_row_groups(table):
            document_columns = zip(*(cells for cells, _ in group), strict=True)
            arrays = list(map(_build_array, document_columns, document_types, strict=True))
            writer.write_batch(pa.record_batch(join_columns(arrays, [rows for _, rows in group]), schema=schema))


def join_columns(document_arrays: Sequence[Any], rows_by_document: Sequence[list[Row]]) -> list[Any]:
    """Return the table's arrays: `document_arrays`, which have one value per document, then `COLUMNS`."""
    document_indices = pa.array([index for index, rows in enumerate(rows_by_document) for _ in rows], pa.int64())
    result_columns = zip(*chain.from_iterable(rows_by_document), strict=True)
    result_arrays = [
        pa.array(values, _ARROW_TYPES[python_type])
        for values, python_type in zip(result_columns, COLUMNS.values(), strict=True)
    ]
    return [array.take(document_indices) for array in document_arrays] + result_arrays


def _open_parquet(input_file: InputFile) -> Any:
    # With a buffer and no pre-buffering, one page is in memory at a time instead of a whole row group.
    return pq.ParquetFile(input_file.get_random_access_source(), buffer_size=1 << 20, pre_buffer=False)


def _find_range_index(file: Any) -> tuple[str, range] | None:
    """Return the name and values of a non-default pandas RangeIndex, which is stored only in the metadata."""
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            values = range(index["start"], index["stop"], index["step"])
            name = _UNNAMED_INDEX_COLUMN if index["name"] is None else str(index["name"])
            is_default = index["name"] is None and values == range(len(values))
            # A filtered or partitioned table keeps its original's metadata, which then has the wrong length.
            if not is_default and len(values) == file.metadata.num_rows and name not in file.schema_arrow.names:
                return name, values
    return None


def _split_row_groups(documents: Iterable[tuple[Row, list[Row]]]) -> Iterator[list[tuple[Row, list[Row]]]]:
    group, weighted_row_count = [], 0
    for document_cells, rows in documents:
        group.append((document_cells, rows))
        # The document's cells are repeated in every row, so each 1,000 characters in them count as one more row.
        char_count = sum(len(value) for value in document_cells if isinstance(value, str))
        weighted_row_count += len(rows) * (1 + char_count // 1000)
        if weighted_row_count >= _ROW_GROUP_ROWS:
            yield group
            group, weighted_row_count = [], 0
    if group:
        yield group


def _choose_arrow_type(column: ColumnProfile) -> Any:
    """Return the column's input type, else a type that represents all its values exactly, else string."""
    if len(column.arrow_types) == 1 and None not in column.arrow_types:
        return next(iter(column.arrow_types))
    if column.python_types == {int, float} and column.max_integer_magnitude <= _MAX_EXACT_FLOAT_INTEGER:
        return _ARROW_TYPES[float]
    if column.python_types == {date, datetime}:  # calamine returns a datetime at midnight as a date
        return _ARROW_TYPES[datetime]
    if len(column.python_types) == 1 and column.max_integer_magnitude < 2**63:
        return _ARROW_TYPES.get(next(iter(column.python_types)), _ARROW_TYPES[str])
    return _ARROW_TYPES[str]


def _build_array(values: Sequence[Any], arrow_type: Any) -> Any:
    if arrow_type == _ARROW_TYPES[str]:
        values = [None if is_missing(value) else replace_surrogates(format_cell(value)) for value in values]
    elif arrow_type == _ARROW_TYPES[datetime]:
        values = [datetime.combine(value, time()) if type(value) is date else value for value in values]
    return pa.array(values, arrow_type)
