"""The registry of games. A new game is its own files and one entry here.

An entry holds only what `animats list` and `import scenes.gym` must know without loading the game, which
would load numba. All the rest is in the game's `GamePlugin`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from world.core.lazy import LazyTable

if TYPE_CHECKING:
    from planners.base import PlannerFactory
    from scenes.games.base import GamePlugin


class GameEntry(NamedTuple):
    """Where a game's parts are, each as `module:name`, and its Gymnasium environment."""

    plugin: str
    """Its `GamePlugin`."""
    planners: str
    """A table of its `PlannerFactory`s by name. The first is the default."""
    scene: str
    """Its scene in the catalog. The scene `hunt` gives the environment `animats/Hunt-v0`."""
    steps: int | None = None
    """The longest episode of that environment, for a game that a learner may never end."""


REGISTRY = {
    "tiles": GameEntry("scenes.games.tiles:TILES", "planners.explorer:TILE_PLANNERS", "gunnar", 20_000),
    "wumpus": GameEntry("scenes.games.caves:WUMPUS", "planners.wumpus:CAVE_PLANNERS", "wumpus", 200),
    "caves": GameEntry("scenes.games.caves:CAVES", "planners.wumpus.registry:FOR_ANY_SIZE", "caves", 5000),
    "board": GameEntry("scenes.games.caves:BOARD", "planners.wumpus:CAVE_PLANNERS", "board", 200),
    "twisty": GameEntry("scenes.games.twisty:TWISTY", "planners.twisty:TWISTY_PLANNERS", "twisty"),
    "hunt": GameEntry("scenes.games.hunt:HUNT", "planners.lookahead:BELIEF_PLANNERS", "hunt", 300),
}

GAMES: "LazyTable[GamePlugin[Any]]" = LazyTable(**{name: entry.plugin for name, entry in REGISTRY.items()})
GAME_PLANNERS: "LazyTable[Mapping[str, PlannerFactory[Any, Any]]]" = LazyTable(
    **{name: entry.planners for name, entry in REGISTRY.items()}
)
