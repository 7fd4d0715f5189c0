import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers.batch import POSITIVE_TEXT, build_article_rows, cache_models  # noqa: F401
from helpers.input_files import write_jsonl
from helpers.output_files import read_output

from opinor.batch.journal import Journal, open_journal
from opinor.batch.processor import BatchProcessor, ExtractionOptions
from opinor.batch.resumable_job import extract_to_file
from opinor.errors import OpinorError
from opinor.formats.collection import Collection
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.models.manifest import MANIFEST_FILENAME, locate_model

OUTPUT_FORMATS = ["jsonl", "csv", "xlsx", "parquet"]
# The fake clock triggers a checkpoint every few documents, so some entries follow the last one at the SIGKILL.
SIGKILL_PROGRAM = """
import itertools, os, signal, sys, types
from pathlib import Path
from opinor.batch import journal
from opinor.batch.processor import ExtractionOptions
from opinor.batch.resumable_job import extract_to_file
from opinor.formats.collection import Collection
from opinor.formats.tabular.column_detection import ColumnSelection

journal.time = types.SimpleNamespace(monotonic=itertools.count(step=0.15).__next__)
input_path, output_path, kill_stage, kill_step = sys.argv[1:]

def kill_process(stage, completed, total):
    if (stage, completed) == (kill_stage, int(kill_step)):
        os.kill(os.getpid(), signal.SIGKILL)

collection = Collection([Path(input_path)], ColumnSelection())
extract_to_file(collection, Path(output_path), ExtractionOptions(), resume=True, progress=kill_process)
"""


@pytest.fixture
def input_path(tmp_path):
    rows = [*build_article_rows(20), {"id": "invalid", "text": 5}, *build_article_rows(19)]
    return write_jsonl(tmp_path / "in.jsonl", rows)


def run_job(input_path, output_path, **keywords):
    return extract_to_file(Collection([input_path], ColumnSelection()), output_path, ExtractionOptions(), **keywords)


def interrupt_job(input_path, output_path, error=KeyboardInterrupt, failing_stage="Reading", **keywords):
    def raise_error(stage, completed, total):
        if (stage, completed) == (failing_stage, 30):
            raise error

    with pytest.raises(OpinorError, match="with --resume"):
        run_job(input_path, output_path, progress=raise_error, **keywords)


@pytest.mark.parametrize("suffix", OUTPUT_FORMATS)
def test_a_run_resumed_after_sigkill_equals_an_uninterrupted_run(run, input_path, tmp_path, suffix):
    expected_path, resumed_path = tmp_path / f"expected.{suffix}", tmp_path / f"resumed.{suffix}"
    assert run("extract", input_path, "-o", expected_path).status == 1
    kill_step = str(random.Random(suffix).randint(2, 39))
    for stage in ["Reading", "Writing"] if suffix == "xlsx" else ["Reading"]:
        completed = subprocess.run([sys.executable, "-c", SIGKILL_PROGRAM, input_path, resumed_path, stage, kill_step])
        assert completed.returncode == -signal.SIGKILL and not resumed_path.exists()
    with (tmp_path / f"resumed.{suffix}.partial" / "journal").open("ab") as entries_file:
        entries_file.write(b'{"truncated ent')
    status, _, stderr = run("extract", input_path, "-o", resumed_path, "--resume")
    assert status == 1 and "40 documents" in stderr and "1 document failed" in stderr
    assert read_output(resumed_path) == read_output(expected_path)
    assert {path.name for path in tmp_path.iterdir()} == {input_path.name, expected_path.name, resumed_path.name}


def test_a_full_disk_preserves_the_old_output_and_resuming_repeats_no_work(run, input_path, tmp_path, monkeypatch):
    output_path = tmp_path / "out.csv"
    output_path.write_text("old")
    interrupt_job(input_path, output_path, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "Writing", overwrite=True)
    assert output_path.read_text() == "old"
    monkeypatch.setattr(BatchProcessor, "process_batch", lambda *_: pytest.fail("a document was processed twice"))
    assert run("extract", input_path, "-o", output_path, "--resume").status == 1
    assert read_output(output_path)[-1]["id"] == "018"


def test_a_crash_after_writing_the_output_can_be_resumed(run, input_path, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Journal, "discard_checkpoint", lambda self: sys.exit())
        run("extract", input_path, "-o", tmp_path / "out.jsonl")
    assert run("extract", input_path, "-o", tmp_path / "out.jsonl", "--resume").status == 1
    assert len(read_output(tmp_path / "out.jsonl")) == 40


def test_resume_rejects_changed_parameters_and_keeps_the_journal(run, input_path, tmp_path):
    output_path, original_input = tmp_path / "out.jsonl", input_path.read_text()
    interrupt_job(input_path, output_path)
    model_directory = shutil.copytree(locate_model("default"), tmp_path / "model")
    manifest_path = model_directory / MANIFEST_FILENAME
    manifest_path.write_text(manifest_path.read_text() + " ")

    def get_error_message(*options):
        status, _, stderr = run("extract", input_path, "-o", output_path, *options)
        assert status == 2 and not output_path.exists()
        return stderr

    assert "Add --resume to finish it" in get_error_message()
    assert "the model changed" in get_error_message("--resume", "--model", model_directory)
    for option in [
        ["--statements"],
        ["--no-judgments"],
        ["--min-confidence", "0.5"],
        ["--id-column", "source"],
        ["--text-column", "id"],
        ["--author-column", "source"],
    ]:
        assert f"{option[0]} changed" in get_error_message("--resume", *option)
    input_path.write_text(original_input.replace("mayor", "major"))
    assert "the input changed" in get_error_message("--resume")
    input_path.write_text(original_input)
    assert run("extract", input_path, "-o", output_path, "--resume", "--workers", "1").status == 1


