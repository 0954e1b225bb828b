"""The tile games with dangers."""

from functools import partial
from pathlib import Path

from animats import body
from animats.executors.tiles import TileExecutor
from scenes.games.base import GameKind, Measured
from scenes.games.tiles import TILES, action_from, name_of, overlay_of, read_floor
from scenes.measures.info import NEITHER, MeasureInfo
from world.core.errors import UserError, located
from world.formats import is_wumpus_world
from world.formats.map_file import MapFile
from world.formats.options import PIXEL_PARAMETERS, PixelOptions
from world.formats.wumpus import FORMATS, read_wumpus
from world.parameters import Settings
from world.tiles.board import WumpusWorld
from world.tiles.cave_games import CAVE_GAMES, CaveGame
from world.tiles.embodiment import TileEmbodiment
from world.tiles.floors import Floor
from world.tiles.game import TileGame


def _takes_any_map(cave: CaveGame) -> bool:
    return cave.rules(Settings()).room is None


def _read_layout(path: Path, any_map: bool, options: PixelOptions) -> WumpusWorld | Floor:
    if is_wumpus_world(path):
        return read_wumpus(path)
    if any_map:
        return read_floor(path, options)
    with located(path):
        raise UserError(f"this game takes only wumpus worlds as maps; `caves` takes any map; {FORMATS}")


def _start(cave: CaveGame, settings: Settings, seed: int, file: MapFile | None) -> TileGame:
    if not file:
        return cave.start(settings, seed)
    layout = file.read(_read_layout, _takes_any_map(cave), PixelOptions.of(settings))
    with located(file.path):
        return cave.start(settings, seed, layout)


def _embodiment(game: TileGame, settings: Settings) -> TileEmbodiment:
    return TileEmbodiment(game, settings[body.RADIUS], secret=True)


def _measures(game: TileGame, planner: object) -> Measured:
    return {"items": game.items_grabbed, "kills": game.kills}


def _kind(cave: CaveGame) -> GameKind[TileGame]:
    return GameKind(
        (*cave.parameters, *(PIXEL_PARAMETERS if _takes_any_map(cave) else ())),
        partial(_start, cave),
        _embodiment,
        TileExecutor,
        overlay_of,
        action_from,
        name_of,
        _measures,
        {**TILES.measure_info, "kills": MeasureInfo(NEITHER, "Enemies shot", 0, kind="count")},
        TILES.lowest_score,
    )


WUMPUS, CAVES, BOARD = (_kind(CAVE_GAMES[name]) for name in ("wumpus", "caves", "board"))
