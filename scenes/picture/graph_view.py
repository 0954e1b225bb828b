"""Shapes for a token maze, drawn as a graph of rooms and passages on a card beside the chamber."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.graph_layout import _layout_graph
from scenes.picture.legend import LegendEntry
from scenes.picture.shapes import Colour, Shape, Strokes, Text, discs, rectangle
from world.overlays import Graph

MAX_ROOMS_DRAWN = 250
_SPECIAL_ROOMS = {"start": palette.HOME, "treasure": palette.ITEM}

GRAPH_LEGEND = (
    LegendEntry("start", palette.HOME, filled=True),
    LegendEntry("treasure", palette.ITEM, filled=True),
    LegendEntry("token", palette.TOKEN, filled=True),
    LegendEntry("room", palette.INK, filled=True),
    LegendEntry("room in doubt", palette.WALL, filled=True),
    LegendEntry("here", palette.ACCENT, filled=True),
)


def graph_legend(graphs: Sequence[Graph]) -> list[LegendEntry]:
    """The entries of `GRAPH_LEGEND` that these graphs use."""
    colours = {room_colour(graph, room) for graph in graphs for room in range(len(graph.labels))}
    return [entry for entry in GRAPH_LEGEND if entry.colour in colours | {palette.ACCENT}]


@lru_cache(maxsize=4)
def graph_shapes(graph: Graph, title: str, bounds: Bounds) -> Sequence[Shape]:
    """A titled card that fills `bounds` and shows the graph. Parallel passages make one thicker line."""
    left, bottom, right, top = bounds
    side, rooms = min(right - left, top - bottom), len(graph.labels)
    title += f": {rooms} room{'s' * (rooms != 1)}, {len(graph.links)} passage{'s' * (len(graph.links) != 1)}"
    if rooms > MAX_ROOMS_DRAWN:
        graph, title = _nearest_rooms(graph), f"{title} (the nearest {MAX_ROOMS_DRAWN})"
    centre = (left + right) / 2, (bottom + top) / 2 - 0.035 * side
    reach = (right - left) / 2 - 0.08 * side, (top - bottom) / 2 - 0.115 * side
    points = _layout_graph(len(graph.labels), tuple(sorted(set(graph.links)))) * reach + centre
    lengths = [math.dist(points[start], points[end]) for start, end in graph.links if start != end]
    diameter = min(side * min(0.07, 0.3 / math.sqrt(len(points))), 0.65 * float(np.median(lengths or [side])))
    shapes: list[Shape] = [
        rectangle(*bounds, palette.PANEL, 0.02 * side),
        Text(left + 0.04 * side, top - 0.05 * side, title, palette.INK, 14, height=0.045 * side),
    ]
    by_count = defaultdict(list)
    for (start, end), count in Counter(graph.links).items():
        by_count[start == end, count].append((*points[start], *points[end]))
    for (is_loop, count), ends in sorted(by_count.items()):
        lines, pixels = np.array(ends), 0.6 + 0.6 * count
        if is_loop:
            loops = lines[:, :2] + 0.45 * diameter
            shapes += [
                discs(loops, palette.PASSAGE, 0.7 * diameter, pixels),
                discs(loops, palette.PANEL, 0.6 * diameter),
            ]
        else:
            shapes.append(Strokes(lines, palette.PASSAGE, pixels=pixels))
    if graph.here >= 0:
        shapes.append(discs(points[graph.here], palette.ACCENT, 1.5 * diameter, 3))
    rooms_by_colour = defaultdict(list)
    for room, label in enumerate(graph.labels):
        rooms_by_colour[room_colour(graph, room)].append(room)
        if label and label not in _SPECIAL_ROOMS:
            x, y = points[room].tolist()
            shapes.append(Text(x, y, label, palette.WHITE, 18, "center", True, 0.7 * diameter))
    shapes.append(discs(points, palette.PANEL, diameter, 3))
    return shapes + [discs(points[rooms], colour, diameter) for colour, rooms in rooms_by_colour.items()]


def room_colour(graph: Graph, room: int) -> Colour:
    if label := graph.labels[room]:
        return _SPECIAL_ROOMS.get(label, palette.TOKEN)
    return palette.WALL if room in graph.doubted else palette.INK


def _nearest_rooms(graph: Graph) -> Graph:
    """The subgraph of the `MAX_ROOMS_DRAWN` rooms nearest the player, by breadth-first search."""
    neighbours = defaultdict(list)
    for start, end in graph.links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    queue = [max(graph.here, 0)]
    found = set(queue)
    for room in queue:
        for other in neighbours[room]:
            if other not in found and len(found) < MAX_ROOMS_DRAWN:
                found.add(other)
                queue.append(other)
    number = {room: at for at, room in enumerate(sorted(found))}
    return Graph(
        tuple(graph.labels[room] for room in number),
        tuple((number[start], number[end]) for start, end in graph.links if {start, end} <= found),
        number.get(graph.here, -1),
        tuple(number[room] for room in graph.doubted if room in found),
    )
