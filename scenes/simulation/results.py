"""What a run comes to."""

from scenes.definition.scene import Scene
from scenes.games.base import Measured
from world.game import Outcome

Result = dict[str, str | int | float | None]


def names_of(scene: Scene) -> Result:
    """As the user typed them."""
    return {"scene": scene.name, "map": scene.map_name, "brain": scene.spec}


def result_of(
    scene: Scene, seed: int, outcome: Outcome, ticks: int, measured: Measured, shortfall: str = ""
) -> Result:
    """A run with a `shortfall`, which says what it left undone, ends as blocked for that reason."""
    ending = {"outcome": "blocked", "reason": shortfall} if shortfall else {"outcome": outcome}
    return {**names_of(scene), "seed": seed, **ending, "ticks": ticks, **measured}


def shortfall_of(result: Result | None) -> str:
    """Why a run ended as blocked, or "" for any other."""
    return str((result or {}).get("reason", ""))
