import sys
from datetime import date

import polars as pl
import pytest
from helpers.batch import FIRST_PERSON_TEXT, build_article_rows, cache_models  # noqa: F401
from helpers.doc_examples import ROOT, find_code_blocks
from pyspark.sql import SparkSession

from opinor.errors import InputError, ModelError
from opinor.integrations.dataframes import extract_frame


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A local cluster with two executor processes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # reduces JVM start-up time
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
        with builder.config("spark.local.dir", str(tmp_path_factory.mktemp("spark"))).getOrCreate() as session:
            yield session


def test_executors_return_the_same_rows_as_one_process(spark):
    rows = [row | {"a.day": date(2026, 3, 2)} for row in build_article_rows(12)]
    rows[0]["text"] = FIRST_PERSON_TEXT
    rows[5]["text"] = rows[4]["id"] = rows[10]["id"] = None
    schema = "id string, source string, text string, `a.day` date"
    frame = spark.createDataFrame(spark.sparkContext.parallelize([tuple(row.values()) for row in rows], 3), schema)
    output_rows = [row.asDict() for row in extract_frame(frame, author_column="SOURCE").collect()]
    assert output_rows == extract_frame(pl.DataFrame(rows), author_column="source", workers=1).to_dicts()
    assert (output_rows[0]["holder"], output_rows[0]["by_author"]) == ("Paper 0", True)
    assert {"5", "11", "011"} <= {row["id"] for row in output_rows} and "praised" in {
        row["expression"] for row in output_rows
    }


def test_invalid_utf8_is_decoded_as_in_a_file(spark, tmp_path):
    (tmp_path / "in.txt").write_bytes("The mayor praised the toll.\nThe café owners oppose it.\n".encode("cp1252"))
    rows = extract_frame(spark.read.text(str(tmp_path / "in.txt"))).collect()
    assert {(row.sentence, row.error) for row in rows} == {
        ("The mayor praised the toll.", None),
        ("The café owners oppose it.", None),
    }


def test_the_documented_job_writes_opinions(spark, tmp_path, monkeypatch):
    pl.DataFrame({"url": ["a1"], "body": ["Dockers oppose the toll."]}).write_parquet(tmp_path / "in.parquet")
    monkeypatch.setattr(sys, "argv", ["job.py", str(tmp_path / "in.parquet"), str(tmp_path / "out")])
    ((job, _),) = find_code_blocks(ROOT / "docs/scale.md", "python")
    exec(job, {})
    assert pl.read_parquet(tmp_path / "out" / "*.parquet").select("id", "expression").rows() == [("a1", "oppose")]


def test_an_invalid_column_or_model_is_rejected_on_the_driver(spark):
    with pytest.raises(InputError, match="no column 'body'"):
        extract_frame(spark.range(1), text_column="body")
    with pytest.raises(InputError, match="no column 'writer'"):
        extract_frame(spark.range(1), text_column="id", author_column="writer")
    with pytest.raises(ModelError, match="No model"):
        extract_frame(spark.range(1), model="missing")
