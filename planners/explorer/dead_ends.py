"""Proofs that clear tiles will never be needed.

A dead end is joined to the other clear tiles by one tile, its mouth, and borders on nothing unknown. A route
that goes in must come out through the mouth, and turning there is cheaper. So it is needed only while the
explorer is inside, or for a home; and not for that if the mouth is a home too, since the mouth is nearer.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from planners.explorer.chart import Chart
from planners.explorer.lattice import STEPS, Tile


def mouth_of_tip(chart: Chart, tile: Tile) -> Tile | None:
    """The mouth, if this passable tile is a dead end by itself and no home makes it needed."""
    exits = [tile + step for step in STEPS if chart.is_open(tile + step)]
    if (
        len(exits) == 1
        and exits[0] in chart.passable
        and not _keeps_home(chart, tile in chart.homes, exits[0])
    ):
        return exits[0]
    return None


def _keeps_home(chart: Chart, holds_home: bool, mouth: Tile) -> bool:
    return holds_home and mouth not in chart.homes


@dataclass(slots=True)
class _Branch:
    """A tile on the depth-first path, and what is known so far of the tiles below it."""

    tile: Tile
    steps: Iterator[int]
    first: int
    """Its place in the list of tiles that have been met and not handed out."""
    earliest: int
    """The lowest number, in order of meeting, of a tile that the branch touches."""
    holds_home: bool
    borders_unknown: bool = False


def hunt(chart: Chart, root: Tile) -> Iterator[list[Tile]]:
    """Yield each dead end as seen from `root`, loops and all, and an empty list after every other step.

    This is the depth-first search for cut vertices. The chart may change between steps: tiles learnt since
    the start count as unknown, so what is yielded is still a dead end, though the explorer may be inside it.
    """
    tiles = chart.passable.copy()
    numbers, met = {root: 0}, [root]
    path = [_Branch(root, iter(STEPS), 0, 0, root in chart.homes)]
    while True:
        branch, dead_end = path[-1], []
        for step in branch.steps:
            neighbour = branch.tile + step
            if neighbour in numbers:
                branch.earliest = min(branch.earliest, numbers[neighbour])
            elif neighbour in tiles:
                numbers[neighbour] = number = len(numbers)
                path.append(_Branch(neighbour, iter(STEPS), len(met), number, neighbour in chart.homes))
                met.append(neighbour)
                break
            elif chart.is_open(neighbour):
                branch.borders_unknown = True
        else:
            path.pop()
            if not path:
                return
            mouth = path[-1]
            needed = branch.borders_unknown or _keeps_home(chart, branch.holds_home, mouth.tile)
            if needed or branch.earliest < numbers[mouth.tile]:
                mouth.earliest = min(mouth.earliest, branch.earliest)
                mouth.holds_home |= branch.holds_home
                mouth.borders_unknown |= branch.borders_unknown
            else:
                dead_end = met[branch.first :]
                del met[branch.first :]
        yield dead_end
