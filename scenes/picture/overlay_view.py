"""Shapes for a planner's overlay: its believed map, frontiers, probabilities and route."""

from collections.abc import Sequence

import numpy as np
import shapely

from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.chance_view import CHANCE_NAMES, chance_legend, chance_shapes
from scenes.picture.graph_view import GRAPH_LEGEND, graph_legend
from scenes.picture.legend import LegendEntry
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Cells, FilledArea, Shape, discs, polyline
from world.grid import Grid
from world.overlays import Mark, Overlay, Thing

_MAX_FRONTIER_DOTS = 3000  # of each rank
_FRONTIER_NAMES = {
    Mark.FIRST_FRONTIER: "first frontier",
    Mark.SECOND_FRONTIER: "second",
    Mark.LATER_FRONTIER: "later",
}
_FULL_FRONTIER_NAMES = {rank: f"{name.split()[0]} frontier" for rank, name in _FRONTIER_NAMES.items()}
_MARK_NAMES = {Mark.WALL: "believed wall", Mark.IRRELEVANT: "irrelevant", Mark.UNREACHABLE: "unreachable"}
_SIGN_COLOURS = {
    Thing.BREEZE: palette.BREEZE,
    Thing.STENCH: palette.ENEMY,
    Thing.GLIMMER: palette.GLIMMER,
    Thing.DOORWAY: palette.GOAL,
}


def overlay_shapes(overlay: Overlay, world: Bounds) -> list[Shape]:
    """The overlay, for painting over the terrain. If it has a map, the unknown part of `world` is fogged."""
    if not overlay.marks.size:
        return _prop_and_route_shapes(overlay)
    grid = _crop_to_known(overlay)
    known = shapely.box(*grid.origin, *grid.to_metres(np.array(grid.cells.shape[::-1])))
    # Fog is invisible on the backdrop, so it can safely extend past the outer walls.
    fog = FilledArea(shapely.box(*world).buffer(0.5, join_style="mitre") - known, palette.FOG)
    return [Cells(grid, palette.MARKS), fog, *_frontier_dots(grid), *_prop_and_route_shapes(overlay)]


def belief_shapes(overlay: Overlay) -> list[Shape]:
    """The overlay, for painting with no terrain under it."""
    grid = _crop_to_known(overlay)
    return [Cells(grid, palette.MARKS_ALONE), *_frontier_dots(grid), *_prop_and_route_shapes(overlay)]


def overlay_legend(
    overlays: Sequence[Overlay], alone: bool = False, exact: bool = False
) -> list[LegendEntry]:
    """The entries for these overlays.

    `alone` picks the colours that are used with no terrain. Unless `exact`, it includes entries that later
    overlays may need, so that the legend holds still during a run.
    """

    def shows(mark: Mark) -> bool:
        return not exact or any((overlay.marks == mark.value).any() for overlay in overlays)

    def entry(name: str, mark: Mark) -> LegendEntry:
        colour = palette.MARKS_ALONE[mark] if alone else palette.MARKS[mark].over(palette.FLOOR)
        return LegendEntry(name, palette.FRONTIERS.get(mark, colour), filled=True)

    things = {prop.thing for overlay in overlays for prop in overlay.props}
    chances = [thing for thing in CHANCE_NAMES if thing in things]
    entries = []
    if any(overlay.marks.size for overlay in overlays):
        entries.append(entry("believed free", Mark.FREE) if alone else entry("unexplored", Mark.UNKNOWN))
        names = (
            {Mark.WALL: _MARK_NAMES[Mark.WALL], Mark.SAFE: "proven safe"}
            if things
            else _MARK_NAMES | _FRONTIER_NAMES
        )
        if exact:
            names = _MARK_NAMES | {Mark.SAFE: "proven safe"} | _FULL_FRONTIER_NAMES
        entries += [entry(name, mark) for mark, name in names.items() if shows(mark)]
    entries += chance_legend(chances)
    entries += [
        LegendEntry(thing.value, colour) for thing, colour in _SIGN_COLOURS.items() if thing in things
    ]
    if graphs := [overlay.graph for overlay in overlays if overlay.graph]:
        entries += graph_legend(graphs) if exact else GRAPH_LEGEND
    if any(len(overlay.route) > 1 or not exact for overlay in overlays):
        entries.append(LegendEntry("route", palette.ROUTE))
    return entries


def _crop_to_known(overlay: Overlay) -> Grid:
    """The overlay's grid without its unknown margins, which are most of it early in a run."""
    rows, columns = (np.flatnonzero(overlay.marks.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return Grid(np.full((1, 1), Mark.UNKNOWN, np.uint8), overlay.resolution, overlay.origin)
    x, y = np.add(overlay.origin, np.array([columns[0], rows[0]]) * overlay.resolution).tolist()
    return Grid(
        overlay.marks[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], overlay.resolution, (x, y)
    )


def _prop_and_route_shapes(overlay: Overlay) -> list[Shape]:
    return [
        *chance_shapes(prop for prop in overlay.props if prop.thing in CHANCE_NAMES),
        *prop_shapes(prop for prop in overlay.props if prop.thing not in CHANCE_NAMES),
        *_route_shapes(overlay),
    ]


def _frontier_dots(grid: Grid) -> list[Shape]:
    """Dots of a fixed size on frontier cells, which keep them visible when cells are smaller than a pixel."""
    cells = np.flatnonzero(grid.cells >= min(palette.FRONTIERS).value)
    rows, columns = np.divmod(cells, grid.cells.shape[1])
    centres, ranks = grid.to_metres(np.column_stack([columns, rows]) + 0.5), grid.cells[rows, columns]
    shapes: list[Shape] = []
    for rank in reversed(palette.FRONTIERS):
        dots = centres[ranks == rank]
        pixels = 2.5 if rank == Mark.LATER_FRONTIER else 3.5
        shapes.append(
            discs(dots[:: len(dots) // _MAX_FRONTIER_DOTS + 1], palette.FRONTIERS[rank], pixels=pixels)
        )
    return shapes


def _route_shapes(overlay: Overlay) -> list[Shape]:
    route, target = overlay.route.reshape(-1, 2), overlay.route[-1:]
    return [
        polyline(route, palette.WHITE, 4.5),
        discs(target, palette.WHITE, pixels=15),
        polyline(route, palette.ROUTE, 2.5),
        discs(target, palette.ROUTE, pixels=13),
        discs(target, palette.WHITE, pixels=5),
    ]
