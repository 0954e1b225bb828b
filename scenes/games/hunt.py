"""The hunt, or any other model of a partly hidden world."""

from typing import TYPE_CHECKING

from animats import body
from animats.planned.hunter import Hunter, prey_chances
from scenes.games.kind import GameKind, Measured
from scenes.map_file import MapFile
from world.beliefs.game import BeliefGame
from world.beliefs.house import House
from world.beliefs.hunt import PARAMETERS, hunt_of
from world.overlays import Overlay
from world.parameters import Settings

if TYPE_CHECKING:
    from planners.lookahead.planner import BeliefPlanner


def _start(settings: Settings, seed: int, file: MapFile | None) -> BeliefGame:
    from world.formats.models import read_model  # slow to import, and other games do not need it

    return BeliefGame(file.read(read_model) if file else hunt_of(settings).model, seed)


def _venue(game: BeliefGame, settings: Settings) -> House:
    return House(game, hunt_of(settings), settings[body.RADIUS])


def _overlay_of(planner: "BeliefPlanner", settings: Settings, x: float, y: float) -> Overlay:
    return Overlay(props=prey_chances(planner, hunt_of(settings), settings[body.RADIUS]))


def _name_of(game: BeliefGame, action: int) -> str:
    return game.rules.actions[action]


def _measures(game: BeliefGame, planner: "BeliefPlanner") -> Measured:
    return {"from_table": planner.from_table, "from_search": planner.from_search}


HUNT = GameKind(PARAMETERS, _start, _venue, Hunter, _overlay_of, _name_of, _measures, maps_have_floors=False)
