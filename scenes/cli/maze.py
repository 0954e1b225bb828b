"""`animats maze`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scenes.cli.console import check_output, say
from scenes.cli.options import Assignments, Force
from scenes.definition.limits import MAX_SEED
from world.core.errors import located
from world.core.files import write_whole


def write_maze(
    out: Annotated[Path, Argument(metavar="OUT", help="The .maze file to write.")],
    seed: Annotated[int, Option(min=0, max=MAX_SEED, metavar="N", help="Picks the maze.")] = 0,
    assignments: Assignments = None,
    force: Force = False,
) -> None:
    """Save the token maze that `run twisty` generates for these settings and this seed."""

    from animats.brains.spec import parse_assignments
    from world.formats.twisty import maze_text
    from world.parameters import Settings, check_values
    from world.twisty.families import PARAMETERS, generate

    check_output(out, "a token maze", [".maze"], force)
    with located("--set"):
        settings = Settings(check_values(parse_assignments(assignments or []), PARAMETERS))
    write_whole(out, maze_text(generate(settings, seed)).encode(), force)
    say(f"Wrote {out}")
