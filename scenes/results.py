"""What a run comes to."""

from collections.abc import Mapping
from typing import Literal

from scenes.scene import Scene
from world.tiles.game import TileGame

Outcome = Literal["goal", "done", "dead", "timeout"]
Result = dict[str, str | int | float | None]
Measured = Mapping[str, float | None]


def result_of(scene: Scene, seed: int, outcome: Outcome, ticks: int, measured: Measured) -> Result:
    world = {"scene": scene.name, "map": str(scene.map) if scene.map else None}
    return {**world, "brain": scene.spec, "seed": seed, "outcome": outcome, "ticks": ticks, **measured}


def standing_in(game: TileGame) -> Measured:
    return {"actions": game.actions, "score": game.score, "items": game.items_grabbed}
