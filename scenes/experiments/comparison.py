"""Brains or settings on the same worlds and seeds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from animats.custom.blame import BrainError
from scenes.api import FilePath, all_loaded
from scenes.experiments.checks import check_runnable, failures_in
from scenes.experiments.meanings import measures_in
from scenes.experiments.populations import Order
from scenes.experiments.study import Means, Progress, Study
from scenes.experiments.tables import as_csv
from scenes.experiments.verdicts import Difference, Entrant, differences
from scenes.results import Result
from scenes.scene import Scene
from world.errors import UserError

RUNS_FILE, REPORT_FILE = "runs.csv", "report.html"

_MOST_BRAINS_IN_ALL_PAIRS = 4


@dataclass(frozen=True)
class Comparison:
    runs: list[Result]
    """Scene by scene, and seed by seed. They are the same wherever they were made."""
    failures: list[Result]
    """Those of the runs that could not be made. Their outcome is "error"."""
    entrants: list[Entrant]
    """Each brain over all maps and then, if there are several, on each."""
    differences: list[Difference]

    def by_map(self) -> dict[str | None, list[Entrant]]:
        maps = dict.fromkeys(entrant.map for entrant in self.entrants)
        return {name: [entrant for entrant in self.entrants if entrant.map == name] for name in maps}

    def as_json(self) -> dict[str, Any]:
        summary = [
            {
                "map": entrant.map,
                "brain": entrant.brain,
                "outcomes": entrant.outcomes,
                "measures": {name: asdict(estimate) for name, estimate in entrant.estimates.items()},
                "cpu_seconds_a_tick": entrant.cpu_seconds_a_tick,
            }
            for entrant in self.entrants
        ]
        changes = [asdict(difference) for difference in self.differences]
        return {"runs": self.runs, "summary": summary, "differences": changes, "failures": self.failures}


def compare(
    scenes: FilePath | Scene | Sequence[FilePath | Scene],
    seeds: int | range = 20,
    *,
    own_seeds: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Comparison:
    """Run each scene on each seed. Scenes that share a map are set against each other.

    With `own_seeds` each brain goes on from where the last one's seeds ended, so that no two share any noise.
    `out` is a folder for runs.csv and report.html. A call that is interrupted resumes when it is repeated.
    """
    scenes, seeds = all_loaded(scenes), range(seeds) if isinstance(seeds, int) else seeds
    if not (scenes and seeds):
        raise UserError("a comparison needs at least one scene and one seed")
    grid = _by_map(scenes)
    shifts = {
        number: own_seeds * place * len(seeds) * seeds.step
        for row in grid
        for place, number in enumerate(row)
    }
    by_shift = {shift: [Order((), seed + shift) for seed in seeds] for shift in set(shifts.values())}
    for scene in scenes:  # a bad last map should not be found only after the first has run
        with suppress(BrainError):  # one broken entry does not end a tournament
            check_runnable(scene, seeds)
    means = Means(workers, cluster, Path(out) if out else None, overwrite, progress)
    plan = ["compare", seeds.start, seeds.step, len(seeds), own_seeds]
    with Study(scenes, plan, len(scenes) * len(seeds), means, [RUNS_FILE, REPORT_FILE]) as study:
        results = study.run([by_shift[shifts[number]] for number in range(len(scenes))])
        comparison = _analyse(scenes, results, [account.cpu_seconds for account in study.accounts])
        if study.journal.wants(RUNS_FILE):
            study.journal.deliver(RUNS_FILE, as_csv(comparison.runs))
        if study.journal.wants(REPORT_FILE):
            from scenes.experiments.report.comparing import comparison_report  # matplotlib is slow to import

            study.journal.deliver(REPORT_FILE, comparison_report(comparison))
    return comparison


def _analyse(
    scenes: Sequence[Scene], results: Sequence[Sequence[Result]], cpu_seconds: Sequence[float]
) -> Comparison:
    """What each scene's results come to. They are paired by their order."""
    runs = [run for own in results for run in own]
    failures, measures, grid = failures_in(runs), measures_in(scenes[0], runs), _by_map(scenes)
    names = _names([scenes[number] for number in grid[0]])
    rows = [
        [
            Entrant.of(name, scenes[number], results[number], measures, cpu_seconds[number])
            for name, number in zip(names, row, strict=True)
        ]
        for row in grid
    ]
    if len(rows) > 1:
        rows.insert(0, [Entrant.pooling(parts) for parts in zip(*rows, strict=True)])
    pairs = [
        (first, second)
        for row in rows
        for first, second in combinations(row, 2)
        if len(row) <= _MOST_BRAINS_IN_ALL_PAIRS or first is row[0]
    ]
    return Comparison(
        runs, failures, [entrant for row in rows for entrant in row], differences(pairs, measures)
    )


def _by_map(scenes: Sequence[Scene]) -> list[list[int]]:
    """The scenes' numbers, as [map][brain]."""
    rows: dict[Path | None, list[int]] = {}
    for number, scene in enumerate(scenes):
        rows.setdefault(scene.map, []).append(number)
    if len({tuple(scenes[number].spec for number in row) for row in rows.values()}) > 1:
        raise UserError("every map needs the same brains, in the same order")
    return list(rows.values())


def _names(scenes: Sequence[Scene]) -> list[str]:
    """Each brain as it was typed, with whatever it takes to tell them apart."""
    one_scene = len({scene.name for scene in scenes}) == 1
    names = [scene.spec if one_scene else f"{scene.spec} in {scene.name}" for scene in scenes]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
