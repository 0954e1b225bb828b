"""Running scenes over many seeds, in populations of bounded size and on several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from scenes.match import play
from scenes.measures import COSTLY
from scenes.results import Result
from scenes.scene import Scene
from scenes.simulation import Run, Simulation
from world.errors import UserError

# A population is cut off at these, which bounds memory however many runs there are.
_MOST_RUNS_WITH_LATTICES = 16
_MOST_BODIES = 4096
_MOST_CROWDS = 256  # each has a Space of its own
_MOST_CELLS = 20_000_000
_MOST_EDGES = 300_000

_TICKS_WORTH_A_PROCESS = 1_500_000  # starting one costs about a second
_TICKS_BETWEEN_REPORTS = 200

Progress = Callable[[float], None]
"""Told how many more runs' worth of work is done."""


def run_all(
    scenes: Sequence[Scene], seeds: range, workers: int | None = None, progress: Progress = lambda runs: None
) -> list[Result]:
    """The result of each scene on each seed, in that order. By default all cores are used if that pays."""
    if workers is None:
        ticks = sum(scene.ticks for scene in scenes) * len(seeds)
        workers = min(os.cpu_count() or 1, ticks // _TICKS_WORTH_A_PROCESS)
    if workers <= 1:
        return [result for scene in scenes for result in _run_seeds(scene, seeds, progress)]

    jobs = []
    for scene in scenes:
        share = min(scene.brain.most_runs, -(-len(seeds) // workers))
        jobs += [(scene, seeds[first : first + share]) for first in range(0, len(seeds), share)]
    results: list[Result] = []
    with ProcessPoolExecutor(
        min(workers, len(jobs)), multiprocessing.get_context("spawn"), _serve_parent
    ) as pool:
        try:
            for batch in pool.map(_run_job, jobs):
                results += batch
                progress(len(batch))
        except BrokenProcessPool:
            raise UserError("a worker was killed, perhaps for lack of memory; try fewer --workers") from None
        except BaseException:
            for worker in multiprocessing.active_children():  # or leaving would wait for their jobs
                worker.terminate()
            raise
    return results


def _serve_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_job(job: tuple[Scene, range]) -> list[Result]:
    return _run_seeds(*job, progress=lambda runs: None)


def _run_seeds(scene: Scene, seeds: range, progress: Progress) -> list[Result]:
    if scene.abstract:
        results = []
        for seed in seeds:
            results.append(play(scene, seed))
            progress(1)
        return results
    return [result for runs in _populations(scene, seeds) for result in _run_population(runs, progress)]


def _run_population(runs: list[Run], progress: Progress) -> list[Result]:
    simulation, reported = Simulation(runs), 0.0
    while not simulation.finished:
        simulation.tick()
        if simulation.ticks % _TICKS_BETWEEN_REPORTS == 0 or simulation.finished:
            ended = len(simulation.results)
            done = ended + (len(runs) - ended) * simulation.ticks / runs[0].scene.ticks
            progress(done - reported)
            reported = done
    return simulation.finish()


def _populations(scene: Scene, seeds: range) -> Iterator[list[Run]]:
    runs: list[Run] = []
    bodies = cells = edges = 0
    most_runs = scene.brain.most_runs
    if set(scene.measures) & set(COSTLY):
        most_runs = min(most_runs, _MOST_RUNS_WITH_LATTICES)
    for seed in seeds:
        run = Run.of(scene, seed)
        terrain = run.placement.terrain
        if runs and terrain is not runs[0].placement.terrain:
            cells += terrain.grid.cells.size if terrain.grid else 0
            edges += len(terrain.walls)
        count = len(run.placement.poses) + len(run.placement.crates)
        bodies += max(count, _MOST_BODIES // _MOST_CROWDS) if count > 1 else 1
        runs.append(run)
        if len(runs) == most_runs or bodies >= _MOST_BODIES or cells >= _MOST_CELLS or edges >= _MOST_EDGES:
            yield runs
            runs, bodies, cells, edges = [], 0, 0, 0
    if runs:
        yield runs
