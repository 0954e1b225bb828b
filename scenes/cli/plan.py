"""`animats plan`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from planners.lookahead.parameters import MAX_DEPTH
from scenes.cli.console import announce_compilation, print_record, print_table, say
from scenes.cli.options import AsJson, Assignments, values_of
from world.core.errors import UserError, located

ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A .toml or .POMDP model, a table file, or a scene such as hunt.")
]


def plan(
    name: ModelName,
    depth: Annotated[
        int | None,
        Option(min=0, max=MAX_DEPTH, metavar="N", help="Actions to look ahead. By default, a table's depth."),
    ] = None,
    table_file: Annotated[
        Path | None, Option("--table", metavar="FILE", help="Use this file from `animats precalculate`.")
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Give the best action and its value at the start of a partly hidden world."""
    from planners.lookahead.search import Lookahead
    from planners.lookahead.table_file import read_table
    from scenes.precalculation.models import find_model

    model, table = find_model(name, values_of(assignments))
    if table_file:
        table = read_table(table_file, model)
    if depth is None:
        if not table:
            raise UserError("say how many actions to look ahead, as in --depth 4")
        depth = table.depth
    announce_compilation()
    with located(name):
        decision = Lookahead(model, table).decide(model.start, model.start_belief, depth)
    if decision.depth != depth:
        say(f"The table has a rule for the start, so the answer is for its depth of {decision.depth}.")
    record = {
        "action": model.actions[decision.action],
        "value": decision.value,
        "depth": decision.depth,
        "source": decision.source,
    }
    if as_json:
        print_record(record | {"values": decision.values}, as_json)
    else:
        print_record(record | {"value": f"{decision.value:.6g}"}, as_json)
        print()
        print_table((action, f"{value:.6g}") for action, value in decision.values.items())
