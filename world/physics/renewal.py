"""Changing a few of the terrains or zones that a population holds, without joining all the rest again."""

from collections.abc import Sequence

import numpy as np

from world.arrays import Ints
from world.edges import EdgeIndex, index_of, join
from world.terrain import Terrain
from world.zones import Zones

_FIRST_BIN = 5


class EdgeShelf:
    """An index with room at its end. New terrains go there, and old ones are dropped when it is full."""

    def __init__(self, index: EdgeIndex) -> None:
        """It starts out full, so `index`, which may be shared, is never written to."""
        self.index = index
        self._bins, self._entries = len(index[1]), len(index[2])

    def renew(self, terrains: Sequence[Terrain], number: int) -> None:
        """`terrains[number]` is new."""
        (lattices, offsets, edges, kinds), own = self.index, index_of(terrains[number])
        bins = slice(self._bins, self._bins + len(own[1]))
        entries = slice(self._entries, self._entries + len(own[2]))
        if bins.stop > len(offsets) or entries.stop > len(edges):
            self._restock(terrains)
            return
        lattices[number], offsets[bins] = own[0][0], own[1] + entries.start
        lattices[number, _FIRST_BIN], edges[entries], kinds[entries] = bins.start, own[2], own[3]
        self._bins, self._entries = bins.stop, entries.stop

    def _restock(self, terrains: Sequence[Terrain]) -> None:
        lattices, offsets, edges, kinds = join([index_of(terrain) for terrain in terrains])
        self._bins, self._entries = len(offsets), len(edges)
        self.index = (
            lattices.copy(),
            np.pad(offsets, (0, self._bins)),
            np.pad(edges, ((0, self._entries), (0, 0))),
            np.pad(kinds, (0, self._entries)),
        )


def with_rows(zones: Zones, rows: Ints, fresh: Zones) -> Zones:
    """`zones` with the areas of `fresh` in these rows. Edges that no row uses any more are dropped."""
    if not (len(zones.edges) or len(fresh.edges)):
        return zones
    spans = zones.spans.copy()
    spans[rows] = fresh.spans + len(zones.edges)
    counts = spans[:, 1] - spans[:, 0]
    ends = counts.cumsum()
    kept = np.arange(ends[-1]) + np.repeat(spans[:, 1] - ends, counts)
    return Zones(np.column_stack([ends - counts, ends]), np.concatenate([zones.edges, fresh.edges])[kept])
