"""A chart and a route as an overlay, in tiles, with the centre of the start at (0, 0)."""

from collections.abc import Callable, Collection, Iterable
from itertools import accumulate

import numpy as np

from planners.explorer.areas import Area
from planners.explorer.chart import Chart
from planners.explorer.lattice import Pose, Tile, row_and_column
from world.overlays import Mark, Overlay
from world.tiles.moves import Action


def draw(chart: Chart, rank: Callable[[Area], float], pose: Pose, route: Iterable[Action]) -> Overlay:
    outer = Mark.UNREACHABLE if chart.edge_found else Mark.UNKNOWN
    marks = np.full((len(chart.rows), len(chart.columns)), outer, np.uint8)

    def paint(tiles: Collection[Tile], mark: Mark | list[Mark]) -> None:
        rows, columns = row_and_column(np.fromiter(tiles, np.int64, len(tiles)))
        marks[rows - chart.rows.start, columns - chart.columns.start] = mark

    pockets = chart.areas.pockets
    paint(chart.known, list(chart.known.values()))
    paint(pockets, [Mark.UNKNOWN if area.frontier else Mark.UNREACHABLE for area in pockets.values()])
    ranks = sorted(set(map(rank, chart.areas.open)))
    leading = dict(zip(ranks, (Mark.FIRST_FRONTIER, Mark.SECOND_FRONTIER), strict=False))
    for area in chart.areas.open:
        paint(area.frontier, leading.get(rank(area), Mark.LATER_FRONTIER))

    tiles = dict.fromkeys(stop.tile for stop in accumulate(route, Pose.after, initial=pose))
    points = np.array([row_and_column(tile)[::-1] for tile in tiles], np.float64)
    return Overlay(marks, 1.0, (chart.columns.start - 0.5, chart.rows.start - 0.5), points)
