"""The games that scenes can play. Each is listed here and in `planners.registry`."""

from typing import Any

from scenes.games.kind import GameKind
from world.core.lazy import LazyTable

GAMES: LazyTable[GameKind[Any]] = LazyTable(
    tiles="scenes.games.tiles:TILES",
    wumpus="scenes.games.caves:WUMPUS",
    caves="scenes.games.caves:CAVES",
    board="scenes.games.caves:BOARD",
    twisty="scenes.games.twisty:TWISTY",
    hunt="scenes.games.hunt:HUNT",
)
