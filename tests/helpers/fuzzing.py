"""Hypothesis strategies that corrupt a file, and a guard on the time and memory that reading it takes."""

import signal
import tracemalloc
from contextlib import contextmanager

import pytest
from hypothesis import strategies as st

MAX_CPU_SECONDS = 30
MAX_ALLOCATED_BYTES = 200_000_000
_INSERTIONS = [b"", b"-1", b"\xff", b"T1 ", b"a:b ", *(bytes([byte]) for byte in b'\t\n\r ;:,"09\0[=a<')]


def build_edit_strategy(insertions=(), repeat_counts=(1, 1, 1, 5000, 100_000)):
    """Return a strategy for `apply_edits`. Large `repeat_counts` expose regexes and loops that take quadratic time."""
    insertion = st.sampled_from([*_INSERTIONS, *insertions])
    edit = st.tuples(st.floats(0, 1), st.integers(0, 12), insertion, st.sampled_from(repeat_counts))
    return st.lists(edit, min_size=1, max_size=4)


def apply_edits(content, edits):
    for relative_position, deleted_length, insertion, repeat_count in edits:
        offset = int(relative_position * len(content))
        content = content[:offset] + insertion * repeat_count + content[offset + deleted_length :]
    return content


def _fail_on_timeout(*_):
    pytest.fail(f"The CPU time exceeded {MAX_CPU_SECONDS} seconds.")


@contextmanager
def limit_resources():
    previous_handler = signal.signal(signal.SIGVTALRM, _fail_on_timeout)
    tracemalloc.start()
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MAX_ALLOCATED_BYTES
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
        tracemalloc.stop()
