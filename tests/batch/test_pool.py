import os
import subprocess
import sys
from itertools import count

import psutil
import pytest
from helpers.batch import (  # noqa: F401
    POSITIVE_TEXT,
    build_article_rows,
    cache_models,
    serialize_with_faults,
    use_small_chunks,
)

from opinor.batch import pool
from opinor.batch.chunking import split_into_chunks
from opinor.batch.pool import process_items
from opinor.batch.processor import ExtractionOptions
from opinor.document import Document

pytestmark = pytest.mark.usefixtures("use_small_chunks")


def process_with_faults(documents, workers):
    return process_items(documents, ExtractionOptions(), serialize_with_faults, workers=workers)


def test_parallel_results_equal_serial_results_despite_a_worker_crash(tmp_path):
    documents = [Document(row["id"], row["text"]) for row in build_article_rows(30)]
    documents[0] = Document("slow", POSITIVE_TEXT, meta={"sleep": 0.2})
    documents[7] = Document("crashing", POSITIVE_TEXT, meta={"crash_once": str(tmp_path / "crashed")})
    parallel_results = list(process_with_faults(documents, workers=2))
    serial_results = list(process_with_faults(documents, workers=1))
    assert [result.value[0] for result in parallel_results] == [result.value[0] for result in serial_results]
    assert any(result.value[0].opinions for result in parallel_results)
    assert sum(result.counts["worker_deaths"] for result in parallel_results) == 1
    worker_pids = {result.value[1] for result in parallel_results}
    assert len(worker_pids) >= 2 and os.getpid() not in worker_pids
    assert not any(map(psutil.pid_exists, worker_pids))


@pytest.mark.parametrize(("fault", "expected_error"), [("crash", "killed by signal 9"), ("sleep", "timed out")])
def test_only_the_document_that_stops_its_worker_fails(monkeypatch, fault, expected_error):
    if fault == "sleep":
        monkeypatch.setattr(pool, "WORKER_TIMEOUT_SECONDS", 3)
    documents = [Document("valid", POSITIVE_TEXT), Document("faulty", POSITIVE_TEXT, meta={fault: 600})]
    valid_result, failed_result = process_with_faults(documents, workers=2)
    assert valid_result.value[0].opinions and not valid_result.error
    assert failed_result.id == "faulty" and expected_error in failed_result.error
    assert failed_result.value[0].meta == {fault: 600}


def test_prefetching_is_bounded_and_closing_the_generator_stops_the_workers():
    ids = count()
    results = process_with_faults((Document(str(index), POSITIVE_TEXT) for index in ids), workers=2)
    _, worker_pid = next(results).value
    results.close()
    assert next(ids) < 50 and not psutil.pid_exists(worker_pid)


def test_a_worker_exits_when_its_parent_receives_sigkill():
    program = """
import os, signal
from opinor.batch.processor import ExtractionOptions
from opinor.batch.worker import Worker

worker = Worker()
worker.send_request(ExtractionOptions(), timeout_seconds=600)
os.kill(os.getpid(), signal.SIGKILL)
"""
    # The worker inherits the stderr pipe, so `run` returns only after it has exited too.
    completed = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert (completed.returncode, completed.stderr) == (-9, b"")


@pytest.mark.parametrize(("document_count", "expected_workers"), [(0, 1), (20, 1), (24, 2), (40, 3), (1000, 8)])
def test_the_default_worker_count_grows_with_the_input(monkeypatch, document_count, expected_workers):
    monkeypatch.setattr(pool, "_get_max_workers", lambda: 8)
    worker_count, chunks = pool._select_worker_count(split_into_chunks([Document("1", POSITIVE_TEXT)] * document_count))
    assert worker_count == expected_workers
    assert sum(len(chunk.items) for chunk in chunks) == document_count
