"""Finding mistakes before a study has run for long, and telling a broken study from a failing run."""

from collections.abc import Sequence

from scenes.experiments.jobs import ERROR
from scenes.experiments.populations import rehearse
from scenes.results import Result
from scenes.scene import Scene
from world.errors import UserError

_SEEDS_TRIED = 3


def check_runnable(scene: Scene, seeds: Sequence[int]) -> Result:
    """A sample of its results. One bad seed is no mistake, but it is if the first few all fail at once."""
    if scene.brain.needs_window:
        raise UserError(f"the brain '{scene.brain.name}' needs a window; use it with `animats run`")
    errors = []
    for seed in seeds[:_SEEDS_TRIED]:
        try:
            return rehearse(scene, seed)
        except Exception as error:
            errors.append(error)
    raise errors[0]


def failures_in(runs: Sequence[Result]) -> list[Result]:
    """Raises if there is nothing else."""
    failures = [run for run in runs if ERROR in run]
    if len(failures) == len(runs):
        raise UserError(f"every run failed; seed {runs[0]['seed']}: {runs[0][ERROR]}")
    return failures
