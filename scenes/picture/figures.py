"""Still pictures of a map or of a finished run."""

from collections.abc import Sequence

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.camera import Bounds, Camera
from scenes.picture.png import Canvas
from scenes.picture.shapes import Shape, Text, discs
from scenes.picture.terrain_view import scale_bar, terrain_shapes
from scenes.picture.world_view import crate_shapes, frame_shapes, trail_shapes
from scenes.simulation import Simulation
from world.arrays import Floats
from world.physics.bodies import X, Y
from world.placement import CRATE_SIZE
from world.terrain import Terrain

_LONGER_SIDE = 1100
_NARROWEST = 640
_MARGIN = 24
_CAPTION_HEIGHT = 32
_MOST_PATH_POINTS = 100_000


class PathKeeper:
    """The path of a run's animats. It is thinned as it grows, so that a run of any length fits."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._points: list[Floats] = []
        self._stride = 1
        self.update()

    def update(self) -> None:
        bodies = self._simulation.bodies
        if self._simulation.ticks % self._stride == 0:
            self._points.append(bodies.state[: bodies.animats, X : Y + 1].copy())
            if len(self._points) * bodies.animats > _MOST_PATH_POINTS:
                self._points, self._stride = self._points[::2], self._stride * 2

    def figure(self, caption: str) -> bytes:
        """A PNG of the world, the path so far and the animats where they now stand."""
        placement, frame = self._simulation.runs[0].placement, Frame.of(self._simulation)
        shapes = [
            *terrain_shapes(placement.terrain, placement.goal),
            *trail_shapes(np.array([*self._points, frame.poses[:, :2]])),
            *_start_marks(placement.poses),
            *frame_shapes(frame),
        ]
        return _figure(shapes, placement.terrain.bounds, caption)


def map_figure(terrain: Terrain, caption: str) -> bytes:
    crates = [shape for x, y in terrain.crates for shape in crate_shapes(x, y, 0, CRATE_SIZE.default)]
    shapes = [*terrain_shapes(terrain, terrain.goal), *_start_marks(terrain.starts), *crates]
    return _figure(shapes, terrain.bounds, caption)


def _start_marks(poses: Floats) -> list[Shape]:
    return [discs(poses[:, :2], palette.TRAIL, pixels=11), discs(poses[:, :2], palette.FLOOR, pixels=6)]


def _figure(shapes: Sequence[Shape], bounds: Bounds, caption: str) -> bytes:
    extent = np.subtract(bounds[2:], bounds[:2])
    width, height = (extent / extent.max() * _LONGER_SIDE).astype(int) + 2 * _MARGIN + 1
    width, height = max(int(width), _NARROWEST), int(height) + _CAPTION_HEIGHT
    camera = Camera.fitting(bounds, (_MARGIN, _MARGIN + _CAPTION_HEIGHT, width - _MARGIN, height - _MARGIN))
    canvas = Canvas(width, height, palette.BACKDROP)
    canvas.paint(shapes, camera)
    label = Text(_MARGIN, _MARGIN, caption, palette.INK, 15)
    canvas.paint([label, *scale_bar(camera, width - _MARGIN, _MARGIN)], Camera())
    return canvas.png()
