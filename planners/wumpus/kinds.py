"""The players of the games with dangers by name, with their parameters."""

from planners.planner import Planner, PlannerKind
from planners.wumpus.reasoner import Reasoner
from world.parameters import Parameter, Settings
from world.tiles.moves import Action, TilePercept
from world.tiles.rules import TileRules

CavePlanner = Planner[TilePercept, Action]

MAX_RISK = Parameter(
    "risk.max",
    1.0,
    "The greatest chance of death that a step may have, if it pays; 0 enters only proven-safe tiles",
    low=0,
    high=1,
    live=False,
)


def _reasoner(rules: TileRules, settings: Settings, _seed: int) -> CavePlanner:
    return Reasoner(rules, settings[MAX_RISK])


CAVE_PLANNERS: dict[str, PlannerKind[TileRules, CavePlanner]] = {
    "reasoner": PlannerKind(
        "Infers where pits and enemies are, and shoots or takes a risk when it pays", (MAX_RISK,), _reasoner
    ),
}
