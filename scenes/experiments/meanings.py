"""The measures of a result as a study sees them, with those that follow from how a run ended."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from scenes.experiments.jobs import ERROR
from scenes.games import GAMES
from scenes.meaning import HIGHER, LOWER, NEITHER, Meaning
from scenes.measures import MEANINGS, MEASURE_NAMES
from scenes.results import Result
from scenes.scene import Scene
from world.arrays import Floats
from world.errors import UserError, unknown
from world.percepts import TICK
from world.placement import GOAL

_OF_ANY_RUN = {
    "success": Meaning(HIGHER, "Share of runs that reached the goal"),
    "time_to_goal": Meaning(LOWER, "Seconds to the goal, or actions if abstract, in the runs that got there"),
    "finished": Meaning(HIGHER, "Share of runs that ended as done, before their time was up"),
    "time_to_finish": Meaning(LOWER, "Seconds until done, or actions if abstract, in the runs that finished"),
    "died": Meaning(LOWER, "Share of runs that ended in death"),
    "ticks": Meaning(NEITHER, "Length of the run, however it ended"),
    "actions": Meaning(NEITHER, "Actions taken in the game"),
    "score": Meaning(HIGHER, "The game's own score"),
}
_SHARES = {"success": "goal", "finished": "done", "died": "dead"}
TIMES = {"time_to_goal": "goal", "time_to_finish": "done"}
"""The time until each outcome."""
OF_OUTCOMES = (*_SHARES, *TIMES)
_LABELS = ("scene", "map", "brain", "seed", "outcome", ERROR)


def meaning(measure: str, scene: Scene) -> Meaning:
    meanings = {**_OF_ANY_RUN, **MEANINGS, **(GAMES[scene.game].meanings if scene.game else {})}
    known = meanings.get(measure, Meaning(NEITHER, ""))
    beside_the_point = measure in ("following", "wall_followed") and not is_about_walls(scene)
    return known._replace(better=NEITHER) if beside_the_point else known


def is_about_walls(scene: Scene) -> bool:
    """It is unless there is a game to play, a goal to reach or a floor to cover."""
    return not (scene.game or has_goal(scene) or "coverage" in scene.measures)


def has_goal(scene: Scene) -> bool:
    return not scene.game and scene.settings[GOAL]


def measuring(scene: Scene, measures: Sequence[str]) -> Scene:
    """The scene with these measures of a body as well as its own."""
    for measure in measures:
        if measure not in MEASURE_NAMES:
            raise unknown("measure", measure, MEASURE_NAMES)
        if scene.abstract:
            raise UserError(f"{measure} is measured on a body; leave out --abstract")
    more = tuple(measure for measure in dict.fromkeys(measures) if measure not in scene.measures)
    return replace(scene, measures=scene.measures + more) if more else scene


def measures_of(result: Iterable[str]) -> list[str]:
    return [key for key in result if key not in _LABELS]


def measures_in(scene: Scene, runs: Sequence[Result]) -> list[str]:
    """Those that say something about these runs, in the order in which to show them."""
    outcomes = {run["outcome"] for run in runs}
    names = []
    if has_goal(scene) or "goal" in outcomes:
        names += ["success", "time_to_goal"]
    elif "done" in outcomes and not scene.game:
        names += ["finished", "time_to_finish"]
    if "dead" in outcomes:
        names.append("died")
    keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, runs)) for key in layout)
    own = [key for key in measures_of(keys) if not (scene.abstract and key == "ticks")]  # same as actions
    return names + [key for key in own if any(run.get(key) is not None for run in runs)]


def is_yes_or_no(measure: str, runs: Sequence[Result]) -> bool:
    known = (value for run in runs if (value := run.get(measure)) is not None)
    return measure in _SHARES or isinstance(next(known, None), bool)


def values_of(measure: str, scene: Scene, runs: Sequence[Result]) -> Floats:
    """NaN where a run has none. A run that failed counts against every share."""
    if measure in _SHARES:
        return np.array([run["outcome"] == _SHARES[measure] for run in runs], float)
    if measure in TIMES:
        ticks = [run["ticks"] if run["outcome"] == TIMES[measure] else None for run in runs]
        times: Floats = np.array(ticks, float) * time_of_a_tick(scene)
        return times
    return np.array([run.get(measure) for run in runs], float)


def time_of_a_tick(scene: Scene) -> float:
    return 1 if scene.abstract else TICK
