"""How a maze of rooms and passages looks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.graph_layout import lay_out
from scenes.picture.legend import Entry
from scenes.picture.shapes import Colour, Shape, Strokes, Text, discs, panel
from world.overlays import Graph

MOST_ROOMS_DRAWN = 250
_SPECIAL = {"start": palette.HOME, "treasure": palette.ITEM}

GRAPH_LEGEND = (
    Entry("start", palette.HOME, filled=True),
    Entry("treasure", palette.ITEM, filled=True),
    Entry("token", palette.TOKEN, filled=True),
    Entry("room", palette.INK, filled=True),
    Entry("room in doubt", palette.WALL, filled=True),
    Entry("here", palette.ACCENT, filled=True),
)


def graph_legend(graphs: Sequence[Graph]) -> list[Entry]:
    """The entries that these graphs need."""
    colours = {_colour_of(graph, room) for graph in graphs for room in range(len(graph.labels))}
    return [entry for entry in GRAPH_LEGEND if entry.colour in colours | {palette.ACCENT}]


@lru_cache(maxsize=4)
def graph_shapes(graph: Graph, title: str, bounds: Bounds) -> Sequence[Shape]:
    """A card that fills `bounds`. A passage is thicker for each one that runs beside it."""
    left, bottom, right, top = bounds
    side, rooms = min(right - left, top - bottom), len(graph.labels)
    title += f": {rooms} room{'s' * (rooms != 1)}, {len(graph.links)} passage{'s' * (len(graph.links) != 1)}"
    if rooms > MOST_ROOMS_DRAWN:
        graph, title = _nearest_part(graph), f"{title} (the nearest {MOST_ROOMS_DRAWN})"
    centre = (left + right) / 2, (bottom + top) / 2 - 0.035 * side
    reach = (right - left) / 2 - 0.08 * side, (top - bottom) / 2 - 0.115 * side
    points = lay_out(len(graph.labels), tuple(sorted(set(graph.links)))) * reach + centre
    lengths = [math.dist(points[start], points[end]) for start, end in graph.links if start != end]
    diameter = min(side * min(0.07, 0.3 / math.sqrt(len(points))), 0.65 * float(np.median(lengths or [side])))
    shapes: list[Shape] = [
        panel(*bounds, palette.PANEL, 0.02 * side),
        Text(left + 0.04 * side, top - 0.05 * side, title, palette.INK, 14, height=0.045 * side),
    ]
    by_count = defaultdict(list)
    for (start, end), count in Counter(graph.links).items():
        by_count[start == end, count].append((*points[start], *points[end]))
    for (is_loop, count), ends in sorted(by_count.items()):
        lines, pixels = np.array(ends), 0.6 + 0.6 * count
        if is_loop:
            ears = lines[:, :2] + 0.45 * diameter
            shapes += [
                discs(ears, palette.PASSAGE, 0.7 * diameter, pixels),
                discs(ears, palette.PANEL, 0.6 * diameter),
            ]
        else:
            shapes.append(Strokes(lines, palette.PASSAGE, pixels=pixels))
    if graph.here >= 0:
        shapes.append(discs(points[graph.here], palette.ACCENT, 1.5 * diameter, 3))
    rooms_by_colour = defaultdict(list)
    for room, label in enumerate(graph.labels):
        rooms_by_colour[_colour_of(graph, room)].append(room)
        if label and label not in _SPECIAL:
            x, y = points[room].tolist()
            shapes.append(Text(x, y, label, palette.WHITE, 18, "center", True, 0.7 * diameter))
    shapes.append(discs(points, palette.PANEL, diameter, 3))
    return shapes + [discs(points[rooms], colour, diameter) for colour, rooms in rooms_by_colour.items()]


def _colour_of(graph: Graph, room: int) -> Colour:
    if label := graph.labels[room]:
        return _SPECIAL.get(label, palette.TOKEN)
    return palette.WALL if room in graph.doubted else palette.INK


def _nearest_part(graph: Graph) -> Graph:
    neighbours = defaultdict(list)
    for start, end in graph.links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    queue = [max(graph.here, 0)]
    found = set(queue)
    for room in queue:
        for other in neighbours[room]:
            if other not in found and len(found) < MOST_ROOMS_DRAWN:
                found.add(other)
                queue.append(other)
    number = {room: at for at, room in enumerate(sorted(found))}
    return Graph(
        tuple(graph.labels[room] for room in number),
        tuple((number[start], number[end]) for start, end in graph.links if {start, end} <= found),
        number.get(graph.here, -1),
        tuple(number[room] for room in graph.doubted if room in found),
    )
