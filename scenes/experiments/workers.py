"""Worker processes on this machine.

They are not those of `multiprocessing`, which run the caller's script again and all fail when one dies.
"""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from scenes.experiments.jobs import Job, Report, message_of
from scenes.experiments.parcels import Parcel, work_on
from world.errors import UserError

_READY, _GONE = "ready", "gone"
_MOST_FAILED_STARTS = 3


class _Worker:
    """It is sent a parcel and orders. It sends back reports, and _READY whenever it has nothing to do."""

    def __init__(self, folder: str, inbox: "SimpleQueue[tuple[_Worker, object]]") -> None:
        self.job: Job | None = None
        self.started = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent
        )
        threading.Thread(target=self._listen, args=[inbox], daemon=True).start()

    def _listen(self, inbox: "SimpleQueue[tuple[_Worker, object]]") -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            for message in _messages(pipe):
                inbox.put((self, message))
        inbox.put((self, _GONE))

    def give(self, job: Job, parcel: Parcel) -> None:
        self.job = job
        with suppress(OSError):  # if it has died, its listener will say so
            _send(cast(IO[bytes], self._process.stdin), (parcel, job.orders))

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            cast(IO[bytes], self._process.stdin).close()


class LocalCrew:
    """A Crew in which a worker that dies is replaced."""

    def __init__(self, parcels: Sequence[Parcel], size: int) -> None:
        self._parcels, self.size = parcels, size
        self._folder = tempfile.mkdtemp(prefix="animats-")
        self._inbox: SimpleQueue[tuple[_Worker, object]] = SimpleQueue()
        self._workers = [_Worker(self._folder, self._inbox) for _ in range(size)]
        self._failed_starts = 0

    @property
    def has_room(self) -> bool:
        return any(worker.started and not worker.job for worker in self._workers)

    def submit(self, job: Job) -> None:
        idle = next(worker for worker in self._workers if worker.started and not worker.job)
        idle.give(job, self._parcels[job.scene])

    def news(self, seconds: float) -> Iterator[tuple[Job, Report | None]]:
        try:
            worker, message = self._inbox.get(timeout=seconds)
        except Empty:
            return
        if isinstance(message, UserError):
            raise message
        if worker.job:
            yield worker.job, message if isinstance(message, Report) else None
        if message == _READY:
            worker.job, worker.started, self._failed_starts = None, True, 0
        elif message == _GONE:
            self._replace(worker)

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        self._failed_starts += not worker.started
        if self._failed_starts >= _MOST_FAILED_STARTS * self.size:
            raise UserError("workers die as they start, perhaps for lack of memory; try fewer --workers")
        self._workers[self._workers.index(worker)] = _Worker(self._folder, self._inbox)

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
        shutil.rmtree(self._folder, ignore_errors=True)


def serve() -> None:
    """The life of a worker. It ends with its parent, even in the middle of a job."""
    gc.set_threshold(100_000)
    tempfile.tempdir = folder = sys.argv[1]
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a brain may print
    jobs: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        for job in _messages(sys.stdin.buffer):
            jobs.put(job)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        while True:
            _send(pipe, _READY)
            for report in work_on(*jobs.get()):
                _send(pipe, report)
    except BrokenPipeError:
        pass
    except Exception as error:  # not a run's, which would be in its result
        _send(pipe, UserError(f"a worker cannot load the scene: {message_of(error)}"))
    listener.join()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[object]:
    """Until the other end has gone."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
