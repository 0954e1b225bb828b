"""Replacing a few of a batch's terrains or zones without rebuilding the index of all the others."""

import numpy as np

from world.core.arrays import Ints
from world.geometry.edges import EdgeIndex, join
from world.geometry.zones import Zones

_COLUMNS, _FIRST_BIN = 3, 5


class EdgeIndexPool:
    """An `EdgeIndex` with spare capacity, in which terrains can be replaced cheaply.

    New terrains are appended, and the space of replaced ones is reclaimed when the arrays are full.
    """

    def __init__(self, index: EdgeIndex) -> None:
        """Start with no spare capacity, so that `index`, which may be shared, is never written to."""
        self.index = index
        self._bins, self._entries = len(index[1]), len(index[2])

    def replace_terrains(self, numbers: list[int], fresh: EdgeIndex) -> None:
        """Replace the terrains that have these numbers with those of `fresh`."""
        more_bins, more_entries = len(fresh[1]), len(fresh[2])
        if self._bins + more_bins > len(self.index[1]) or self._entries + more_entries > len(self.index[2]):
            self._compact_and_grow(more_bins, more_entries)
        lattices, offsets, edges, kinds = self.index
        bins = slice(self._bins, self._bins + more_bins)
        entries = slice(self._entries, self._entries + more_entries)
        lattices[numbers], offsets[bins], edges[entries], kinds[entries] = fresh
        lattices[numbers, _FIRST_BIN] += bins.start
        offsets[bins] += entries.start
        self._bins, self._entries = bins.stop, entries.stop

    def _compact_and_grow(self, more_bins: int, more_entries: int) -> None:
        """Copy what is in use into new arrays of twice its size, plus room for this many bins and entries."""
        lattices, offsets, edges, kinds = join([self._index_of(each) for each in range(len(self.index[0]))])
        self._bins, self._entries = len(offsets), len(edges)
        spare = 0, self._entries + more_entries
        offsets = np.pad(offsets, (0, self._bins + more_bins))
        self.index = lattices, offsets, np.pad(edges, (spare, (0, 0))), np.pad(kinds, spare)

    def _index_of(self, number: int) -> EdgeIndex:
        """The index of one terrain by itself."""
        lattices, offsets, edges, kinds = self.index
        lattice = lattices[[number]]
        columns, rows, first = lattice[0, _COLUMNS:].astype(int)
        own = offsets[first : first + columns * rows + 1]
        lattice[0, _FIRST_BIN] = 0
        return lattice, own - own[0], edges[own[0] : own[-1]], kinds[own[0] : own[-1]]


def replace_zone_rows(zones: Zones, rows: Ints, fresh: Zones) -> Zones:
    """`zones` with these rows replaced by the areas of `fresh`. Edges that no row uses are dropped."""
    if not (len(zones.edges) or len(fresh.edges)):
        return zones
    spans = zones.spans.copy()
    spans[rows] = fresh.spans + len(zones.edges)
    counts = spans[:, 1] - spans[:, 0]
    ends = counts.cumsum()
    kept = np.arange(ends[-1]) + np.repeat(spans[:, 1] - ends, counts)
    return Zones(np.column_stack([ends - counts, ends]), np.concatenate([zones.edges, fresh.edges])[kept])
