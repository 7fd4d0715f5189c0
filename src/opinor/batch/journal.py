"""An append-only log of a run's results, with checkpoints from which the run can resume after a crash."""

import json
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from opinor.batch.processor import DocumentResult
from opinor.batch.statistics import RunStatistics
from opinor.errors import InputError
from opinor.formats.atomic_write import write_atomically

_FORMAT_VERSION = 2  # increment when the entries or the state change; version 1 has no "format" key
_CHECKPOINT_INTERVAL_SECONDS = 1.0
_ENTRIES_FILENAME = "journal"
_STATE_FILENAME = "state"
_LOCK_FILENAME = "lock"
_TEMP_DIRECTORY_NAME = "scratch"
_EXPECTED_NAMES = {_ENTRIES_FILENAME, _STATE_FILENAME, _LOCK_FILENAME, _TEMP_DIRECTORY_NAME, ".DS_Store"}
_RESTART_HINT = "Use --overwrite instead of --resume to start again."


class Journal:
    """A directory with an entries file (one line per document) and a state file that records its durable length.

    `run_parameters` holds everything that the results depend on, keyed by the name to show when one has changed.
    """

    def __init__(self, directory: Path, run_parameters: Mapping[str, object]) -> None:
        self.directory = directory
        self.temp_directory = directory / _TEMP_DIRECTORY_NAME
        self.statistics = RunStatistics()
        self.may_replace_output = False  # True if this run wrote the output, or --overwrite was passed
        self._run_parameters = run_parameters
        self._entries_path = directory / _ENTRIES_FILENAME
        self._state_path = directory / _STATE_FILENAME
        self._byte_count = 0

    @property
    def has_checkpoint(self) -> bool:
        return self._state_path.exists()

    def restore_checkpoint(self) -> None:
        """Load the last checkpoint. Raises `InputError` if it is corrupt or belongs to a different run."""
        try:
            state = json.loads(self._state_path.read_bytes())
            stored_parameters = state["identity"]
            if state.get("format") != _FORMAT_VERSION:
                raise InputError(
                    f"The run in {self.directory} cannot be resumed: another version of Opinor started it, and its "
                    f"results have different fields. Finish it with that version. {_RESTART_HINT}"
                )
            changed = [name for name, value in self._run_parameters.items() if stored_parameters.get(name) != value]
            self.statistics = RunStatistics(Counter(state["counts"]), state["examples"])
            self._byte_count = state["size"]
            self.may_replace_output = state["may_replace"]
            if self._entries_path.stat().st_size < self._byte_count:
                raise ValueError("entries are missing")
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"The journal in {self.directory} is corrupt ({error}). {_RESTART_HINT}") from error
        if changed:
            raise InputError(
                f"The run in {self.directory} cannot be resumed: {' and '.join(changed)} changed since it started. "
                f"Repeat the original command. {_RESTART_HINT}"
            )

    def append_results(self, results: Iterator[DocumentResult[bytes]]) -> Iterator[DocumentResult[bytes]]:
        """Truncate the entries to the last checkpoint, then append and yield each of `results`."""
        if not self._byte_count:
            self._state_path.unlink(missing_ok=True)
        shutil.rmtree(self.temp_directory, ignore_errors=True)
        self.temp_directory.mkdir()
        with self._entries_path.open("ab") as entries_file:
            entries_file.truncate(self._byte_count)
            next_checkpoint_time = 0.0
            for result in results:
                entries_file.write(result.value)
                self._byte_count += len(result.value)
                self.statistics.add_result(result)
                if time.monotonic() >= next_checkpoint_time:
                    self._write_checkpoint(entries_file)
                    next_checkpoint_time = time.monotonic() + _CHECKPOINT_INTERVAL_SECONDS
                yield result
            self._write_checkpoint(entries_file)

    def claim_output(self) -> None:
        """Record that this run owns the output, in case it crashes between writing that and removing the journal."""
        self.may_replace_output = True
        self._write_state()

    def open_entries(self) -> IO[bytes]:
        return self._entries_path.open("rb")

    def discard_checkpoint(self) -> None:
        """Delete the state file, so that `open_journal` removes the directory on exit."""
        self._state_path.unlink(missing_ok=True)

    def _write_checkpoint(self, entries_file: IO[bytes]) -> None:
        entries_file.flush()
        os.fsync(entries_file.fileno())
        self._write_state()

    def _write_state(self) -> None:
        state = {
            "format": _FORMAT_VERSION,
            "identity": self._run_parameters,
            "size": self._byte_count,
            "may_replace": self.may_replace_output,
            "counts": self.statistics.counts,
            "examples": self.statistics.examples,
        }
        with write_atomically(self._state_path, temp_directory=self.temp_directory) as state_file:
            state_file.write(json.dumps(state).encode())


@contextmanager
def open_journal(output_path: Path, run_parameters: Mapping[str, object]) -> Iterator[Journal]:
    """Lock and yield the journal of `output_path`. On exit its directory is removed unless it has a checkpoint."""
    resolved_path = output_path.resolve()
    directory = resolved_path.with_name(resolved_path.name + ".partial")
    directory.mkdir(exist_ok=True, parents=True)
    if unexpected_names := {path.name for path in directory.iterdir()} - _EXPECTED_NAMES:
        raise InputError(
            f"The journal directory {directory} contains the unexpected file {min(unexpected_names)!r}. "
            "Move it, or choose another output."
        )
    journal = Journal(directory, run_parameters)
    lock = FileLock(directory / _LOCK_FILENAME)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing {output_path}. Wait for it, or choose another output.") from None
    try:
        yield journal
    finally:
        lock.release()
        with suppress(OSError):
            shutil.rmtree(journal.temp_directory if journal.has_checkpoint else directory)
