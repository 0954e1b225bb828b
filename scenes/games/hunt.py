"""The hunt, or any other model of a partly hidden world."""

from animats import body
from animats.brains.external import ExternalPlanner
from animats.executors.hunt import HuntExecutor, as_believer, prey_chances
from scenes.games.base import GameKind, Measured, number_of
from scenes.measures.info import NEITHER, MeasureInfo
from world.beliefs.embodiment import House
from world.beliefs.game import BeliefGame
from world.beliefs.hunt import PARAMETERS, hunt_of
from world.core.errors import UserError
from world.formats.map_file import MapFile
from world.overlays import Overlay
from world.parameters import Settings


def _start(settings: Settings, seed: int, file: MapFile | None) -> BeliefGame:
    from world.formats.models import read_model  # slow to import, and other games do not need it

    return BeliefGame(file.read(read_model) if file else hunt_of(settings).model, seed)


def _embodiment(game: BeliefGame, settings: Settings) -> House:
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


def decision_counts(planner: object) -> Measured:
    """A user's player has neither a table nor a search of ours."""
    if counter := (planner if isinstance(planner, ExternalPlanner) else as_believer(planner)):
        return {"from_table": counter.from_table, "from_search": counter.from_search}
    return {"from_table": None, "from_search": None}


def _measures(game: BeliefGame, planner: object) -> Measured:
    return decision_counts(planner)


def _action_values(planner: object) -> dict[str, float]:
    return believer.values if (believer := as_believer(planner)) else {}


def _lowest_score(settings: Settings, file: MapFile | None, actions: int) -> float:
    model = _start(settings, 0, file).rules
    steps = actions if model.discount == 1 else (1 - model.discount**actions) / (1 - model.discount)
    return float(model.payoffs.min(initial=0)) * steps


_MEASURE_INFO = {
    "from_table": MeasureInfo(NEITHER, "Decisions taken from the table", 0, kind="count"),
    "from_search": MeasureInfo(NEITHER, "Decisions made by search", 0, kind="count"),
}

HUNT = GameKind(
    PARAMETERS,
    _start,
    _embodiment,
    HuntExecutor,
    _overlay_of,
    _action_from,
    _name_of,
    _measures,
    _MEASURE_INFO,
    _lowest_score,
    action_values=_action_values,
    maps_have_floors=False,
)
