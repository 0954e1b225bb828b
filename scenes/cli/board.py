"""`animats board`: advice for a real robot on a wumpus board."""

from typing import Annotated

from typer import Option

from scenes.cli.options import Assignments


def board(
    brain: Annotated[
        str, Option(metavar="SPEC", help="reasoner or board-robot, then any settings: reasoner,risk.max=0")
    ] = "reasoner",
    assignments: Assignments = None,
) -> None:
    """Advise a real robot on a real wumpus board, move by move.

    The robot starts at (1,1), bottom left, facing up.
    On each new tile, type what it senses, as words or as their sum:
    nothing 0, breeze 1, stench 2, glimmer 4, got the gold 8.
    Type undo to take a signal back, and quit to end.
    Signals may also come through a pipe, one a line.
    """
    from scenes.cli.board_dialogue import adviser_for, converse

    converse(adviser_for(brain, assignments))
