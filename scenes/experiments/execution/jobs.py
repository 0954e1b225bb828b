"""A share of a study's runs, and how any process carries it out."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from animats.custom.activity import ACTIVITY, NO_RUN
from scenes.definition.scene import Scene
from scenes.experiments.execution.batching import RunRequest, Step, simulate
from scenes.experiments.execution.time_limit import TimeLimit
from scenes.experiments.execution.worker import WorkerLostError
from scenes.simulation.results import Result
from world.core.errors import UserError
from world.core.kernels import working_seconds

ERROR = "error"
"""The outcome of a run that could not be made, and the key of its message."""

_SECONDS_A_REPORT = 0.2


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
    """The last news of a job. If its worker was lost, some of its runs may not have been reported."""

    loss: WorkerLostError | None = None


class Executor(Protocol):
    """Other processes that carry out jobs."""

    @property
    def size(self) -> int:
        """How many are working or ready to."""

    @property
    def has_room(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def news(self, seconds: float) -> Iterator[tuple[Job, JobReport | JobEnd]]:
        """What has happened to jobs, after waiting that long at most."""

    def close(self) -> None:
        """Drop all jobs at once."""


def failure(seed: int, message: str) -> Result:
    return {"seed": seed, "outcome": ERROR, "ticks": None, ERROR: message}


def all_failed(requests: Sequence[RunRequest], message: str) -> JobReport:
    return JobReport([(request, failure(request.seed, message)) for request in requests], 0, 0)


def message_of(error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


def work(scene: Scene, job: Job) -> Iterator[JobReport]:
    """Make the job's runs, and report each once, a few times a second."""
    ended: list[tuple[RunRequest, Result]] = []
    reported_at, cpu_at = time.monotonic(), working_seconds()
    places = {request: place for place, request in enumerate(job.requests)}
    for batch in [[request] for request in job.requests] if job.singly else [job.requests]:
        for step in _despite_failures(scene, batch, places):
            ended += step.ended
            at_risk = ended and job.limit.has_stopped_a_worker  # the next run may hang, and lose them
            if at_risk or time.monotonic() - reported_at >= _SECONDS_A_REPORT:
                yield JobReport(ended, step.underway, working_seconds() - cpu_at)
                ended, reported_at, cpu_at = [], time.monotonic(), working_seconds()
    yield JobReport(ended, 0, working_seconds() - cpu_at)


def _despite_failures(
    scene: Scene, requests: Sequence[RunRequest], places: Mapping[RunRequest, int]
) -> Iterator[Step]:
    """One run's exception stops its whole population, so the culprit is found by halving."""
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
        message = message_of(error)
    if len(requests) == 1:
        yield Step([(requests[0], failure(requests[0].seed, message))], 0)
        return
    for half in halves([request for request in requests if request not in ended]):
        yield from _despite_failures(scene, half, places)


def halves(requests: Sequence[RunRequest]) -> list[Sequence[RunRequest]]:
    middle = len(requests) // 2
    return [half for half in (requests[:middle], requests[middle:]) if half]
