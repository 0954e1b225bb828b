"""The token maze."""

from animats import body
from animats.planned.chamber_walker import ChamberWalker
from planners.twisty import TwistyPlanner
from scenes.games.kind import GameKind, Measured
from scenes.map_file import MapFile
from world.formats.twisty import read_maze
from world.overlays import Overlay
from world.parameters import Settings
from world.twisty.chamber import Chamber
from world.twisty.game import PARAMETERS, TwistyGame, start_twisty
from world.twisty.maze import map_exact
from world.twisty.moves import TwistyMove, letter


def _start(settings: Settings, seed: int, file: MapFile | None) -> TwistyGame:
    return start_twisty(settings, seed, file.read(read_maze) if file else None)


def _venue(game: TwistyGame, settings: Settings) -> Chamber:
    return Chamber(game, settings[body.RADIUS])


def _overlay_of(planner: TwistyPlanner, settings: Settings, x: float, y: float) -> Overlay:
    return planner.overlay()


def _name_of(game: TwistyGame, move: TwistyMove) -> str:
    errand = "take, " if move.take else "" if move.drop is None else f"drop {letter(move.drop)}, "
    return f"{errand}exit {move.exit}"


def _measures(game: TwistyGame, planner: TwistyPlanner) -> Measured:
    believed = planner.believed_map()
    return {
        "rooms": len(game.visited),
        "passages": len(game.crossed),
        "treasure": game.treasure_found,
        "map_exact": believed is not None and map_exact(game.maze, believed),
    }


TWISTY = GameKind(PARAMETERS, _start, _venue, ChamberWalker, _overlay_of, _name_of, _measures)
