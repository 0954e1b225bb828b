"""The dialogue of `animats board`: it reads signals, and prints the known board and the next move."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator

from animats.brains.spec import split_spec
from planners.explorer.coordinates import row_and_column
from planners.wumpus import CAVE_PLANNERS
from planners.wumpus.adviser import Adviser, in_words, parse_signal
from planners.wumpus.agent_state import tile_name
from scenes.cli.console import say
from scenes.cli.options import values_of
from world.core.errors import UserError, located, unknown
from world.overlays import Mark, Thing
from world.parameters import Settings, check_values
from world.tiles.cave_games import CAVE_GAMES
from world.tiles.moves import DIRECTIONS, TileAction

_INSTRUCTIONS = (
    "Type what the robot senses: nothing, breeze, stench, glimmer or gold, in any combination,\n"
    "or their sum (breeze 1, stench 2, glimmer 4, got the gold 8). Also: undo, help, quit."
)
_LEGEND = (
    "@ robot   . visited   b s g breeze, stench, glimmer   ok proven safe   ? unknown\n"
    "P W G pit, wumpus, gold: certain, or with the chance in percent"
)

_LETTERS = {
    **{Thing.PIT: "P", Thing.ENEMY: "W", Thing.ITEM: "G"},
    **{Thing.BREEZE: "b", Thing.STENCH: "s", Thing.GLIMMER: "g"},
}
_WORDS = {
    TileAction.MOVE: "forward",
    TileAction.LEFT: "turn left",
    TileAction.RIGHT: "turn right",
    TileAction.STOP: "stop",
}


def adviser_for(spec: str, assignments: list[str] | None) -> Adviser:
    """The adviser that `--brain` and `--set` ask for."""

    with located("--brain"):
        name, own = split_spec(spec)
        if name.lower() not in CAVE_PLANNERS:
            raise unknown("brain", name, CAVE_PLANNERS)
    game, factory = CAVE_GAMES["board"], CAVE_PLANNERS[name.lower()]
    declared = (*game.parameters, *factory.parameters)
    values = values_of(assignments)
    with located("--set"):
        settings = Settings(check_values(values, declared))
    with located("--brain"):
        settings |= check_values(own, declared)
    rules = game.start(settings, seed=0).rules  # drawing a board shows that one can exist
    if not rules.size_is_known:
        raise UserError("--set: a real board has one width and one height, not a range")
    return Adviser(lambda: factory.build(rules, settings, 0))


def converse(adviser: Adviser) -> None:
    """Read signals from stdin and print advice, until the user quits or the input ends."""
    print(f"{_describe_board(adviser)} The robot is at (1,1), bottom left, facing up.")
    print(f"{_INSTRUCTIONS}\n{_LEGEND}")
    for number, line in _lines(adviser):
        if line.lower() in ("quit", "q", "exit"):
            return
        try:
            print(_answer(adviser, line), flush=True)
        except UserError as error:
            say(f"Not taken: {error}" if sys.stdin.isatty() else f"Line {number} not taken: {error}")
    if adviser.waiting_at is not None:
        say("The input ended before the game did.")


def _lines(adviser: Adviser) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers. Each is asked for by a prompt."""

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    interactive = sys.stdin.isatty()

    def ask() -> None:
        print(f"\n{_prompt(adviser)}", end=" " if interactive else "\n", flush=True)

    ask()
    for number, line in enumerate(sys.stdin, 1):
        if text := line.partition("#")[0].strip():
            yield number, text
        if text or interactive:
            ask()


def _answer(adviser: Adviser, line: str) -> str:

    if line.lower() in ("help", "h", "?"):
        return f"{_INSTRUCTIONS}\n{_LEGEND}"
    if line.lower() in ("undo", "u"):
        tile, signal = adviser.undo()
        return f"Took back {in_words(signal)} at {tile_name(tile)}.\n{_describe_advice(adviser)}".rstrip()
    adviser.tell(parse_signal(line))
    return _describe_advice(adviser)


def _describe_board(adviser: Adviser) -> str:
    height, width = adviser.player.overlay().marks.shape
    return f"The board is {width} wide and {height} high."


def _prompt(adviser: Adviser) -> str:
    if adviser.waiting_at is None:
        return "The game is over. Undo or quit?"
    return f"Signal at {tile_name(adviser.waiting_at)}?"


def _describe_advice(adviser: Adviser) -> str:
    """The last signal, the board as it is known, and the next move. Empty before the first signal."""
    if adviser.advice is None:
        return ""
    tile, signal = list(adviser.signals.items())[-1]
    steps = adviser.advice.steps
    moves = [
        f"{DIRECTIONS[pose.heading]} to {tile_name(pose.tile)}"
        for action, pose in steps
        if action is TileAction.MOVE
    ]
    return "\n".join(
        [
            f"Sensed {in_words(signal)} at {tile_name(tile)}.",
            *_grid(adviser, row_and_column(tile)),
            f"Move: {', '.join(moves) or 'stay at (1,1)'}",
            f"Do:   {', '.join(_WORDS[action] for action, _ in steps)}",
            f"Why:  {adviser.advice.reason}",
        ]
    )


def _grid(adviser: Adviser, robot: tuple[int, int]) -> list[str]:
    """The board as lines of text, top row first. `robot` is a row and a column."""
    overlay = adviser.player.overlay()
    notes = defaultdict(list)
    for prop in overlay.props:
        percent = "" if prop.chance > 1 - 1e-9 else str(min(99, max(1, round(100 * prop.chance))))
        notes[round(prop.y), round(prop.x)].append(_LETTERS[prop.thing] + percent)

    def cell(place: tuple[int, int]) -> str:
        mark = "@" if place == robot else {Mark.FREE: ".", Mark.SAFE: "ok"}.get(overlay.marks[place], "")
        return " ".join([mark, *notes[place]]).strip() or "?"

    height, width = overlay.marks.shape
    rows = [[cell((row, column)) for column in range(width)] for row in range(height)]
    cell_width = max(len(text) for row in rows for text in row)
    lines = [
        f"{number:>3} | {' | '.join(text.ljust(cell_width) for text in row)} |"
        for number, row in enumerate(rows, 1)
    ]
    return [*reversed(lines), f"      {'   '.join(f'{n + 1:<{cell_width}}' for n in range(width))}".rstrip()]
