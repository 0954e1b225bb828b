"""Shapes for a token maze, drawn as a graph of rooms and passages on a card beside the chamber."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scenes.picture import palette
from scenes.picture.shapes import Bounds, Colour, Shape, Strokes, Text, bounding_box, discs, rectangle
from world.core.arrays import Floats
from world.overlays import Graph, Overlay

_CARDS_WIDTH, _CARDS_HEIGHT, _CARD_GAP = 1.5, 1.9, 0.05  # in sides of the chamber

_MAX_ROOMS_DRAWN = 250
_SPECIAL_ROOMS = {"start": palette.HOME, "treasure": palette.ITEM}

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_LAYOUT_BUDGET = 4_000_000  # pairs of nodes times iterations


def picture_bounds(world: Bounds, true_graph: Graph | None) -> Bounds:
    """The bounds of a run's picture: the world and, for a token maze, the cards beside it."""
    return bounding_box([world, _cards_bounds(world)]) if true_graph else world


def maze_cards(world: Bounds, overlay: Overlay | None, true_graph: Graph | None) -> list[Shape]:
    """Cards for the believed maze and the true one, whichever exist, stacked to the right of the world."""
    believed = overlay.graph if overlay else None
    cards = [(title, graph) for title, graph in (("Believed", believed), ("True", true_graph)) if graph]
    left, bottom, right, top = _cards_bounds(world)
    gap = _CARD_GAP * (world[2] - world[0])
    step = (top - bottom + gap) / max(len(cards), 1)
    return [
        shape
        for number, (title, graph) in enumerate(cards)
        for shape in graph_shapes(
            graph, title, (left, top - (number + 1) * step + gap, right, top - number * step)
        )
    ]


def _cards_bounds(world: Bounds) -> Bounds:
    side, middle = world[2] - world[0], (world[1] + world[3]) / 2
    left = world[2] + _CARD_GAP * side
    width, height = _CARDS_WIDTH * side, _CARDS_HEIGHT * side
    return left, middle - height / 2, left + width, middle + height / 2


@lru_cache(maxsize=4)
def graph_shapes(graph: Graph, title: str, bounds: Bounds) -> Sequence[Shape]:
    """A titled card that fills `bounds` and shows the graph. Parallel passages make one thicker line."""
    left, bottom, right, top = bounds
    side, rooms = min(right - left, top - bottom), len(graph.labels)
    title += f": {rooms} room{'s' * (rooms != 1)}, {len(graph.links)} passage{'s' * (len(graph.links) != 1)}"
    if rooms > _MAX_ROOMS_DRAWN:
        graph, title = _nearest_rooms(graph), f"{title} (the nearest {_MAX_ROOMS_DRAWN})"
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
    """The subgraph of the `_MAX_ROOMS_DRAWN` rooms nearest the player, by breadth-first search."""
    neighbours = defaultdict(list)
    for start, end in graph.links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    queue = [max(graph.here, 0)]
    found = set(queue)
    for room in queue:
        for other in neighbours[room]:
            if other not in found and len(found) < _MAX_ROOMS_DRAWN:
                found.add(other)
                queue.append(other)
    number = {room: at for at, room in enumerate(sorted(found))}
    return Graph(
        tuple(graph.labels[room] for room in number),
        tuple((number[start], number[end]) for start, end in graph.links if {start, end} <= found),
        number.get(graph.here, -1),
        tuple(number[room] for room in graph.doubted if room in found),
    )


@lru_cache(maxsize=8)
def _layout_graph(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    """The x and y of each of `count` nodes, from -1 to 1, with linked nodes near each other.

    The method is stress majorisation, starting from classical scaling. That start is rotated to match anchors
    that depend only on the nodes' numbers, so that a slightly changed graph keeps its look.
    """
    if count == 1:
        return np.zeros((1, 2))
    hops, numbers = _hop_counts(count, links), np.arange(count)
    anchors = np.column_stack([np.cos(_GOLDEN_ANGLE * numbers), np.sin(_GOLDEN_ANGLE * numbers)])
    scaled = _classical_scaling(hops)
    left, _, right = np.linalg.svd(scaled.T @ (-anchors / (1 + numbers[:, None])))
    nodes = (scaled @ left @ right + 0.05 * anchors) @ np.array([1, 1j])
    weights = 1 / hops**2
    np.fill_diagonal(weights, 0)
    for _ in range(min(_LAYOUT_BUDGET // count**2, 150)):
        offsets = nodes[:, None] - nodes
        targets = nodes + hops * offsets / np.maximum(abs(offsets), 1e-9)
        nodes = (nodes + (weights * targets).sum(axis=1) / weights.sum(axis=1)) / 2
    points: Floats = nodes.view(np.float64).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    fitted: Floats = (points - (low + high) / 2) / max((high - low).max() / 2, 1.2)
    return fitted


def _classical_scaling(distances: Floats) -> Floats:
    """Points in the plane whose distances approximate these (classical multidimensional scaling)."""
    squares = distances**2 - np.eye(len(distances))
    squares = squares - squares.mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    points: Floats = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    return points


def _hop_counts(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    """The number of links between each two nodes, at least 1. Unconnected pairs get the largest plus 1."""
    from scipy.sparse.csgraph import shortest_path

    adjacency = np.zeros((count, count))
    for start, end in links:
        adjacency[start, end] = 1
    hops: Floats = shortest_path(adjacency, directed=False, unweighted=True)
    finite = np.isfinite(hops)
    return np.where(finite, hops, hops[finite].max() + 1).clip(1)
