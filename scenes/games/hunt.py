"""The hunt, or any other model of a partly hidden world."""

from animats import body
from animats.planned.hunter import Hunter, prey_chances
from scenes.games.kind import GameKind, Measured, number_of
from scenes.map_file import MapFile
from world.beliefs.game import BeliefGame
from world.beliefs.house import House
from world.beliefs.hunt import PARAMETERS, hunt_of
from world.errors import UserError
from world.overlays import Overlay
from world.parameters import Settings


def _start(settings: Settings, seed: int, file: MapFile | None) -> BeliefGame:
    from world.formats.models import read_model  # slow to import, and other games do not need it

    return BeliefGame(file.read(read_model) if file else hunt_of(settings).model, seed)


def _venue(game: BeliefGame, settings: Settings) -> House:
    return House(game, hunt_of(settings), settings[body.RADIUS])


def _overlay_of(planner: object, settings: Settings, x: float, y: float) -> Overlay:
    return Overlay(props=prey_chances(planner, hunt_of(settings), settings[body.RADIUS]))


def _action_from(game: BeliefGame, given: object) -> int:
    model = game.rules
    if (action := number_of(given, model.actions)) not in model.legal[game.percept]:
        legal = ", ".join(model.actions[each] for each in model.legal[game.percept])
        raise UserError(f"at '{model.visible[game.percept]}' the legal actions are {legal}")
    return action


def _name_of(game: BeliefGame, action: int) -> str:
    return game.rules.actions[action]


def _measures(game: BeliefGame, planner: object) -> Measured:
    """A user's player has neither a table nor a search of ours."""
    return {source: getattr(planner, source, None) for source in ("from_table", "from_search")}


HUNT = GameKind(
    PARAMETERS, _start, _venue, Hunter, _overlay_of, _action_from, _name_of, _measures, maps_have_floors=False
)
