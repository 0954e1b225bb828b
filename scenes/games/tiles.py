"""The explorers' game of walls, items and homes."""

from pathlib import Path
from typing import Any

import numpy as np

from animats import body
from animats.executors.tiles import TileExecutor
from planners.base import Planner
from scenes.games.base import GameKind, Measured, number_of
from scenes.measures.info import HIGHER, MeasureInfo
from world.core.errors import located
from world.formats import read_map
from world.formats.map_file import MapFile, log_reading
from world.formats.options import PIXEL_PARAMETERS, PixelOptions
from world.overlays import Overlay
from world.parameters import Settings
from world.tiles import board, moves
from world.tiles.embodiment import TileEmbodiment
from world.tiles.floors import Floor, floor_of
from world.tiles.game import TileGame

_ACTIONS = tuple(moves.TileAction)
_NAMES = tuple(action.name.lower() for action in _ACTIONS)


def read_floor(path: Path, options: PixelOptions) -> Floor:
    terrain = read_map(path, options=options)
    log_reading(path, terrain, as_tiles=True)
    return floor_of(terrain)


def _start(settings: Settings, seed: int, file: MapFile | None) -> TileGame:
    if not file:
        return TileGame(board.generate_board(settings, seed), moves.Costs.of(settings))
    free, start = file.read(read_floor, PixelOptions.of(settings))
    with located(file.path):
        return TileGame(board.board_on(free, settings, seed, start), moves.Costs.of(settings))


def _embodiment(game: TileGame, settings: Settings) -> TileEmbodiment:
    return TileEmbodiment(game, settings[body.RADIUS], secret=False)


def overlay_of(planner: Planner[Any, Any], settings: Settings, x: float, y: float) -> Overlay:
    return planner.overlay().placed(x, y, moves.TILE_IN_RADII * settings[body.RADIUS])


def action_from(game: TileGame, given: object) -> moves.TileAction:
    return _ACTIONS[number_of(given, _NAMES)]


def name_of(game: TileGame, action: moves.TileAction) -> str:
    return action.name.lower()


def _measures(game: TileGame, planner: object) -> Measured:
    return {"items": game.items_grabbed}


def _lowest_score(settings: Settings, file: MapFile | None, actions: int) -> float:
    costs = moves.Costs.of(settings)
    return -costs.death - actions * max(costs.move, costs.turn, costs.grab, costs.stop, costs.shot)


def _shortfall(game: TileGame) -> str:
    """The task is to grab every item that can be walked to."""
    if not game.items.any():
        return ""
    from scipy import ndimage  # slow to import

    regions = np.zeros(game.items.shape, np.int32)
    ndimage.label(~game.board.walls, output=regions)
    left = np.count_nonzero(game.items & (regions == regions[game.board.start]))
    return f"It stopped with {left:,} of the reachable items still on the floor." if left else ""


TILES = GameKind(
    (*board.PARAMETERS, *moves.PARAMETERS, *PIXEL_PARAMETERS),
    _start,
    _embodiment,
    TileExecutor,
    overlay_of,
    action_from,
    name_of,
    _measures,
    {"items": MeasureInfo(HIGHER, "Items grabbed", 0, kind="count")},
    _lowest_score,
    shortfall=_shortfall,
)
