"""The planners of partly hidden worlds by name, with their parameters."""

from pathlib import Path
from typing import TYPE_CHECKING

from planners.base import PlannerFactory
from world.beliefs.model import Model
from world.parameters import Parameter, Settings

if TYPE_CHECKING:
    from planners.lookahead.planner import BeliefPlanner

MAX_DEPTH = 10_000
MAX_NODES = 1024
"""By default, a visible state whose hypercube has more nodes is too complex."""
RADIUS = 0.05
"""By default, how near a belief must be to a rule of a too complex state."""

DEPTH = Parameter("lookahead.depth", 3, "How far a search looks ahead", "actions", 1, MAX_DEPTH, live=False)
TABLE = Parameter("lookahead.table", "", "A file from `animats precalculate`, or nothing", live=False)


def _lookahead(model: Model, settings: Settings, _: int) -> "BeliefPlanner":
    from planners.lookahead.planner import LookaheadPlanner
    from planners.lookahead.table_file import read_table

    table = read_table(Path(settings[TABLE]), model) if settings[TABLE] else None
    return LookaheadPlanner(model, settings[DEPTH], table)


def _random(model: Model, _: Settings, seed: int) -> "BeliefPlanner":
    from planners.lookahead.planner import RandomPlanner

    return RandomPlanner(model, seed)


BELIEF_PLANNERS: "dict[str, PlannerFactory[Model, BeliefPlanner]]" = {
    "lookahead": PlannerFactory(
        "Searches ahead over its beliefs, or takes a precalculated decision", (DEPTH, TABLE), _lookahead
    ),
    "random": PlannerFactory("Takes any legal action", (), _random),
}
