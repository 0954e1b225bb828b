"""`animats board`"""

import io
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from scenes.cli.console import say
from scenes.cli.options import Assignments
from world.core.errors import UserError, located, unknown

if TYPE_CHECKING:
    from planners.wumpus.adviser import Adviser

_HOW = (
    "Type what the robot senses: nothing, breeze, stench, glimmer or gold, in any combination,\n"
    "or their sum (breeze 1, stench 2, glimmer 4, got the gold 8). Also: undo, help, quit."
)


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
    from scenes.cli.board_text import LEGEND, describe_board

    adviser = _adviser(brain, assignments or [])
    print(f"{describe_board(adviser)} The robot is at (1,1), bottom left, facing up.\n{_HOW}\n{LEGEND}")
    for number, line in _lines(adviser):
        if line.lower() in ("quit", "q", "exit"):
            return
        try:
            print(_answer(adviser, line), flush=True)
        except UserError as error:
            say(f"Not taken: {error}" if sys.stdin.isatty() else f"Line {number} not taken: {error}")
    if adviser.waiting_at is not None:
        say("The input ended before the game did.")


def _adviser(spec: str, assignments: list[str]) -> "Adviser":
    from animats.brains.spec import parse_assignments, split_spec
    from planners.wumpus import CAVE_PLANNERS
    from planners.wumpus.adviser import Adviser
    from world.parameters import Settings, check_values
    from world.tiles.cave_games import CAVE_GAMES

    with located("--brain"):
        name, own = split_spec(spec)
        if name.lower() not in CAVE_PLANNERS:
            raise unknown("brain", name, CAVE_PLANNERS)
    game, kind = CAVE_GAMES["board"], CAVE_PLANNERS[name.lower()]
    declared = (*game.parameters, *kind.parameters)
    with located("--set"):
        settings = Settings(check_values(parse_assignments(assignments), declared))
    with located("--brain"):
        settings |= check_values(own, declared)
    rules = game.start(settings, seed=0).rules  # drawing a board shows that one can exist
    if not rules.size_is_known:
        raise UserError("--set: a real board has one width and one height, not a range")
    return Adviser(lambda: kind.build(rules, settings, 0))


def _lines(adviser: "Adviser") -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers. Each is asked for by a prompt."""
    from scenes.cli.board_text import prompt

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    typed = sys.stdin.isatty()

    def ask() -> None:
        print(f"\n{prompt(adviser)}", end=" " if typed else "\n", flush=True)

    ask()
    for number, line in enumerate(sys.stdin, 1):
        if text := line.partition("#")[0].strip():
            yield number, text
        if text or typed:
            ask()


def _answer(adviser: "Adviser", line: str) -> str:
    from planners.wumpus.adviser import in_words, parse_signal
    from planners.wumpus.agent_state import tile_name
    from scenes.cli.board_text import LEGEND, describe_advice

    if line.lower() in ("help", "h", "?"):
        return f"{_HOW}\n{LEGEND}"
    if line.lower() in ("undo", "u"):
        tile, signal = adviser.undo()
        return f"Took back {in_words(signal)} at {tile_name(tile)}.\n{describe_advice(adviser)}".rstrip()
    adviser.tell(parse_signal(line))
    return describe_advice(adviser)
