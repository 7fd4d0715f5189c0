"""Process items in input order, in the calling process or in a pool of workers sized to the input."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice

from opinor.batch.chunking import Chunk, split_into_chunks
from opinor.batch.processor import (
    BatchProcessor,
    DocumentResult,
    ExtractionOptions,
    ResultSerializer,
    build_failed_result,
)
from opinor.batch.worker import Worker, WorkerDiedError
from opinor.document import Document
from opinor.errors import InputError, OpinorError
from opinor.formats.collection import CollectionItem, estimate_char_count
from opinor.progress import ProgressCallback, ignore_progress

WORKER_TIMEOUT_SECONDS = 600.0
_TIMEOUT_SECONDS_PER_CHARACTER = 0.001  # added to WORKER_TIMEOUT_SECONDS
_STARTUP_TIMEOUT_SECONDS = 600.0
_MAX_START_ATTEMPTS = 3
_MIN_CHUNKS_PER_WORKER = 4  # fewer do not amortize the worker's start-up
_PREFETCH_CHUNKS_PER_WORKER = 6  # keeps workers busy behind a slow chunk, and bounds memory
_MAX_WORKER_BYTES = 1 << 30  # resident memory above this is the caller's data, which workers do not copy


def process_items[T](
    items: Iterable[CollectionItem],
    options: ExtractionOptions,
    serializer: ResultSerializer[T],
    *,
    workers: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Generator[DocumentResult[T]]:
    """Load the model, reporting to `progress`, and return a lazy generator of results. Closing it stops the workers.

    `workers=None` selects a worker count from the input size, the cores and the free memory.
    """
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers is {workers}. Pass 1 or more, or omit it to use all cores.")
    # Loading here first reports an invalid model once, and builds the model's cache before the workers read it.
    processor = BatchProcessor(options, progress)
    chunks = split_into_chunks(items)
    if workers is None:
        workers, chunks = _select_worker_count(chunks)
    if workers > 1:
        return _WorkerPool(options, serializer, workers).process_chunks(chunks)
    return (result for chunk in chunks for result in processor.process_batch(chunk.items, serializer))


def _select_worker_count(chunks: Iterator[Chunk]) -> tuple[int, Iterator[Chunk]]:
    """Look ahead in `chunks` to select a worker count. Returns it with an iterator over all the chunks."""
    min_parallel_chunks = 2 * _MIN_CHUNKS_PER_WORKER
    lookahead = list(islice(chunks, min_parallel_chunks))
    if len(lookahead) < min_parallel_chunks:
        return 1, iter(lookahead)
    max_workers = _get_max_workers()
    lookahead += islice(chunks, max(max_workers - 2, 0) * _MIN_CHUNKS_PER_WORKER)
    return min(len(lookahead) // _MIN_CHUNKS_PER_WORKER, max_workers), chain(lookahead, chunks)


def _get_max_workers() -> int:
    """Return the core count, capped by how many copies of this process (model included) fit in free memory."""
    import loky  # unlike os.process_cpu_count, loky.cpu_count respects a container's CPU quota
    import psutil

    worker_bytes = min(psutil.Process().memory_info().rss, _MAX_WORKER_BYTES)
    return int(min(loky.cpu_count(), psutil.virtual_memory().available // worker_bytes))


class _WorkerPool[T]:
    """One thread per worker sends it chunks, waits for the responses, and restarts it if it dies."""

    def __init__(self, options: ExtractionOptions, serializer: ResultSerializer[T], worker_count: int) -> None:
        self._options = options
        self._serializer = serializer
        self._worker_count = worker_count
        self._workers_by_thread: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def process_chunks(self, chunks: Iterator[Chunk]) -> Generator[DocumentResult[T]]:
        executor = ThreadPoolExecutor(self._worker_count)
        pending: deque[Future[list[DocumentResult[T]]]] = deque()
        try:
            for chunk in chunks:
                pending.append(executor.submit(self._process_chunk, chunk))
                if len(pending) == _PREFETCH_CHUNKS_PER_WORKER * self._worker_count:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            with self._lock:
                self._is_closed = True
                for worker in self._workers_by_thread.values():
                    worker.kill()
            executor.shutdown(cancel_futures=True)
            for worker in self._workers_by_thread.values():
                worker.close()

    def _process_chunk(self, chunk: Chunk) -> list[DocumentResult[T]]:
        try:
            return self._send_chunk(chunk)
        except WorkerDiedError:  # the cause may be external or one document, so each is retried separately
            results = [self._retry_item(item) for item in chunk.items]
            results[0].counts["worker_deaths"] += 1
            return results

    def _retry_item(self, item: CollectionItem) -> DocumentResult[T]:
        try:
            return self._send_chunk(Chunk([item], estimate_char_count(item)))[0]
        except WorkerDiedError as error:
            document = item if isinstance(item, Document) else Document(item.name, "")
            message = f"The worker process {error} on a retry of this document. It may be corrupt, or memory ran out."
            return build_failed_result(replace(document, error=message), self._serializer)

    def _send_chunk(self, chunk: Chunk) -> list[DocumentResult[T]]:
        thread_id = threading.get_ident()
        worker = self._workers_by_thread.get(thread_id) or self._start_worker()
        timeout_seconds = WORKER_TIMEOUT_SECONDS + chunk.char_count * _TIMEOUT_SECONDS_PER_CHARACTER
        try:
            results: list[DocumentResult[T]] = worker.send_request(
                (chunk.items, self._serializer), timeout_seconds=timeout_seconds
            )
        except WorkerDiedError:
            with self._lock:
                del self._workers_by_thread[thread_id]
            raise
        return results

    def _start_worker(self) -> Worker:
        for _ in range(_MAX_START_ATTEMPTS):
            with self._lock:
                if self._is_closed:
                    raise OpinorError("The worker pool is closed.")
                worker = self._workers_by_thread[threading.get_ident()] = Worker()
            try:
                worker.send_request(self._options, timeout_seconds=_STARTUP_TIMEOUT_SECONDS)
                return worker
            except WorkerDiedError as error:
                last_error = error
        raise OpinorError(f"A worker {last_error} while loading the model. If memory ran out, use fewer workers.")
