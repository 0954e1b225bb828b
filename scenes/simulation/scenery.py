"""What stays the same throughout a run, for everything that shows it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from animats.brains.spec import brain_name
from scenes.definition.scene import Scene
from world.core.arrays import Floats
from world.core.percepts import TICK
from world.geometry.placement import Placement
from world.geometry.terrain import Terrain

_ENDINGS = {
    "goal": "Reached the goal",
    "done": "Done",
    "blocked": "Blocked",
    "dead": "Fell over a ledge",
    "timeout": "Time is up",
    "interrupted": "Interrupted",
    "forfeit": "Forfeited",
}
_GAME_ENDINGS = _ENDINGS | {"goal": "Won", "dead": "Dead"}


class Scenery(NamedTuple):
    """The fixed world of a run: its terrain, its goal and where the animats started."""

    terrain: Terrain
    goal: BaseGeometry
    starts: Floats
    """A row of x, y, heading for each animat."""

    @classmethod
    def of(cls, placement: Placement) -> "Scenery":
        terrain = placement.variants[0] if placement.variants else placement.terrain
        return cls(terrain, placement.goal, placement.poses)


@dataclass(frozen=True)
class RunInfo:
    """A run's metadata, with names as the user typed them. Recordings store its fields as `billing`."""

    scene: str
    about: str
    brain: str
    map: str | None
    seed: int
    game: str
    abstract: bool
    tick_limit: int

    @classmethod
    def of(cls, scene: Scene, seed: int) -> "RunInfo":
        return cls(
            scene.name, scene.about, scene.spec, scene.map_name, seed, scene.game, scene.abstract, scene.ticks
        )

    @property
    def short_brain(self) -> str:
        """The brain's spec without the folder of its file."""
        name = brain_name(self.brain)
        return Path(name).name + self.brain.strip().removeprefix(name)

    @property
    def caption(self) -> str:
        world = Path(self.map).name if self.map else Path(self.scene).stem
        return f"{self.short_brain} in {world}, seed {self.seed}"

    @property
    def gives_reasons(self) -> bool:
        """Whether even its built-in brains explain each decision in a sentence, as a game's planners do."""
        return bool(self.game)

    @property
    def expected_ticks(self) -> int | None:
        """How long it is likely to last. None in a game, whose tick limit is only a safeguard."""
        return None if self.game else self.tick_limit

    @property
    def draggable(self) -> bool:
        """Whether its animats may be moved by hand. A game's player moves only by its actions."""
        return not self.game

    def clock(self, tick: int) -> str:
        """The time of a tick in words."""
        return f"action {tick}" if self.abstract else f"{tick * TICK:.1f} s"

    def ending(self, outcome: str) -> str:
        """An outcome in words."""
        return (_GAME_ENDINGS if self.game else _ENDINGS).get(outcome, outcome)
