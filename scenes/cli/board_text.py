"""What `animats board` prints: the board as it is known, and the next move."""

from collections import defaultdict

from planners.explorer.coordinates import row_and_column
from planners.wumpus.adviser import Adviser, in_words
from planners.wumpus.agent_state import tile_name
from world.overlays import Mark, Thing
from world.tiles.moves import DIRECTIONS, TileAction

LEGEND = (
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


def describe_board(adviser: Adviser) -> str:
    height, width = adviser.player.overlay().marks.shape
    return f"The board is {width} wide and {height} high."


def prompt(adviser: Adviser) -> str:
    if adviser.waiting_at is None:
        return "The game is over. Undo or quit?"
    return f"Signal at {tile_name(adviser.waiting_at)}?"


def describe_advice(adviser: Adviser) -> str:
    """Empty before the first signal."""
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
    room = max(len(text) for row in rows for text in row)
    lines = [
        f"{number:>3} | {' | '.join(text.ljust(room) for text in row)} |"
        for number, row in enumerate(rows, 1)
    ]
    return [*reversed(lines), f"      {'   '.join(f'{n + 1:<{room}}' for n in range(width))}".rstrip()]
