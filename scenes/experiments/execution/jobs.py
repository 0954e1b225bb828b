"""Jobs, which are shares of a study's runs, and how any process runs one."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from animats.custom.activity import ACTIVITY, NO_RUN
from scenes.definition.scene import Scene
from scenes.experiments.execution.worker import TimeLimit, WorkerLostError
from scenes.simulation.batching import BatchStep, RunRequest, simulate
from scenes.simulation.results import Result
from world.core.errors import UserError
from world.core.kernels import working_seconds

ERROR = "error"
"""The outcome of a run that could not be made, and the key of its message."""

_SECONDS_PER_REPORT = 0.2


@dataclass(frozen=True, eq=False)
class Job:
    """Some runs of one scene, which one process makes."""

    scene: int
    """Its place among the study's scenes."""
    requests: Sequence[RunRequest]
    limit: TimeLimit
    singly: bool = False
    """Whether to make the runs one at a time, so that one that hangs or crashes can be named."""
    losses: int = 0
    """How many workers have died while they had these runs."""


class JobReport(NamedTuple):
    """What has happened in a job since its last report."""

    ended: list[tuple[RunRequest, Result]]
    underway: float
    cpu_seconds: float


class JobEnd(NamedTuple):
    """A job's last message. If its worker was lost, some of its runs may not have been reported."""

    loss: WorkerLostError | None = None


class Executor(Protocol):
    """A pool of other processes that run jobs."""

    @property
    def size(self) -> int:
        """How many processes are working or ready to."""

    @property
    def has_room(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def poll(self, seconds: float) -> Iterator[tuple[Job, JobReport | JobEnd]]:
        """The messages that have come from jobs, after waiting that long at most."""

    def close(self) -> None:
        """Drop all jobs at once."""


def failure(seed: int, message: str) -> Result:
    """The result of a run that could not be made."""
    return {"seed": seed, "outcome": ERROR, "ticks": None, ERROR: message}


def all_failed(requests: Sequence[RunRequest], message: str) -> JobReport:
    """A report that fails all these runs with one message."""
    return JobReport([(request, failure(request.seed, message)) for request in requests], 0, 0)


def _message_of(error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


def run_job(scene: Scene, job: Job) -> Iterator[JobReport]:
    """Make the job's runs, and report each once, a few times a second."""
    ended: list[tuple[RunRequest, Result]] = []
    reported_at, cpu_at = time.monotonic(), working_seconds()
    places = {request: place for place, request in enumerate(job.requests)}
    for batch in [[request] for request in job.requests] if job.singly else [job.requests]:
        for step in _isolating_failures(scene, batch, places):
            ended += step.ended
            at_risk = ended and job.limit.has_stopped_a_worker  # the next run may hang, and lose them
            if at_risk or time.monotonic() - reported_at >= _SECONDS_PER_REPORT:
                yield JobReport(ended, step.underway, working_seconds() - cpu_at)
                ended, reported_at, cpu_at = [], time.monotonic(), working_seconds()
    yield JobReport(ended, 0, working_seconds() - cpu_at)


def _isolating_failures(
    scene: Scene, requests: Sequence[RunRequest], places: Mapping[RunRequest, int]
) -> Iterator[BatchStep]:
    """Simulate, failing only the runs that raise. One stops its population, so it is found by bisection."""
    ended: set[RunRequest] = set()
    ACTIVITY.set_run(places[requests[0]] if len(requests) == 1 else NO_RUN)
    try:
        for step in simulate(scene, requests):
            ended.update(request for request, _ in step.ended)
            yield step
        return
    except Exception as error:
        ACTIVITY.leave()
        if isinstance(error.__cause__, KeyboardInterrupt):  # numba can wrap Ctrl-C in a SystemError
            raise error.__cause__ from None
        message = _message_of(error)
    if len(requests) == 1:
        yield BatchStep([(requests[0], failure(requests[0].seed, message))], 0)
        return
    for half in halves([request for request in requests if request not in ended]):
        yield from _isolating_failures(scene, half, places)


def halves(requests: Sequence[RunRequest]) -> list[Sequence[RunRequest]]:
    """The two halves of the requests, less any that is empty."""
    middle = len(requests) // 2
    return [half for half in (requests[:middle], requests[middle:]) if half]
