"""The connected areas of unknown tiles, kept up to date as tiles are explored."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass

from planners.explorer.lattice import CORNERS, STEPS, Tile


@dataclass(eq=False, slots=True)
class Area:
    """Unknown tiles that are joined side by side. Those next to a clear tile are its frontier."""

    size: float
    frontier: set[Tile]


class UnknownAreas:
    """The unknown is one endless outer area at first. Exploring cuts pockets off it, and splits those."""

    def __init__(self, known: Container[Tile]) -> None:
        self._known = known
        self.outer = Area(math.inf, set())
        self.pockets: dict[Tile, Area] = {}
        """The area of each unknown tile that is not in the outer one."""
        self.open: set[Area] = set()
        """The areas that have a frontier. One that loses it is walled in for good."""

    def area_of(self, unknown: Tile) -> Area:
        return self.pockets.get(unknown, self.outer)

    def remove(self, tile: Tile, clear: bool) -> None:
        """Take out a tile that has just become known."""
        area = self.pockets.pop(tile, self.outer)
        area.size -= 1
        area.frontier.discard(tile)
        if clear:
            area.frontier.update(tile + step for step in STEPS if tile + step not in self._known)
        if len(sides := self.sides_of(tile)) > 1:
            self._split(area, sides)
        self._note_if_open(area)

    def sides_of(self, tile: Tile) -> list[Tile]:
        """An unknown neighbour from each part that a tile's area has without it.

        The known tiles are all joined, so known tiles on two sides of this one close a loop through it.
        Neighbours that are not joined round a corner are therefore not joined at all.
        """
        known = self._known
        return [
            tile + step
            for step, corner, next_step in zip(STEPS, CORNERS, STEPS[1:] + STEPS[:1], strict=True)
            if tile + step not in known and (tile + corner in known or tile + next_step in known)
        ]

    def _split(self, area: Area, sides: list[Tile]) -> None:
        """Flood the parts in step. The largest stays in `area`, so it is never flooded to its end."""
        floods = {side: self._flood(side) for side in sides}
        while len(floods) > 1:
            for side in sides:
                if len(floods) > 1 and side in floods and (tiles := next(floods[side])):
                    del floods[side]
                    self._cut_off(area, tiles)

    def _flood(self, first: Tile) -> Iterator[set[Tile] | None]:
        """Yield None for each tile of an area, and then all its tiles."""
        tiles, queue = {first}, [first]
        for tile in queue:
            for step in STEPS:
                if (neighbour := tile + step) not in tiles and neighbour not in self._known:
                    tiles.add(neighbour)
                    queue.append(neighbour)
            yield None
        yield tiles

    def _cut_off(self, area: Area, tiles: set[Tile]) -> None:
        pocket = Area(len(tiles), tiles & area.frontier)
        area.size -= pocket.size
        area.frontier -= pocket.frontier
        self.pockets.update(dict.fromkeys(tiles, pocket))
        self._note_if_open(pocket)

    def _note_if_open(self, area: Area) -> None:
        if area.frontier:
            self.open.add(area)
        else:
            self.open.discard(area)
