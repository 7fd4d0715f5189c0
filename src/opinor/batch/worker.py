"""A worker subprocess and the parent's handle to it. They exchange pickles over the worker's stdin and stdout.

The executors of loky and the standard library are not used because both processes keep both ends of their pipes
open. Their workers therefore outlive a parent that receives SIGKILL, and their parent blocks forever on a result
that a killed worker wrote only in part. Here either event closes a pipe.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, cast

from opinor.batch.processor import BatchProcessor, ExtractionOptions
from opinor.errors import OpinorError
from opinor.worker_environment import SINGLE_THREAD_ENVIRONMENT

# Unlike multiprocessing's spawn method, a new interpreter does not re-run the user's main script.
_WORKER_PROGRAM = "from opinor.batch.worker import serve_requests; serve_requests()"


class WorkerDiedError(Exception):
    """The worker exited or timed out. The message is a predicate for the subject "the worker"."""


class Worker:
    """The parent's handle to a worker process.

    The first request is an `ExtractionOptions`. Each later one is the arguments of `BatchProcessor.process_batch`.
    """

    def __init__(self) -> None:
        python_path = os.pathsep.join(map(str, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SINGLE_THREAD_ENVIRONMENT | {"PYTHONPATH": python_path},
            # In its own process group the worker never receives Ctrl-C, even while its interpreter starts.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._request_pipe = cast(IO[bytes], self._process.stdin)
        self._response_pipe = cast(IO[bytes], self._process.stdout)
        self._has_timed_out = False

    def send_request(self, request: object, *, timeout_seconds: float) -> Any:
        """Return the worker's response. Raises `WorkerDiedError`, or the `OpinorError` that the worker raised."""
        timer = threading.Timer(timeout_seconds, self._handle_timeout)
        timer.start()
        try:
            _write_message(request, self._request_pipe)
            response = pickle.load(self._response_pipe)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise WorkerDiedError(self._describe_exit(timeout_seconds)) from error
        finally:
            timer.cancel()
        if isinstance(response, OpinorError):
            raise response
        return response

    def kill(self) -> None:
        """Kill the process. Any thread may call this, and a pending `send_request` then raises."""
        self._process.kill()

    def close(self) -> None:
        """Kill and reap the process, and close its pipes."""
        self.kill()
        self._process.wait()
        self._response_pipe.close()
        with suppress(OSError):  # flushing a buffered request fails once the reader has exited
            self._request_pipe.close()

    def _handle_timeout(self) -> None:
        self._has_timed_out = True
        self.kill()

    def _describe_exit(self, timeout_seconds: float) -> str:
        if self._has_timed_out:
            return f"timed out after {timeout_seconds:,.0f} seconds"
        exit_status = self._process.returncode
        return f"was killed by signal {-exit_status}" if exit_status < 0 else f"exited with status {exit_status}"


def serve_requests() -> None:
    """Run the worker's request loop until the pipes close, as they do whenever the parent exits."""
    request_pipe = sys.stdin.buffer
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), os.fdopen(os.dup(1), "wb") as response_pipe:
        os.dup2(2, 1)  # redirect stdout to stderr, so that a library's output cannot corrupt the responses
        options: ExtractionOptions = pickle.load(request_pipe)
        try:
            processor = BatchProcessor(options)
            _write_message(None, response_pipe)
            while True:
                items, serializer = pickle.load(request_pipe)
                _write_message(processor.process_batch(items, serializer), response_pipe)
        except OpinorError as error:
            _write_message(error, response_pipe)


def _write_message(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
