"""What a study has done so far, and what that says about the rest."""

import math
import time
from collections.abc import Sequence
from statistics import fmean

from scenes.definition.scene import Scene
from scenes.experiments.execution.jobs import Job, JobReport
from scenes.simulation.batching import RunRequest, smallest_efficient_batch
from scenes.simulation.results import Result, names_of

_SECONDS_PER_JOB = 2.0
_SECONDS_TO_TIME = 1.0
_MAX_GROWTH = 16  # the first few runs may have been quick by chance


class SceneProgress:
    """One scene's results and their cost."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.results: dict[RunRequest, Result] = {}
        self.underway: dict[Job, float] = {}
        self.cpu_seconds = 0.0
        self.saved_cpu_seconds = 0.0
        self._names = names_of(scene)

    def add(self, report: JobReport) -> None:
        """Take in a report. Results get the user's own names for files, not those of a worker's copies."""
        self.cpu_seconds += report.cpu_seconds
        for request, result in report.ended:
            self.results[request] = {**self._names, **result, **self._names}

    @property
    def done(self) -> float:
        return len(self.results) + sum(self.underway.values())

    @property
    def seconds_per_run(self) -> float | None:
        return self.cpu_seconds / self.done if self.cpu_seconds and self.done else None

    def job_size(self, waiting: int, ordered: int, workers: int) -> int:
        """Enough runs for a couple of seconds, but fewer toward the end, so that workers finish together."""
        fair_share = math.ceil(ordered / workers)
        timed = min(_SECONDS_PER_JOB / (self.seconds_per_run or math.inf), _MAX_GROWTH * self.done)
        if workers > 1:
            timed = min(timed, waiting / workers / 2)
        size = min(max(timed, smallest_efficient_batch(self.scene)), fair_share)
        return math.ceil(waiting / max(round(waiting / size), 1))


class Forecast:
    """An estimate of the time left for `total` runs, shared equally by the scenes."""

    def __init__(self, scenes: Sequence[SceneProgress], total: int) -> None:
        self._scenes, self._runs_each = scenes, total / len(scenes)
        self._timed_from, self._spent_before, self._timing = 0.0, self.cpu_seconds_spent, False

    @property
    def cpu_seconds_spent(self) -> float:
        return sum(each.cpu_seconds for each in self._scenes)

    def cpu_seconds_left(self) -> float:
        """A scene that has not begun is taken to cost what its brain does elsewhere, or what others do."""
        costs: dict[str, list[float]] = {}
        for each in self._scenes:
            if cost := each.seconds_per_run:
                costs.setdefault(each.scene.spec, []).append(cost)
        by_brain = {spec: fmean(own) for spec, own in costs.items()}
        usual = fmean(by_brain.values()) if by_brain else 0
        return sum(
            max(self._runs_each - each.done, 0)
            * (each.seconds_per_run or by_brain.get(each.scene.spec, usual))
            for each in self._scenes
        )

    def seconds_left(self) -> float | None:
        """By the clock. The pace is timed from the first report, which leaves out starting workers."""
        now, spent = time.monotonic(), self.cpu_seconds_spent - self._spent_before
        if not self._timing:
            self._timed_from, self._spent_before, self._timing = now, self.cpu_seconds_spent, spent > 0
        elapsed = now - self._timed_from
        return self.cpu_seconds_left() * elapsed / spent if spent and elapsed >= _SECONDS_TO_TIME else None
