"""The `.maze` files of Columbia's twisty passages contest, and Graphviz drawings of believed maps."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from world.core.errors import UserError, located
from world.core.files import read_text
from world.formats.text import fields_of, whole_number
from world.twisty.families import TURNS_PER_ROOM
from world.twisty.maze import MAX_ROOMS, MAX_TURNS, Maze
from world.twisty.moves import EXITS, BelievedMap, RoomKind

MAX_BYTES = 20_000_000


class _MazeRow(NamedTuple):
    """A line of a `.maze` file: the header, or a room's number and the rooms that its exits lead to."""

    line: int
    numbers: list[int]


def read_maze(path: Path) -> Maze:
    """Read a `.maze` file, whose first room is the start and whose last is the treasure room."""
    with located(path):
        header, *rows = _rows(read_text(path, MAX_BYTES))
        with located(f"line {header.line}"):
            turns = _turn_limit(header.numbers, len(rows))
        _check_rooms(rows)
        _check_passages(rows)
    position = {row.numbers[0]: at for at, row in enumerate(rows)}
    return Maze(tuple(tuple(position[to] for to in row.numbers[1:]) for row in rows), turns)


def _rows(text: str) -> list[_MazeRow]:
    rows = []
    for line, words in enumerate(text.split("\n"), 1):
        if fields := fields_of(words):
            rows.append(_MazeRow(line, [_number(line, field) for field in fields]))
        if len(rows) > MAX_ROOMS + 1:
            raise UserError(f"the maze has more rooms than the limit of {MAX_ROOMS:,}")
    if not rows:
        raise UserError("the file is empty")
    return rows


def _number(line: int, field: str) -> int:
    if (number := whole_number(field)) is None:
        raise UserError(f"line {line}: {field!r:.40} is not a whole number")
    return number


def _turn_limit(header: list[int], listed: int) -> int:
    if len(header) != 2:
        raise UserError("should hold two numbers, the rooms and the turns")
    rooms, turns = header
    if rooms != listed:
        raise UserError(f"promises {rooms} rooms, but the file lists {listed}")
    if rooms < 2:
        raise UserError("a maze needs at least a start and a treasure room")
    if not 1 <= turns <= MAX_TURNS:
        raise UserError(f"the turn limit should be from 1 to {MAX_TURNS:,}, not {turns}")
    return turns


def _check_rooms(rows: list[_MazeRow]) -> None:
    lines: dict[int, int] = {}
    special = {rows[0].line: "the start room", rows[-1].line: "the treasure room"}
    for line, (room, *exits) in rows:
        if lines.setdefault(room, line) != line:
            raise UserError(f"line {line}: room {room} is already listed on line {lines[room]}")
        kind, wanted = (special[line], 1) if line in special else ("an ordinary room", EXITS)
        if len(exits) != wanted:
            raise UserError(f"line {line}: room {room} has {len(exits)} exits, but {kind} has {wanted}")


def _check_passages(rows: list[_MazeRow]) -> None:
    """Raise a UserError unless every exit leads to a listed room that has a matching exit back."""
    exits_of = {room: exits for _, (room, *exits) in rows}
    for line, (room, *exits) in rows:
        for to, count in Counter(exits).items():
            if to not in exits_of:
                raise UserError(f"line {line}: room {room} leads to room {to}, which is not in the file")
            if (back := exits_of[to].count(room)) != count:
                raise UserError(
                    f"line {line}: passages are two-way, but room {room} has {count} to room {to}, "
                    f"which has {back} back"
                )


def maze_text(maze: Maze) -> str:
    """The maze as a `.maze` file, with rooms numbered from 1."""
    rows = [[room + 1, *(to + 1 for to in exits)] for room, exits in enumerate(maze.exits)]
    return "".join(",".join(map(str, row)) + "\n" for row in [[len(rows), maze.turns], *rows])


def believed_text(believed: BelievedMap, suffix: str) -> str:
    """A believed map as the text of a file: `.dot` for any map, or `.maze` for a complete one."""
    match suffix.lower():
        case ".dot":
            return _dot_text(believed)
        case ".maze":
            return maze_text(_as_maze(believed))
    raise UserError("a believed map's name should end in .dot or .maze")


def _as_maze(believed: BelievedMap) -> Maze:
    """The believed map as a maze. If it is not complete, a UserError says what it lacks."""
    listed = Counter((room, to) for room, exits in enumerate(believed.exits) for to in exits)
    if unknown := sum(count for (_, to), count in listed.items() if to is None):
        gap = f"{unknown} of its exits are unexplored"
    elif RoomKind.TREASURE not in believed.kinds:
        gap = "it has no treasure room"
    elif any(to is not None and listed[to, room] != count for (room, to), count in listed.items()):
        gap = "some of its passages are one-way"
    else:
        order = sorted(range(len(believed.kinds)), key=lambda room: believed.kinds[room] is RoomKind.TREASURE)
        position: dict[int | None, int] = {room: at for at, room in enumerate(order)}
        exits = tuple(tuple(position[to] for to in believed.exits[room]) for room in order)
        return Maze(exits, TURNS_PER_ROOM * len(exits))
    raise UserError(f"the believed map is not a whole maze, since {gap}; save it as .dot instead")


def _dot_text(believed: BelievedMap) -> str:
    """The map in Graphviz's language. One arrow stands for all known exits from one room to another."""
    lines = []
    for room, (label, exits) in enumerate(zip(believed.graph().labels, believed.exits, strict=True)):
        style = "dashed" if room in believed.doubted else "solid"
        lines.append(f'{room} [label="{label}", style={style}];')
        for to in sorted({to for to in exits if to is not None}):
            numbers = " ".join(str(number) for number, end in enumerate(exits) if end == to)
            lines.append(f'{room} -> {to} [label="{numbers}"];')
    return "digraph maze {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
