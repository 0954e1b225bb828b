"""Worker processes on this machine."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from scenes.experiments.execution.jobs import Job, JobEnd, JobReport
from scenes.experiments.execution.serialization import PackedScene, run_packed_job
from scenes.experiments.execution.worker import Worker, WorkerLostError


class ProcessExecutor:
    """An Executor with up to `most` Workers, each watched by a thread. It starts with none."""

    def __init__(self, scenes: Sequence[PackedScene], most: int) -> None:
        self._scenes = scenes
        self._threads = ThreadPoolExecutor(most)
        self._inbox: SimpleQueue[tuple[Job, JobReport | JobEnd | Exception]] = SimpleQueue()
        self._idle: list[Worker] = []
        self._busy: dict[Job, Worker] = {}

    @property
    def size(self) -> int:
        return len(self._idle) + len(self._busy)

    @property
    def has_room(self) -> bool:
        return bool(self._idle)

    def grow_to(self, size: int) -> None:
        self._idle[:0] = [Worker() for _ in range(size - self.size)]

    def submit(self, job: Job) -> None:
        code = self._scenes[job.scene].code
        # The latest of those that need no restart, or else of any.
        worker = max(reversed(self._idle), key=lambda each: (each.entry == code, each.entry is None))
        self._idle.remove(worker)
        self._busy[job] = worker.for_entry(code)
        self._threads.submit(self._watch, worker, job)

    def _watch(self, worker: Worker, job: Job) -> None:
        try:
            for report in worker.run(job.limit, run_packed_job, self._scenes[job.scene], job):
                self._inbox.put((job, report))
        except WorkerLostError as loss:
            self._inbox.put((job, JobEnd(loss)))
        except Exception as error:
            self._inbox.put((job, error))
        else:
            self._inbox.put((job, JobEnd()))

    def poll(self, seconds: float) -> Iterator[tuple[Job, JobReport | JobEnd]]:
        try:
            job, message = self._inbox.get(timeout=seconds)
        except Empty:
            return
        if isinstance(message, Exception):
            raise message
        if isinstance(message, JobEnd):
            self._idle.append(self._busy.pop(job))
        yield job, message

    def close(self) -> None:
        for worker in (*self._idle, *self._busy.values()):
            worker.close()
        self._threads.shutdown()
