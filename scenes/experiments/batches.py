"""The results of scenes over seeds, and nothing more."""

from collections.abc import Callable, Sequence

from scenes.definition.scene import Scene
from scenes.experiments.execution.batching import RunRequest, simulate
from scenes.experiments.execution.checkpoint import StudyDescription
from scenes.experiments.execution.jobs import ERROR
from scenes.experiments.execution.study import ExecutionOptions, Progress, Study
from scenes.simulation.results import Result
from world.core.errors import UserError


def run_all(
    scenes: Sequence[Scene],
    seeds: range,
    workers: int | None = None,
    progress: Callable[[float], None] = lambda runs: None,
) -> list[Result]:
    """The result of each scene on each seed, in that order. By default all cores are used if that pays.

    `progress` is told how many more runs' worth of work is done. A run that fails raises: with one worker
    its own exception, whose traceback a study does not keep.
    """
    requests, told = [RunRequest((), seed) for seed in seeds], 0.0

    def reach(done: float) -> None:
        nonlocal told
        progress(done - told)
        told = done

    def follow(state: Progress) -> None:
        reach(state.done)

    results: list[Result] = []
    if workers == 1:
        for scene in scenes:
            ended: dict[RunRequest, Result] = {}
            for step in simulate(scene, requests):
                ended.update(step.ended)
                reach(len(results) + len(ended) + step.underway)
            results += [ended[request] for request in requests]
        return results
    with Study(
        scenes,
        StudyDescription("batch", repr(seeds)),
        len(scenes) * len(seeds),
        ExecutionOptions(workers, progress=follow),
    ) as study:
        results = [result for own in study.run([requests] * len(scenes)) for result in own]
    for result in results:
        if ERROR in result:
            raise UserError(f"seed {result['seed']}: {result[ERROR]}")
    return results
