"""A bounded queue whose worker threads run the model, interleaving requests by batch."""

import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from opinor.document import Document
from opinor.errors import ModelError, SetupError, format_document_error
from opinor.pipeline.extractor import Extractor

# The size of a batch of whole documents. A longer document takes one step for each batch of its sentences.
_MAX_STEP_CHARACTERS = 10_000
_MAX_STEP_DOCUMENTS = 128


class QueueFullError(Exception):
    """The queue has no capacity for a job."""


class FilterOptions(NamedTuple):
    """The fields of `Extractor` that a request can override."""

    statements: bool
    judgments: bool
    min_confidence: float


class Job:
    """The documents of one request. Cancelling `future` abandons the job, even after it has started."""

    def __init__(self, documents: Sequence[Document], options: FilterOptions) -> None:
        self.documents = documents
        self.options = options
        self.character_count = sum(len(document.text) for document in documents)
        self.future: Future[list[Document]] = Future()
        self.steps: Generator[None, None, list[Document]] | None = None  # set once a multi-step job has started


class BatchQueue:
    """Runs single-step jobs on one thread, and multi-step jobs on another in round-robin order.

    Some steps cannot be divided, such as resolving the holders of a whole text, so short jobs need their own thread.
    Short jobs that waited together are processed as one batch, since the model is faster on batches.
    """

    def __init__(self, extractor: Extractor, *, max_jobs: int, max_characters: int) -> None:
        self._extractor = extractor
        self._max_jobs, self._max_characters = max_jobs, max_characters
        self._short_jobs: deque[Job] = deque()
        self._long_jobs: deque[Job] = deque()
        self._unfinished_characters = 0
        self._lock = threading.Lock()
        self._short_executor = ThreadPoolExecutor(1, thread_name_prefix="opinor-short")
        self._long_executor = ThreadPoolExecutor(1, thread_name_prefix="opinor-long")

    @property
    def waiting_count(self) -> int:
        """The number of unfinished jobs, other than those in a running step."""
        return len(self._short_jobs) + len(self._long_jobs)

    def submit(self, job: Job) -> None:
        """Raise `QueueFullError` above `max_characters` in unstarted jobs, or twice that in all unfinished jobs."""
        with self._lock:
            waiting_jobs = chain(self._short_jobs, self._long_jobs)
            unstarted_characters = sum(waiting.character_count for waiting in waiting_jobs if waiting.steps is None)
            if (
                self.waiting_count >= self._max_jobs
                or unstarted_characters + job.character_count > self._max_characters
                or self._unfinished_characters + job.character_count > 2 * self._max_characters
            ):
                raise QueueFullError
            self._unfinished_characters += job.character_count
            if _fits_in_step(job.character_count, len(job.documents)):
                self._short_jobs.append(job)
                self._short_executor.submit(self._run_short_batch)
            else:
                self._long_jobs.append(job)
                self._long_executor.submit(self._run_long_jobs)
        job.future.add_done_callback(lambda _: self._release_job(job))

    def _release_job(self, job: Job) -> None:
        with self._lock:
            self._unfinished_characters -= job.character_count
            for jobs in (self._short_jobs, self._long_jobs):
                if job in jobs:
                    jobs.remove(job)

    def _run_short_batch(self) -> None:
        jobs = self._pop_short_batch()
        if not jobs:  # an earlier batch included this call's job, or it was cancelled
            return
        with _forward_exception(jobs):
            extractor = self._configure_extractor(jobs[0].options)
            results = extractor.pipe(document for job in jobs for document in job.documents)
            for job in jobs:
                _set_result(job, list(islice(results, len(job.documents))))

    def _pop_short_batch(self) -> list[Job]:
        """Remove the oldest short job, and those with equal options that fit in the same step."""
        batch: list[Job] = []
        character_count = document_count = 0
        with self._lock:
            for job in list(self._short_jobs):
                fits = _fits_in_step(character_count + job.character_count, document_count + len(job.documents))
                if not batch or (fits and job.options == batch[0].options):
                    self._short_jobs.remove(job)
                    batch.append(job)
                    character_count += job.character_count
                    document_count += len(job.documents)
        return batch

    def _run_long_jobs(self) -> None:
        job = None
        while job := self._rotate_long_jobs(job):
            with _forward_exception([job]):
                job.steps = job.steps or _extract_in_steps(self._configure_extractor(job.options), job.documents)
                try:
                    next(job.steps)
                except StopIteration as stop:
                    _set_result(job, stop.value)

    def _rotate_long_jobs(self, previous_job: Job | None) -> Job | None:
        """Requeue `previous_job` unless it is finished or cancelled, and remove the job whose step is next."""
        with self._lock:
            if previous_job and not previous_job.future.done():
                self._long_jobs.append(previous_job)
            return self._long_jobs.popleft() if self._long_jobs else None

    def _configure_extractor(self, options: FilterOptions) -> Extractor:
        return replace(self._extractor, **options._asdict())


@contextmanager
def _forward_exception(jobs: Sequence[Job]) -> Iterator[None]:
    """Fail the unfinished `jobs` on an exception, such as that of a corrupt model, so that each gets a response."""
    try:
        yield
    except Exception as error:
        for job in jobs:
            with suppress(InvalidStateError):
                job.future.set_exception(error)


def _fits_in_step(character_count: int, document_count: int) -> bool:
    return character_count <= _MAX_STEP_CHARACTERS and document_count <= _MAX_STEP_DOCUMENTS


def _set_result(job: Job, documents: list[Document]) -> None:
    with suppress(InvalidStateError):  # the job was cancelled
        job.future.set_result(documents)


def _extract_in_steps(extractor: Extractor, documents: Sequence[Document]) -> Generator[None, None, list[Document]]:
    results: list[Document] = []
    for batch in _split_into_steps(documents):
        if _fits_in_step(len(batch[0].text), 1):
            results += extractor.pipe(batch)
        else:
            results.append((yield from _extract_long_document(extractor, batch[0])))
        yield
    return results


def _split_into_steps(documents: Sequence[Document]) -> list[list[Document]]:
    """Group consecutive documents into batches that fit in one step. A longer document forms its own batch."""
    batches: list[list[Document]] = []
    character_count = 0
    for document in documents:
        if not batches or not _fits_in_step(character_count + len(document.text), len(batches[-1]) + 1):
            batches.append([])
            character_count = 0
        batches[-1].append(document)
        character_count += len(document.text)
    return batches


def _extract_long_document(extractor: Extractor, document: Document) -> Generator[None, None, Document]:
    """As in `Extractor.pipe`, a failed document is returned with `error` set, and a broken model raises."""
    try:
        return (yield from extractor.extract_incrementally(document))
    except ModelError, SetupError:
        raise
    except Exception as error:
        return replace(document, error=format_document_error(error))
