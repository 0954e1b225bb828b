"""What a run comes to."""

from scenes.games.kind import Measured
from scenes.scene import Scene
from world.games import Outcome

Result = dict[str, str | int | float | None]


def result_of(scene: Scene, seed: int, outcome: Outcome, ticks: int, measured: Measured) -> Result:
    world = {"scene": scene.name, "map": str(scene.map) if scene.map else None}
    return {**world, "brain": scene.spec, "seed": seed, "outcome": outcome, "ticks": ticks, **measured}
