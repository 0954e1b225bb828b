"""The picture of a run, in metres, as three layers: the ground, the beliefs, and all that moves.

Each layer is painted over the one before, but the text of all of them is on top.
"""

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.maze_cards import maze_cards
from scenes.picture.overlay_view import belief_shapes, overlay_shapes
from scenes.picture.shapes import Shape, discs, polyline
from scenes.picture.terrain_view import terrain_shapes
from scenes.picture.world_view import frame_shapes, trail_shapes
from scenes.scenery import Scenery
from world.arrays import Floats
from world.overlays import Graph, Overlay

MOST_PATH_POINTS = 100_000
_TRAIL_POINTS = 3000
_OLDEST_PATH = palette.FLOOR.toward(palette.TRAIL, 0.3)
OTHER_PATHS = palette.OTHER_BODY.faded(0.6)


def ground_layer(scenery: Scenery) -> list[Shape]:
    return terrain_shapes(scenery.terrain, scenery.goal)


def belief_layer(
    scenery: Scenery, overlay: Overlay | None, truth: Graph | None, alone: bool = False
) -> list[Shape]:
    """A planner's overlay and the cards of a maze. It is `alone` if there is no ground under it."""
    world = scenery.terrain.bounds
    cards = maze_cards(world, overlay, truth)
    if not overlay:
        return cards
    return (belief_shapes(overlay) if alone else overlay_shapes(overlay, world)) + cards


def moving_layer(frame: Frame, trail: Floats, reveal: bool = True) -> list[Shape]:
    """`trail[tick, animat]` holds the earlier places, since the last time that a body was set down."""
    return trail_shapes(np.concatenate([trail, frame.poses[None, :, :2]])) + frame_shapes(frame, reveal)


def journey_layer(frame: Frame, path: Floats) -> list[Shape]:
    """In place of the moving layer, in a still. All rooms of a maze share one chamber, so it gets no path."""
    if frame.graph:
        return frame_shapes(frame)
    lines = [polyline(path[:, 1:], OTHER_PATHS, 1), *trail_shapes(path[:, :1], _OLDEST_PATH)]
    return [*lines, *start_marks(path[0]), *frame_shapes(frame)]


def start_marks(places: Floats) -> list[Shape]:
    return [discs(places[:, :2], palette.TRAIL, pixels=11), discs(places[:, :2], palette.FLOOR, pixels=6)]


def trail_ticks(animats: int) -> int:
    """How long a trail lasts."""
    return max(_TRAIL_POINTS // animats, 30)
