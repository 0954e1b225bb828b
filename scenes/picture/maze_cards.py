"""The believed maze, and the true one, beside the chamber that stands for all its rooms."""

from scenes.picture.camera import Bounds, bounding_box
from scenes.picture.graph_view import graph_shapes
from scenes.picture.shapes import Shape
from world.overlays import Graph, Overlay

_CARDS_WIDTH, _CARDS_HEIGHT, _CARD_GAP = 1.5, 1.9, 0.05  # in sides of the chamber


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
    return (
        left,
        middle - _CARDS_HEIGHT * side / 2,
        left + _CARDS_WIDTH * side,
        middle + _CARDS_HEIGHT * side / 2,
    )