def test_a_journal_without_a_format_version_is_rejected_and_kept(run, input_path, tmp_path):
    interrupt_job(input_path, tmp_path / "out.csv")
    state_path = tmp_path / "out.csv.partial" / "state"
    state = json.loads(state_path.read_bytes())
    del state["format"]  # Opinor 0.1.0 wrote the other keys only
    state_path.write_text(json.dumps(state))
    status, _, stderr = run("extract", input_path, "-o", tmp_path / "out.csv", "--resume")
    assert status == 2 and "another version of Opinor" in stderr and "--overwrite" in stderr
    assert json.loads(state_path.read_bytes()) == state


def test_overwrite_restarts_an_unfinished_run(run, input_path, tmp_path):
    interrupt_job(input_path, tmp_path / "out.jsonl")
    write_jsonl(input_path, build_article_rows(2))
    assert run("extract", input_path, "-o", tmp_path / "out.jsonl", "--overwrite").status == 0
    assert [record["id"] for record in read_output(tmp_path / "out.jsonl")] == ["000", "001"]


def test_a_corrupt_journal_is_rejected(run, input_path, tmp_path):
    interrupt_job(input_path, tmp_path / "out.jsonl")
    (tmp_path / "out.jsonl.partial" / "journal").write_bytes(b"")
    assert "is corrupt" in run("extract", input_path, "-o", tmp_path / "out.jsonl", "--resume").err


def test_concurrent_runs_cannot_share_an_output(run, input_path, tmp_path):
    with open_journal(tmp_path / "out.csv", {}):
        assert "Another run" in run("extract", input_path, "-o", tmp_path / "out.csv", "--overwrite").err


def test_an_output_created_during_the_run_is_not_replaced(input_path, tmp_path):
    output_path = tmp_path / "out.csv"
    with pytest.raises(OpinorError, match="--overwrite"):
        run_job(input_path, output_path, progress=lambda *_: output_path.write_text("external"))
    assert output_path.read_text() == "external"


def test_parquet_columns_keep_their_values_and_types(run, tmp_path):
    columns = {
        "code": pa.array(["007", None]).dictionary_encode(),
        "small": pa.array([1, None], pa.int8()),
        "large": [2**62 + 1, None],
        "day": [date(2026, 3, 2), None],
        "timestamp": pa.array([datetime(2026, 3, 2, 9, tzinfo=UTC), None], pa.timestamp("ms", "Europe/Oslo")),
        "time": [time(9, 30), None],
        "duration": [timedelta(days=1, microseconds=1), None],
        "price": [Decimal("1.10"), None],
        "binary": [b"\0\xff", None],
        "nested": [{"days": [date(2026, 3, 2)]}, None],
        "map": pa.array([[(1, "a")], None], pa.map_(pa.int32(), pa.string())),
        "null": [None, None],
    }
    pq.write_table(pa.table({"text": ["", None], **columns}), tmp_path / "in.parquet")
    for suffix in OUTPUT_FORMATS:
        assert run("extract", tmp_path / "in.parquet", "-o", tmp_path / f"out.{suffix}").status == 0
    input_table = pq.read_table(tmp_path / "in.parquet", columns=list(columns))
    assert pq.read_table(tmp_path / "out.parquet", columns=list(columns)).equals(input_table)
    meta, row = read_output(tmp_path / "out.jsonl")[0]["meta"], read_output(tmp_path / "out.csv")[0]
    assert (meta["large"], meta["day"], meta["price"]) == (2**62 + 1, "2026-03-02", "1.10")
    assert (row["code"], row["nested"]) == ("007", '{"days": ["2026-03-02"]}')


def test_string_view_and_uuid_columns_keep_their_values(run, tmp_path):
    columns = {"view": pa.array(["a"], pa.string_view()), "key": pa.array([uuid.UUID(int=7).bytes], pa.uuid())}
    pq.write_table(pa.table({"text": [""], **columns}), tmp_path / "in.parquet")
    assert run("extract", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet").status == 0
    (row,) = read_output(tmp_path / "out.parquet")
    assert (row["view"], str(row["key"])) == ("a", str(uuid.UUID(int=7)))


def test_json_columns_get_a_lossless_parquet_type(run, tmp_path):
    rows = [
        {"text": "", "number": 1, "mixed": 1, "large": 2**60 + 1},
        {"text": "", "number": 1.5, "mixed": "a", "large": 0.5},
        {"text": POSITIVE_TEXT + "\ud83d", "sparse": ["x"]},
    ]
    assert run("extract", write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out.parquet").status == 0
    assert pq.read_table(tmp_path / "out.parquet", columns=["number", "mixed", "large", "sparse"]).to_pydict() == {
        "number": [1.0, 1.5, None],
        "mixed": ["1", "a", None],
        "large": [str(2**60 + 1), "0.5", None],
        "sparse": [None, None, '["x"]'],
    }
