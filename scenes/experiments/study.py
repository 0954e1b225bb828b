"""Getting a study's runs made: here, on workers or on a cluster, and each only once."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scenes.experiments.cluster import ClusterCrew
from scenes.experiments.jobs import Crew, Job, Report, failure, halves, work
from scenes.experiments.journal import FORMAT, Journal
from scenes.experiments.ledger import Account, Forecast
from scenes.experiments.parcels import digest_of, pack
from scenes.experiments.populations import Order
from scenes.experiments.workers import LocalCrew
from scenes.results import Result
from scenes.scene import Scene
from world.errors import UserError

_SECONDS_WORTH_WORKERS = 3.0  # starting them takes about one
_SECONDS_TO_MEASURE = 0.4
_SECONDS_BETWEEN_NEWS = 0.2
_MOST_LOSSES = 3
_MOST_LOSSES_IN_A_ROW = 12  # for each worker


class Progress(NamedTuple):
    done: float
    """Runs, counting parts of those under way."""
    total: int
    resumed: int
    """Runs that an earlier attempt had saved."""
    seconds_left: float | None
    workers: int
    saving: bool


@dataclass(frozen=True)
class Means:
    """Where a study runs and is kept. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    out: Path | None = None
    overwrite: bool = False
    progress: Callable[[Progress], None] | None = None


