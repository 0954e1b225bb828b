"""Workers on a dask.distributed cluster."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from scenes.experiments.jobs import Job, Report
from scenes.experiments.parcels import Parcel, program_digest, work_on
from world.errors import UserError, located

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 1
_JOBS_A_WORKER = 2  # the second hides the trip to the scheduler
_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share scenes, and gain nothing under the GIL


class ClusterCrew:
    """A Crew whose workers may come and go. The scheduler gives a dead worker's jobs to others."""

    def __init__(self, parcels: Sequence[Parcel], address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UserError("--cluster needs dask: pip install '.[cluster]'") from None
        self._place = f"--cluster {address}"
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise UserError(f"{self._place}: cannot reach a scheduler there ({error})") from None
        # As a task, a parcel is sent once, and outlives the workers that hold it.
        self._parcels = [self._client.submit(_hold, parcel, pure=False) for parcel in parcels]
        self._jobs: dict[Any, Job] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._counted_at = 0.0
        self.size = 0

    @property
    def has_room(self) -> bool:
        return len(self._jobs) < _JOBS_A_WORKER * self.size

    def submit(self, job: Job) -> None:
        with self._explained():
            future = self._client.submit(
                _carry_out, self._parcels[job.scene], job, program_digest(), pure=False
            )
        self._jobs[future] = job
        future.add_done_callback(self._finished.put)

    def news(self, seconds: float) -> Iterator[tuple[Job, Report | None]]:
        from distributed import KilledWorker

        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            with self._explained():
                self.size, self._counted_at = len(self._client.nthreads()), time.monotonic()
        try:
            future = self._finished.get(timeout=seconds)
        except Empty:
            return
        report = Report([], 0, 0)
        with self._explained(), suppress(KilledWorker):
            try:
                report = future.result(timeout=_SECONDS_TO_CONNECT)
            except TimeoutError:  # its worker died with the result, so it is being run again
                future.add_done_callback(self._finished.put)
                return
        job = self._jobs.pop(future)
        yield from ((job, report), (job, None))

    def close(self) -> None:
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True  # if the scheduler has gone, it logs a traceback
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    @contextmanager
    def _explained(self) -> Iterator[None]:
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


def _hold(parcel: Parcel) -> Parcel:
    return parcel


def _carry_out(parcel: Parcel, job: Job, program: str) -> Report:
    if program != program_digest():
        raise UserError("a worker has another version of animats; install the same one, and start it again")
    with _ONE_AT_A_TIME:
        reports = list(work_on(parcel, job.orders))
    ended = [run for report in reports for run in report.ended]
    return Report(ended, 0, sum(report.cpu_seconds for report in reports))
