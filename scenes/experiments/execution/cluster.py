"""Workers on a dask.distributed cluster."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from scenes.experiments.execution.jobs import Job, JobEnd, JobReport
from scenes.experiments.execution.serialization import PackedScene, program_digest, run_packed_job
from scenes.experiments.execution.worker import Worker, WorkerLostError
from world.core.errors import UserError, located

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 1
_JOBS_PER_WORKER = 2  # the second hides the trip to the scheduler
_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share scenes, and gain nothing under the GIL
_CHILDREN: dict[str, Worker] = {}
"""In a dask worker, the child process that runs users' code for the latest study."""


class DaskExecutor:
    """An Executor whose workers may come and go. The scheduler gives a dead worker's jobs to others."""

    def __init__(self, scenes: Sequence[PackedScene], address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UserError("--cluster needs dask: pip install '.[cluster]'") from None
        self._place = f"--cluster {address}"
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise UserError(f"{self._place}: cannot reach a scheduler there ({error})") from None
        # As a task, a scene is sent once, and outlives the workers that hold it.
        self._scenes = [self._client.submit(_hold, scene, pure=False) for scene in scenes]
        self._jobs: dict[Any, Job] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._counted_at = 0.0
        self._study = secrets.token_hex()
        self.size = 0

    @property
    def has_room(self) -> bool:
        return len(self._jobs) < _JOBS_PER_WORKER * self.size

    def submit(self, job: Job) -> None:
        with self._explained():
            future = self._client.submit(
                _run_on_dask_worker, self._scenes[job.scene], job, program_digest(), self._study, pure=False
            )
        self._jobs[future] = job
        future.add_done_callback(self._finished.put)

    def poll(self, seconds: float) -> Iterator[tuple[Job, JobReport | JobEnd]]:
        from distributed import KilledWorker

        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            with self._explained():
                self.size, self._counted_at = len(self._client.nthreads()), time.monotonic()
        try:
            future = self._finished.get(timeout=seconds)
        except Empty:
            return
        report, end, longest_call = JobReport([], 0, 0), JobEnd(WorkerLostError()), 0
        with self._explained(), suppress(KilledWorker):
            try:
                report, end, longest_call = future.result(timeout=_SECONDS_TO_CONNECT)
            except TimeoutError:  # its worker died with the result, so it is being run again
                future.add_done_callback(self._finished.put)
                return
        job = self._jobs.pop(future)
        job.limit.longest_call = max(job.limit.longest_call, longest_call)
        yield from ((job, report), (job, end))

    def close(self) -> None:
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True  # if the scheduler has gone, it logs a traceback
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn any error from the cluster into a UserError that says what to check."""
        with located(self._place):
            try:
                yield
            except UserError:
                raise
            except Exception as error:  # dask passes on whatever went wrong at the far end
                raise UserError(
                    f"{type(error).__name__}: {error}. Check that the scheduler and workers are running and "
                    "have animats installed; the same command then carries on"
                ) from None


def _hold(scene: PackedScene) -> PackedScene:
    return scene


def _run_on_dask_worker(
    scene: PackedScene, job: Job, program: str, study: str
) -> tuple[JobReport, JobEnd, float]:
    """Run a whole job. Returns its report, its end, and the longest call into the user's code."""
    if program != program_digest():
        raise UserError("a worker has another version of animats; install the same one, and start it again")
    reports, end = [], JobEnd()
    with _ONE_AT_A_TIME:
        try:
            child = _child(study).for_entry(scene.code) if scene.code else None
            for report in (
                child.run(job.limit, run_packed_job, scene, job) if child else run_packed_job(scene, job)
            ):
                reports.append(report)
        except WorkerLostError as loss:
            end = JobEnd(loss)
    ended = [run for report in reports for run in report.ended]
    return JobReport(ended, 0, sum(report.cpu_seconds for report in reports)), end, job.limit.longest_call


def _child(study: str) -> Worker:
    """The study's own worker. Modules and data that were loaded for another study may have changed."""
    if study not in _CHILDREN:
        while _CHILDREN:
            _CHILDREN.popitem()[1].close()
        _CHILDREN[study] = Worker()
    return _CHILDREN[study]
