"""Changing a few of the terrains or zones that a population holds, without joining all the rest again."""

import numpy as np

from world.arrays import Ints
from world.edges import EdgeIndex, join
from world.zones import Zones

_COLUMNS, _FIRST_BIN = 3, 5


class EdgeShelf:
    """An index with room at its end. New terrains go there, and old ones are dropped when it is full."""

    def __init__(self, index: EdgeIndex) -> None:
        """It starts out full, so `index`, which may be shared, is never written to."""
        self.index = index
        self._bins, self._entries = len(index[1]), len(index[2])

    def renew(self, numbers: list[int], fresh: EdgeIndex) -> None:
        """Put the terrains of `fresh` in place of those with these numbers."""
        more_bins, more_entries = len(fresh[1]), len(fresh[2])
        if self._bins + more_bins > len(self.index[1]) or self._entries + more_entries > len(self.index[2]):
            self._restock(more_bins, more_entries)
        lattices, offsets, edges, kinds = self.index
        bins = slice(self._bins, self._bins + more_bins)
        entries = slice(self._entries, self._entries + more_entries)
        lattices[numbers], offsets[bins], edges[entries], kinds[entries] = fresh
        lattices[numbers, _FIRST_BIN] += bins.start
        offsets[bins] += entries.start
        self._bins, self._entries = bins.stop, entries.stop

    def _restock(self, more_bins: int, more_entries: int) -> None:
        """Keep what is in use, and make room for as much again and for what is about to come."""
        lattices, offsets, edges, kinds = join([self._alone(each) for each in range(len(self.index[0]))])
        self._bins, self._entries = len(offsets), len(edges)
        spare = 0, self._entries + more_entries
        offsets = np.pad(offsets, (0, self._bins + more_bins))
        self.index = lattices, offsets, np.pad(edges, (spare, (0, 0))), np.pad(kinds, spare)

    def _alone(self, number: int) -> EdgeIndex:
        lattices, offsets, edges, kinds = self.index
        lattice = lattices[[number]]
        columns, rows, first = lattice[0, _COLUMNS:].astype(int)
        own = offsets[first : first + columns * rows + 1]
        lattice[0, _FIRST_BIN] = 0
        return lattice, own - own[0], edges[own[0] : own[-1]], kinds[own[0] : own[-1]]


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
