"""The games that scenes can play. Each is one module, listed here and in `planners.players`."""

from typing import Any

from scenes.games.caves import CAVES
from scenes.games.hunt import HUNT
from scenes.games.kind import GameKind
from scenes.games.tiles import TILES
from scenes.games.twisty import TWISTY

GAMES: dict[str, GameKind[Any]] = {"tiles": TILES, **CAVES, "twisty": TWISTY, "hunt": HUNT}
