"""What a study has done so far, and what that says about the rest."""

import math
from collections.abc import Sequence
from statistics import fmean

from scenes.experiments.jobs import Job, Report
from scenes.experiments.populations import Order, fewest_efficient
from scenes.results import Result
from scenes.scene import Scene

_SECONDS_A_JOB = 2.0
_MOST_GROWTH = 16  # the first few runs may have been quick by chance


class Account:
    """One scene's results and their cost."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.results: dict[Order, Result] = {}
        self.underway: dict[Job, float] = {}
        self.cpu_seconds = 0.0
        self.saved_cpu_seconds = 0.0
        self._names = {"scene": scene.name, "map": str(scene.map) if scene.map else None, "brain": scene.spec}

    def add(self, report: Report) -> None:
        """Results get the user's own names for things, whatever a worker called them."""
        self.cpu_seconds += report.cpu_seconds
        for order, result in report.ended:
            self.results[order] = {**self._names, **result, **self._names}

    @property
    def done(self) -> float:
        return len(self.results) + sum(self.underway.values())

    @property
    def seconds_a_run(self) -> float | None:
        return self.cpu_seconds / self.done if self.cpu_seconds and self.done else None

    def job_size(self, waiting: int, ordered: int, workers: int) -> int:
        """Enough runs for a couple of seconds, but fewer toward the end, so that workers finish together."""
        fair_share = math.ceil(ordered / workers)
        timed = min(_SECONDS_A_JOB / (self.seconds_a_run or math.inf), _MOST_GROWTH * self.done)
        if workers > 1:
            timed = min(timed, waiting / workers / 2)
        size = min(max(timed, fewest_efficient(self.scene)), fair_share)
        return math.ceil(waiting / max(round(waiting / size), 1))


def cpu_seconds_left(accounts: Sequence[Account], runs_each: float) -> float | None:
    """A scene that has not begun is taken to cost what its brain does elsewhere, or else what others do."""
    costs: dict[str, list[float]] = {}
    for account in accounts:
        if cost := account.seconds_a_run:
            costs.setdefault(account.scene.spec, []).append(cost)
    if not costs:
        return None
    by_brain = {spec: fmean(own) for spec, own in costs.items()}
    usual = fmean(by_brain.values())
    return sum(
        max(runs_each - account.done, 0) * (account.seconds_a_run or by_brain.get(account.scene.spec, usual))
        for account in accounts
    )
