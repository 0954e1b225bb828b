"""A share of a study's runs, and how any process carries it out."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from scenes.experiments.populations import Order, Step, simulate
from scenes.results import Result
from scenes.scene import Scene
from world.errors import UserError
from world.kernels import working_seconds

ERROR = "error"
"""The outcome of a run that could not be made, and the key of its message."""

_SECONDS_A_REPORT = 0.2


@dataclass(frozen=True, eq=False)
class Job:
    scene: int
    """Its place among the study's scenes."""
    orders: Sequence[Order]
    losses: int = 0
    """How many workers have died while they had these runs."""


class Report(NamedTuple):
    """What has happened in a job since its last report."""

    ended: list[tuple[Order, Result]]
    underway: float
    cpu_seconds: float


class Crew(Protocol):
    """Other processes that carry out jobs."""

    @property
    def size(self) -> int:
        """How many are working or ready to."""

    @property
    def has_room(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def news(self, seconds: float) -> Iterator[tuple[Job, Report | None]]:
        """Wait that long at most. None ends a job; if some of its runs were not reported, its worker died."""

    def close(self) -> None:
        """Drop all jobs at once."""


def failure(seed: int, message: str) -> Result:
    return {"seed": seed, "outcome": ERROR, "ticks": None, ERROR: message}


def message_of(error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


def work(scene: Scene, orders: Sequence[Order]) -> Iterator[Report]:
    """Report every order once, a few times a second."""
    ended: list[tuple[Order, Result]] = []
    reported_at, cpu_at = time.monotonic(), working_seconds()
    for step in _despite_failures(scene, orders):
        ended += step.ended
        if time.monotonic() - reported_at >= _SECONDS_A_REPORT:
            yield Report(ended, step.underway, working_seconds() - cpu_at)
            ended, reported_at, cpu_at = [], time.monotonic(), working_seconds()
    yield Report(ended, 0, working_seconds() - cpu_at)


def _despite_failures(scene: Scene, orders: Sequence[Order]) -> Iterator[Step]:
    """One run's exception stops its whole population, so the culprit is found by halving."""
    ended: set[Order] = set()
    try:
        for step in simulate(scene, orders):
            ended.update(order for order, _ in step.ended)
            yield step
        return
    except Exception as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # numba can wrap Ctrl-C in a SystemError
            raise error.__cause__ from None
        message = message_of(error)
    if len(orders) == 1:
        yield Step([(orders[0], failure(orders[0].seed, message))], 0)
        return
    for half in halves([order for order in orders if order not in ended]):
        yield from _despite_failures(scene, half)


def halves(orders: Sequence[Order]) -> list[Sequence[Order]]:
    middle = len(orders) // 2
    return [half for half in (orders[:middle], orders[middle:]) if half]
