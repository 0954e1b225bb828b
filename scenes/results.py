"""What a run comes to."""

from scenes.games.kind import Measured
from scenes.scene import Scene
from world.games import Outcome

Result = dict[str, str | int | float | None]


def names_of(scene: Scene) -> Result:
    """As the user typed them."""
    return {"scene": scene.name, "map": scene.map_name, "brain": scene.spec}


def result_of(scene: Scene, seed: int, outcome: Outcome, ticks: int, measured: Measured) -> Result:
    return {**names_of(scene), "seed": seed, "outcome": outcome, "ticks": ticks, **measured}
