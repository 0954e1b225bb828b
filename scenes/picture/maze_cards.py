"""The believed maze, and the true one, beside the chamber that stands for all its rooms."""

from scenes.picture.camera import Bounds, enclosing
from scenes.picture.graph_view import graph_shapes
from scenes.picture.shapes import Shape
from world.overlays import Graph, Overlay

_WIDTH, _HEIGHT, _GAP = 1.5, 1.9, 0.05  # in sides of the chamber


def extent(world: Bounds, truth: Graph | None) -> Bounds:
    """All that a picture of a run must show."""
    return enclosing([world, _region(world)]) if truth else world


def maze_cards(world: Bounds, overlay: Overlay | None, truth: Graph | None) -> list[Shape]:
    """One above the other, if there are both."""
    believed = overlay.graph if overlay else None
    cards = [(title, graph) for title, graph in (("Believed", believed), ("True", truth)) if graph]
    left, bottom, right, top = _region(world)
    gap = _GAP * (world[2] - world[0])
    step = (top - bottom + gap) / max(len(cards), 1)
    return [
        shape
        for number, (title, graph) in enumerate(cards)
        for shape in graph_shapes(
            graph, title, (left, top - (number + 1) * step + gap, right, top - number * step)
        )
    ]


def _region(world: Bounds) -> Bounds:
    side, middle = world[2] - world[0], (world[1] + world[3]) / 2
    left = world[2] + _GAP * side
    return left, middle - _HEIGHT * side / 2, left + _WIDTH * side, middle + _HEIGHT * side / 2
