"""How a planner's beliefs and intentions look."""

from collections.abc import Sequence

import numpy as np
import shapely

from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.chance_view import CHANCES, chance_legend, chance_shapes
from scenes.picture.graph_view import GRAPH_LEGEND, graph_legend
from scenes.picture.legend import Entry
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Area, Cells, Shape, discs, polyline
from world.grid import Grid
from world.overlays import Mark, Overlay, Thing

_MOST_FRONTIER_DOTS = 3000  # of each rank
_FRONTIERS = {
    Mark.FIRST_FRONTIER: "first frontier",
    Mark.SECOND_FRONTIER: "second",
    Mark.LATER_FRONTIER: "later",
}
_FRONTIERS_IN_FULL = {rank: f"{name.split()[0]} frontier" for rank, name in _FRONTIERS.items()}
_NAMES = {Mark.WALL: "believed wall", Mark.IRRELEVANT: "irrelevant", Mark.UNREACHABLE: "unreachable"}
_SIGNS = {
    Thing.BREEZE: palette.BREEZE,
    Thing.STENCH: palette.ENEMY,
    Thing.GLIMMER: palette.GLIMMER,
    Thing.DOORWAY: palette.GOAL,
}


def overlay_shapes(overlay: Overlay, world: Bounds) -> list[Shape]:
    """To be laid over the terrain. If it has a map, all of `world` that the map does not know lies in fog."""
    if not overlay.marks.size:
        return _intent_shapes(overlay)
    grid = _known_part(overlay)
    known = shapely.box(*grid.origin, *grid.to_metres(np.array(grid.cells.shape[::-1])))
    # Fog cannot be seen on the backdrop, so it may reach past the outer walls.
    fog = Area(shapely.box(*world).buffer(0.5, join_style="mitre") - known, palette.FOG)
    return [Cells(grid, palette.MARKS), fog, *_frontier_dots(grid), *_intent_shapes(overlay)]


def belief_shapes(overlay: Overlay) -> list[Shape]:
    """The believed map with no true world under it."""
    grid = _known_part(overlay)
    return [Cells(grid, palette.MARKS_ALONE), *_frontier_dots(grid), *_intent_shapes(overlay)]


def overlay_legend(overlays: Sequence[Overlay], alone: bool = False, exact: bool = False) -> list[Entry]:
    """A key to the kinds of thing that these overlays show. Unless `exact`, also to those that may follow."""

    def shows(mark: Mark) -> bool:
        return not exact or any((overlay.marks == mark.value).any() for overlay in overlays)

    def entry(name: str, mark: Mark) -> Entry:
        colour = palette.MARKS_ALONE[mark] if alone else palette.MARKS[mark].over(palette.FLOOR)
        return Entry(name, palette.FRONTIERS.get(mark, colour), filled=True)

    things = {prop.thing for overlay in overlays for prop in overlay.props}
    chances = [thing for thing in CHANCES if thing in things]
    entries = []
    if any(overlay.marks.size for overlay in overlays):
        entries.append(entry("believed free", Mark.FREE) if alone else entry("unexplored", Mark.UNKNOWN))
        names = {Mark.WALL: _NAMES[Mark.WALL], Mark.SAFE: "proven safe"} if things else _NAMES | _FRONTIERS
        if exact:
            names = _NAMES | {Mark.SAFE: "proven safe"} | _FRONTIERS_IN_FULL
        entries += [entry(name, mark) for mark, name in names.items() if shows(mark)]
    entries += chance_legend(chances)
    entries += [Entry(thing.value, colour) for thing, colour in _SIGNS.items() if thing in things]
    if graphs := [overlay.graph for overlay in overlays if overlay.graph]:
        entries += graph_legend(graphs) if exact else GRAPH_LEGEND
    if any(len(overlay.route) > 1 or not exact for overlay in overlays):
        entries.append(Entry("route", palette.ROUTE))
    return entries


def _known_part(overlay: Overlay) -> Grid:
    """The marks without their unknown margins, which are most of them for much of a run."""
    rows, columns = (np.flatnonzero(overlay.marks.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return Grid(np.full((1, 1), Mark.UNKNOWN, np.uint8), overlay.resolution, overlay.origin)
    x, y = np.add(overlay.origin, np.array([columns[0], rows[0]]) * overlay.resolution).tolist()
    return Grid(
        overlay.marks[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], overlay.resolution, (x, y)
    )


def _intent_shapes(overlay: Overlay) -> list[Shape]:
    return [
        *chance_shapes(prop for prop in overlay.props if prop.thing in CHANCES),
        *prop_shapes(prop for prop in overlay.props if prop.thing not in CHANCES),
        *_route_shapes(overlay),
    ]


def _frontier_dots(grid: Grid) -> list[Shape]:
    """They keep frontiers in sight when a cell is smaller than a pixel."""
    cells = np.flatnonzero(grid.cells >= min(_FRONTIERS).value)
    rows, columns = np.divmod(cells, grid.cells.shape[1])
    centres, ranks = grid.to_metres(np.column_stack([columns, rows]) + 0.5), grid.cells[rows, columns]
    shapes: list[Shape] = []
    for rank in reversed(_FRONTIERS):
        dots = centres[ranks == rank]
        pixels = 2.5 if rank == Mark.LATER_FRONTIER else 3.5
        shapes.append(
            discs(dots[:: len(dots) // _MOST_FRONTIER_DOTS + 1], palette.FRONTIERS[rank], pixels=pixels)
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
