"""`extract_frame` for a Spark DataFrame. Each Python worker on an executor loads the model once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate

from opinor.batch.processor import BatchProcessor, ExtractionOptions
from opinor.errors import require_extra
from opinor.formats.encoding import decode_utf8
from opinor.formats.tabular.column_detection import SAMPLE_ROWS, ColumnSelection, find_column
from opinor.formats.tabular.opinion_table import COLUMNS, build_opinion_rows, rename_colliding_columns
from opinor.integrations.frame_rows import FrameColumns
from opinor.models.manifest import SHIPPED_MODELS_DIRECTORY, locate_model

with require_extra("spark", "Spark"):
    import pyarrow as pa
    from pyspark.sql import Column, DataFrame, functions, types

    from opinor.formats.tabular.parquet import join_columns

_SPARK_TYPES = {str: types.StringType(), int: types.LongType(), float: types.DoubleType(), bool: types.BooleanType()}
_SLICE_ROWS = 256
# monotonically_increasing_id stores the row's index within its partition in the low bits, and the partition above.
_ROW_INDEX_BITS = 33


def extract_spark_frame(frame: DataFrame, selection: ColumnSelection, options: ExtractionOptions) -> DataFrame:
    """Return a lazy frame of opinions.

    Jobs run eagerly only to sample rows, if the text column must be detected, and to count rows, if some lack an id.
    """
    BatchProcessor(options)  # raises for an invalid model or option on the driver, not in every executor's log
    model_directory = locate_model(options.model)
    if SHIPPED_MODELS_DIRECTORY not in model_directory.parents:
        options = replace(options, model=model_directory.absolute())  # executors have other working directories
    is_text_column_known = selection.text or find_column("text", frame.columns)
    sample_rows = [] if is_text_column_known else [row.asDict() for row in frame.take(SAMPLE_ROWS)]
    columns = FrameColumns.detect_in_frame(frame.columns, sample_rows, selection, options.author_column)
    passthrough_fields = [field for field in frame.schema if columns.is_passthrough(field.name)]
    schema = _build_output_schema(passthrough_fields)
    # `_extract_batches` and `_count_partition_rows` address these columns by index.
    selected_columns = [
        functions.monotonically_increasing_id(),
        *map(_select_column, columns.input_names),
        *(_select_column(field.name) for field in passthrough_fields),
    ]
    projection = frame.select(*(column.alias(f"c{index}") for index, column in enumerate(selected_columns)))
    partition_offsets = _compute_partition_offsets(projection) if _has_missing_ids(frame, columns.mapping.id) else {}
    extract = partial(_extract_batches, columns, options, partition_offsets, schema.fieldNames())
    return projection.mapInArrow(extract, schema)


def _build_output_schema(passthrough_fields: Sequence[types.StructField]) -> types.StructType:
    schema = types.StructType().add("id", types.StringType())
    passthrough_names = rename_colliding_columns([field.name for field in passthrough_fields])
    for name, field in zip(passthrough_names, passthrough_fields, strict=True):
        schema.add(name, field.dataType)
    for name, value_type in COLUMNS.items():
        schema.add(name, _SPARK_TYPES[value_type])
    return schema


def _select_column(name: str | None) -> Column:
    """Return the top-level column `name`, quoted so that a dot is literal, or a null column if `name` is None."""
    if name is None:
        return functions.lit(None).cast("string")
    return functions.col("`" + name.replace("`", "``") + "`")


def _has_missing_ids(frame: DataFrame, id_name: str | None) -> bool:
    if id_name is None:
        return True
    id_column = _select_column(id_name)
    is_blank = id_column.isNull() | id_column.cast("string").rlike(r"(?U)^(\s*|NaN)$")
    return not frame.where(is_blank).isEmpty()


def _compute_partition_offsets(projection: DataFrame) -> dict[int, int]:
    """Return the row count before each partition. It is taken on the extraction's own plan, so partitions match."""
    counts = sorted(projection.mapInArrow(_count_partition_rows, "partition long, row_count long").collect())
    offsets = accumulate((count.row_count for count in counts), initial=0)
    return {count.partition: offset for count, offset in zip(counts, offsets, strict=False)}


def _count_partition_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    row_counts = Counter(row_id >> _ROW_INDEX_BITS for batch in batches for row_id in batch.column(0).to_pylist())
    if row_counts:
        yield pa.record_batch({"partition": list(row_counts), "row_count": list(row_counts.values())})


def _compute_row_number(row_id: int, partition_offsets: Mapping[int, int]) -> int:
    partition, row_index = divmod(row_id, 1 << _ROW_INDEX_BITS)
    return partition_offsets.get(partition, 0) + row_index + 1


@cache
def _get_processor(options: ExtractionOptions) -> BatchProcessor:
    return BatchProcessor(options)


def _extract_batches(
    columns: FrameColumns,
    options: ExtractionOptions,
    partition_offsets: Mapping[int, int],
    output_names: list[str],
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for offset in range(0, len(batch), _SLICE_ROWS):
            row_ids, texts, ids, authors, *passthrough_arrays = batch.slice(offset, _SLICE_ROWS).columns
            row_numbers = (_compute_row_number(row_id, partition_offsets) for row_id in row_ids.to_pylist())
            input_values = map(_convert_array, (texts, ids, authors))
            documents = list(map(columns.build_document, row_numbers, *input_values, strict=True))
            results = _get_processor(options).process_batch(documents, build_opinion_rows)
            document_arrays = [pa.array([result.id for result in results], pa.string()), *passthrough_arrays]
            output_arrays = join_columns(document_arrays, [result.value for result in results])
            yield pa.record_batch(output_arrays, names=output_names)


def _convert_array(array: pa.Array) -> list[object]:
    """Return the Python values. Spark does not validate strings, so `spark.read.text` may pass invalid UTF-8."""
    if pa.types.is_string(array.type) or pa.types.is_large_string(array.type):
        return [None if data is None else decode_utf8(data) for data in array.cast(pa.large_binary()).to_pylist()]
    return list(array.to_pylist())