class Study(AbstractContextManager["Study"]):
    """About `total` runs, shared equally by the scenes. Studies with the same scenes and `plan` are one.

    `outputs` names the files that will be delivered through its journal.
    """

    def __init__(
        self, scenes: Sequence[Scene], plan: object, total: int, means: Means, outputs: Sequence[str] = ()
    ) -> None:
        if means.cluster and means.workers:
            raise UserError("--workers counts processes on this machine; leave it out with --cluster")
        self.accounts = [Account(scene) for scene in scenes]
        self._total, self._means = total, means
        self._parcels = [pack(scene) for scene in scenes]
        named = [[parcel.digest, parcel.names] for parcel in self._parcels]
        digest = digest_of([FORMAT, named, [scene.spec for scene in scenes], plan])
        self.journal = Journal(digest, means.out, outputs, means.overwrite)
        for scene, report in self.journal.read():
            account = self.accounts[scene]
            if any(order not in account.results for order, _ in report.ended):
                account.add(report)
                account.saved_cpu_seconds = account.cpu_seconds
        self._resumed = sum(len(account.results) for account in self.accounts)
        self._waiting: dict[int, deque[Order]] = {}
        self._ordered: dict[int, int] = {}
        self._retries: deque[Job] = deque()
        self._forecast = Forecast(self.accounts, total)
        self._crew: Crew | None = None
        self._losses_in_a_row = 0

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._crew:
            self._crew.close()
        self.journal.close(complete=not error)

    def run(self, orders: Sequence[Sequence[Order]]) -> list[list[Result]]:
        """The results of each scene's orders."""
        self._waiting = {
            number: deque(missing)
            for number, (account, own) in enumerate(zip(self.accounts, orders, strict=True))
            if (missing := [order for order in own if order not in account.results])
        }
        self._ordered = {number: len(waiting) for number, waiting in self._waiting.items()}
        self._tell()
        while self._waiting or self._retries or any(account.underway for account in self.accounts):
            self._crew = self._crew or self._hire()
            if self._crew:
                self._tend(self._crew)
            else:
                self._work_here()
        pairs = zip(self.accounts, orders, strict=True)
        return [[account.results[order] for order in own] for account, own in pairs]

    def _hire(self) -> Crew | None:
        if self._means.cluster:
            return ClusterCrew(self._parcels, self._means.cluster)
        return LocalCrew(self._parcels, count) if (count := self._workers_wanted()) > 1 else None

    def _workers_wanted(self) -> int:
        """Unless told, it goes by the time that runs have taken: a game's tick limit says nothing of that."""
        runs_left = self._total - sum(len(account.results) for account in self.accounts)
        if self._means.workers:
            return min(self._means.workers, runs_left)
        if self._forecast.cpu_seconds_spent < _SECONDS_TO_MEASURE:
            return 1
        seconds = self._forecast.cpu_seconds_left()
        return min(_cores(), runs_left, int(seconds)) if seconds > _SECONDS_WORTH_WORKERS else 1

    def _work_here(self) -> None:
        job = self._next_job(workers=1)
        for report in work(self.accounts[job.scene].scene, job.orders):
            self._take(job, report)
            # Now, since the forecast that calls for workers rests on the runs that are about to be dropped.
            if crew := self._hire():
                self._crew = crew
                break
        if unfinished := self._end(job):
            self._waiting.setdefault(job.scene, deque()).extendleft(reversed(unfinished))

    def _tend(self, crew: Crew) -> None:
        while (self._retries or self._waiting) and crew.has_room:
            crew.submit(self._next_job(crew.size))
        for job, report in crew.news(_SECONDS_BETWEEN_NEWS):
            if report:
                self._take(job, report)
            elif unfinished := self._end(job):
                self._losses_in_a_row += 1
                if self._losses_in_a_row > _MOST_LOSSES_IN_A_ROW * max(crew.size, 2):
                    raise UserError(
                        "workers keep dying, perhaps for lack of memory; try fewer, or --workers 1"
                    )
                self._retry(Job(job.scene, unfinished, job.losses + 1))
        if not crew.size:
            self._tell()

    def _next_job(self, workers: int) -> Job:
        job = self._retries.popleft() if self._retries else self._cut_job(workers)
        self.accounts[job.scene].underway[job] = 0
        return job

    def _cut_job(self, workers: int) -> Job:
        """Every brain gets an early turn, so that the time left can be told."""
        begun = {account.scene.spec for account in self.accounts if account.results or account.underway}
        number = min(self._waiting, key=lambda number: (self.accounts[number].scene.spec in begun, number))
        waiting = self._waiting[number]
        size = self.accounts[number].job_size(len(waiting), self._ordered[number], workers)
        scene = self.accounts[number].scene
        if self._means.workers == 1 and not scene.abstract:  # nothing is shared out, so fill the populations
            size = min(max(size, scene.brain.most_runs), len(waiting))
        if size == len(waiting):
            del self._waiting[number]
        return Job(number, [waiting.popleft() for _ in range(size)])

    def _take(self, job: Job, report: Report) -> None:
        account = self.accounts[job.scene]
        account.add(report)
        account.underway[job] = report.underway
        if report.ended:
            self._losses_in_a_row = 0
            self.journal.write(job.scene, report.ended, account.cpu_seconds - account.saved_cpu_seconds)
            account.saved_cpu_seconds = account.cpu_seconds
        self._tell()

    def _end(self, job: Job) -> list[Order]:
        """Returns its orders that have no result."""
        account = self.accounts[job.scene]
        del account.underway[job]
        return [order for order in job.orders if order not in account.results]

    def _retry(self, job: Job) -> None:
        """A worker's death may have been chance. If it recurs, halving finds the run that causes it."""
        if job.losses < _MOST_LOSSES or len(job.orders) > 1:
            self._retries.extend(Job(job.scene, half, job.losses) for half in halves(job.orders))
        else:
            [order] = job.orders
            lost = failure(order.seed, "its worker died each time, perhaps for lack of memory")
            self.accounts[job.scene].add(Report([(order, lost)], 0, 0))

    def _tell(self) -> None:
        if self._means.progress:
            done = min(sum(account.done for account in self.accounts), self._total)
            workers, seconds_left = self._crew.size if self._crew else 1, self._forecast.seconds_left()
            state = done, self._total, self._resumed, seconds_left, workers, self.journal.saving
            self._means.progress(Progress(*state))


def _cores() -> int:
    """Those that this process may use, which in a container or a batch queue are not all that there are."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
