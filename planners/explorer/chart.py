"""What an explorer has learnt of the world, relative to its start."""

from planners.explorer.areas import UnknownAreas
from planners.explorer.lattice import START, Tile, row_and_column, tile_at
from world.overlays import Mark


class Chart:
    """A map that grows. Every tile that is learnt must lie next to one that is known to be clear."""

    def __init__(self) -> None:
        self.known: dict[Tile, Mark] = {}
        """FREE, WALL or IRRELEVANT."""
        self.passable: set[Tile] = set()
        """The clear tiles that a search has to consider."""
        self.homes: set[Tile] = set()
        self.areas = UnknownAreas(self.known)
        self.rows = self.columns = range(-1, 2)
        """The extent: the clear tiles and a rim of one tile, less what is forgotten."""
        self.edge_found = False
        """Whether the outer unknown has been marked as unreachable."""
        self.learn(START, clear=True)

    def learn(self, tile: Tile, clear: bool) -> None:
        self.known[tile] = Mark.FREE if clear else Mark.WALL
        self.areas.remove(tile, clear)
        if clear:
            self.passable.add(tile)
            if not self.edge_found:
                row, column = row_and_column(tile)
                self.rows, self.columns = _with_rim(self.rows, row), _with_rim(self.columns, column)

    def is_open(self, tile: Tile) -> bool:
        """Whether a route may yet lead over a tile: it is passable, or unknown and not walled in."""
        if tile in self.known:
            return tile in self.passable
        return bool(self.areas.area_of(tile).frontier)

    def is_by_the_rim(self, tile: Tile) -> bool:
        row, column = row_and_column(tile)
        return row in (self.rows[1], self.rows[-2]) or column in (self.columns[1], self.columns[-2])

    def prune(self, tile: Tile) -> None:
        """Leave a clear tile out of all later searches."""
        if tile in self.passable:
            self.passable.remove(tile)
            self.homes.discard(tile)
            self.known[tile] = Mark.IRRELEVANT

    def forget_a_line(self) -> bool:
        """Drop an outermost row or column if the next one in has no open tile, and say whether it did.

        A closed rim is left, so no search or flood meets a forgotten tile. The edge must have been found.
        """
        rows, columns = self.rows, self.columns
        for outermost, next_in, rest in ((0, 1, slice(1, None)), (-1, -2, slice(-1))):
            if not any(self.is_open(tile_at(rows[next_in], column)) for column in columns):
                self._forget([tile_at(rows[outermost], column) for column in columns])
                self.rows = rows[rest]
                return True
            if not any(self.is_open(tile_at(row, columns[next_in])) for row in rows):
                self._forget([tile_at(row, columns[outermost]) for row in rows])
                self.columns = columns[rest]
                return True
        return False

    def _forget(self, tiles: list[Tile]) -> None:
        for tile in tiles:
            self.known.pop(tile, None)
            self.areas.pockets.pop(tile, None)


def _with_rim(extent: range, place: int) -> range:
    if extent.start < place < extent.stop - 1:
        return extent
    return range(min(extent.start, place - 1), max(extent.stop, place + 2))
