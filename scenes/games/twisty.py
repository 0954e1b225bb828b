"""The token maze."""

from numbers import Integral
from operator import index
from typing import Any

from animats import body
from animats.brains.external import ExternalPlanner
from animats.executors.twisty import TwistyExecutor
from planners.twisty import TwistyPlanner
from scenes.games.base import GameKind, Measured
from scenes.measures.info import HIGHER, MeasureInfo
from world.core.errors import UserError
from world.formats.map_file import MapFile
from world.formats.twisty import read_maze
from world.overlays import Overlay
from world.parameters import Settings
from world.twisty.embodiment import Chamber
from world.twisty.families import PARAMETERS
from world.twisty.game import TwistyGame, start_twisty
from world.twisty.maze import map_exact
from world.twisty.moves import BelievedMap, TwistyMove, letter


def _start(settings: Settings, seed: int, file: MapFile | None) -> TwistyGame:
    return start_twisty(settings, seed, file.read(read_maze) if file else None)


def _embodiment(game: TwistyGame, settings: Settings) -> Chamber:
    return Chamber(game, settings[body.RADIUS])


def _overlay_of(planner: TwistyPlanner, settings: Settings, x: float, y: float) -> Overlay:
    return planner.overlay()


def _action_from(game: TwistyGame, given: Any) -> TwistyMove:
    try:
        parts = [given] if isinstance(given, Integral) else given
        exit, drop, take = TwistyMove(**parts) if isinstance(parts, dict) else TwistyMove(*parts)
        move = TwistyMove(
            index(exit), None if drop is None else index(drop), {False: False, True: True}[take]
        )
    except (TypeError, KeyError):
        raise UserError("a move is an exit's number, or has the parts exit, drop and take") from None
    if fault := game.fault_in(move):
        raise UserError(fault)
    return move


def _name_of(game: TwistyGame, move: TwistyMove) -> str:
    errand = "take, " if move.take else "" if move.drop is None else f"drop {letter(move.drop)}, "
    return f"{errand}exit {move.exit}"


def believed_by(planner: object) -> BelievedMap | None:
    """A user's player keeps none that we can read."""
    return planner.believed_map() if isinstance(planner, TwistyPlanner | ExternalPlanner) else None


def _measures(game: TwistyGame, planner: object) -> Measured:
    believed = believed_by(planner)
    return {
        "rooms": len(game.visited),
        "passages": len(game.crossed),
        "treasure": game.treasure_found,
        "map_exact": believed is not None and map_exact(game.maze, believed),
    }


_MEASURE_INFO = {
    "rooms": MeasureInfo(HIGHER, "Rooms visited", 0, kind="count"),
    "passages": MeasureInfo(HIGHER, "Passages crossed", 0, kind="count"),
    "treasure": MeasureInfo(HIGHER, "Share of runs that found the treasure", 0, 1, "yes_or_no"),
    "map_exact": MeasureInfo(
        HIGHER, "Share of runs that ended with exactly the right map", 0, 1, "yes_or_no"
    ),
}

TWISTY = GameKind(
    PARAMETERS,
    _start,
    _embodiment,
    TwistyExecutor,
    _overlay_of,
    _action_from,
    _name_of,
    _measures,
    _MEASURE_INFO,
    lambda settings, file, actions: 0,
)
