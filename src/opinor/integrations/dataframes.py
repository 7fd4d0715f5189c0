"""`extract_frame`: a data frame of texts to a data frame of opinions."""

from collections.abc import Hashable
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Any, cast

from opinor.batch.pool import process_items
from opinor.batch.processor import ExtractionOptions
from opinor.errors import InputError
from opinor.formats.tabular.cell_values import replace_surrogates
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.formats.tabular.opinion_table import COLUMNS, Row, build_opinion_rows
from opinor.integrations.frame_adapters import PandasAdapter, PolarsAdapter
from opinor.integrations.frame_rows import FrameColumns
from opinor.progress import ProgressCallback, ignore_progress


def extract_frame[Frame](
    frame: Frame,
    *,
    text_column: Hashable | None = None,
    id_column: Hashable | None = None,
    author_column: Hashable | None = None,
    model: str | Path = "default",
    statements: bool = False,
    judgments: bool = True,
    min_confidence: float = 0.0,
    workers: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Frame:
    """Return the opinions in a pandas, Polars or Spark frame, as a frame of the same library.

    The result has a row for each opinion, and one for each document that has none or that failed. The other columns
    keep their values and types, and a pandas frame its index. `workers` and `progress` do not apply to Spark.
    """
    options = ExtractionOptions(
        model=model,
        statements=statements,
        judgments=judgments,
        min_confidence=min_confidence,
        author_column=_format_label(author_column),
    )
    selection = ColumnSelection(_format_label(text_column), _format_label(id_column), "{}_column=")
    library = _detect_library(frame)
    if library == "pyspark":
        from opinor.integrations.spark import extract_spark_frame

        return cast(Frame, extract_spark_frame(cast(Any, frame), selection, options))
    adapter = PandasAdapter(frame) if library == "pandas" else PolarsAdapter(frame)
    row_count = len(cast(Any, frame))
    sample_rows = adapter.get_sample_rows()
    columns = FrameColumns.detect_in_frame(adapter.column_names, sample_rows, selection, options.author_column)
    input_values = (
        repeat(None, row_count) if name is None else adapter.iter_values(name) for name in columns.input_names
    )
    documents = map(columns.build_document, range(1, row_count + 1), *input_values, strict=True)

    row_indices: list[int] = []
    output_rows: list[Row] = []
    with closing(process_items(documents, options, build_opinion_rows, workers=workers, progress=progress)) as results:
        for row_index, result in enumerate(results):
            document_id = replace_surrogates(result.id)
            row_indices += [row_index] * len(result.value)
            output_rows += ([document_id, *row] for row in result.value)
            progress("Reading", row_index + 1, row_count)
    output_columns = {name: [row[index] for row in output_rows] for index, name in enumerate(["id", *COLUMNS])}
    passthrough_names = list(filter(columns.is_passthrough, adapter.column_names))
    return cast(Frame, adapter.build_output_frame(passthrough_names, row_indices, output_columns))


def _format_label(label: Hashable | None) -> str | None:
    """Return the name by which the adapters address a column. A pandas label may be an integer or a tuple."""
    return None if label is None else str(label)


def _detect_library(frame: object) -> str:
    """Return the package that defines the frame's class or a base class, without importing any package."""
    packages = {base.__module__.partition(".")[0] for base in type(frame).__mro__ if base.__name__ == "DataFrame"}
    for library in ("pyspark", "pandas", "polars"):
        if library in packages:
            return library
    raise InputError(
        f"extract_frame takes a pandas, Polars or Spark DataFrame, but got {type(frame).__name__}. "
        "For a column, use .to_frame(); for a lazy frame, .collect(); for a list of texts, opinor.load().pipe()."
    )
