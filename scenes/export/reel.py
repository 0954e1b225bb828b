"""A clip as lines of JSON for the web page's player, which only paints the shapes in them.

Whatever moves as one piece is described in its own coordinates, beside its pose. So the player can ease it
between ticks, and a body need be sent only once.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from scenes.export import words
from scenes.export.clip import Clip
from scenes.export.survey import extent_of
from scenes.export.trail import Trail
from scenes.frame import Frame
from scenes.picture.camera import Camera
from scenes.picture.composition import belief_layer, ground_layer
from scenes.picture.outlines import Filled, css, outlines
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Shape, Text, polyline
from scenes.picture.world_view import TRAIL_PIXELS, body_shapes, crate_shapes, fan_shapes, trail_colours
from world.arrays import Floats
from world.overlays import Graph, Overlay

Json = dict[str, object]
Packed = list[tuple[object, ...]]

_STEPS = 4000  # of the coordinates, along the longer side
_MOST_FRAMES = 6000
_MOST_WHISKERS = 2_000_000  # in all frames together, where a body or a crate counts as 20
_LONGEST_EASED_STRIDE = 3  # over more ticks, easing would cut corners
_MOST_POINTS_A_STRIDE = 16


class Reel:
    def __init__(self, clip: Clip) -> None:
        self._clip, self._recording = clip, clip.recording
        left, bottom, right, top = extent_of(clip)
        zoom = _STEPS / max(right - left, top - bottom)
        self._camera, self._own_camera = Camera(left, top, zoom), Camera(zoom=zoom)
        self._size = (right - left) * zoom, (top - bottom) * zoom
        frame, span = clip.recording.frame(clip.first), clip.last - clip.first
        weight = frame.ranges.size + 20 * (len(frame.poses) + len(frame.crates))
        self.stride = max(math.ceil(span / min(_MOST_FRAMES, _MOST_WHISKERS / weight)), 1)
        self.ticks = [*range(clip.first, clip.last, self.stride), clip.last]
        self._trail = Trail(clip.recording)
        self._props: object = None
        self._looks: list[Packed] = []
        self._body: Callable[[float, bool, bool], Packed] = lru_cache(16)(self._packed_body)
        self._crate: Callable[[float], Packed] = lru_cache(16)(self._packed_crate)

    def opening(self) -> Json:
        metres = self._camera.round_length(_STEPS / 6)
        return {
            "size": self._size,
            "ground": _packed(ground_layer(self._clip.scenery), self._camera),
            "trail": {"colours": list(map(css, trail_colours())), "pixels": TRAIL_PIXELS},
            "bar": {"length": metres * self._camera.zoom, "label": f"{metres:g} m"},
            "pace": self._clip.true_pace,
        }

    def beliefs(self, overlay: Overlay | None, truth: Graph | None) -> Packed:
        return _packed(belief_layer(self._clip.scenery, overlay, truth), self._camera)

    def frame(self, tick: int) -> Json:
        """For each of `ticks` in turn. Props and looks that are as in the frame before are null."""
        recording, trail = self._recording, self._trail.up_to(tick)
        frame = recording.frame(tick)
        poses, looks = self._pieces(frame)
        same_props, self._props = frame.props == self._props, frame.props
        earlier, self._looks = self._looks if len(self._looks) == len(looks) else [], looks
        x, y = self._camera.to_screen(poses[:, :2]).round().astype(int).T
        return {
            "tick": tick,
            "clock": words.standing(recording, tick),
            "words": words.commentary(recording, tick),
            "props": None if same_props else _packed(prop_shapes(frame.props), self._camera),
            "poses": list(zip(x.tolist(), (-y).tolist(), (-poses[:, 2]).round(2).tolist(), strict=True)),
            "looks": [None if earlier and look == earlier[at] else look for at, look in enumerate(looks)],
            "eased": bool(earlier) and self.stride <= _LONGEST_EASED_STRIDE and len(trail) > self.stride,
            "step": self._step(trail if tick == self._clip.first else trail[-self.stride - 1 :], tick),
            "since": tick + 1 - len(trail),
        }

    def _step(self, points: Floats, tick: int) -> str:
        """The trail since the frame before."""
        if tick > self._clip.first and len(points) > _MOST_POINTS_A_STRIDE:
            points = points[np.linspace(0, len(points) - 1, _MOST_POINTS_A_STRIDE).astype(int)]
        return "".join(
            line.path for line in outlines([polyline(points, trail_colours()[0], 0)], self._camera)
        )

    def _pieces(self, frame: Frame) -> tuple[Floats, list[Packed]]:
        """The poses and looks of the crates, the fans of whiskers and the bodies, with animat 0 on top."""
        lines = np.zeros((*frame.ranges.shape, 4))
        lines[..., 2], lines[..., 3] = (
            frame.ranges * np.cos(frame.angles),
            frame.ranges * np.sin(frame.angles),
        )
        fans = [_packed(fan_shapes(*fan), self._own_camera) for fan in zip(lines, frame.touched, strict=True)]
        bodies = [
            self._body(frame.radius, bumped, not row) for row, bumped in enumerate(frame.bumped.tolist())
        ]
        poses = np.concatenate([frame.crates[:, :3], frame.poses, frame.poses[::-1]])
        return poses, [*map(self._crate, frame.crates[:, 3].tolist()), *fans, *reversed(bodies)]

    def _packed_body(self, radius: float, bumped: bool, selected: bool) -> Packed:
        return _packed(body_shapes(np.zeros((1, 3)), np.array([bumped]), radius, selected), self._own_camera)

    def _packed_crate(self, side: float) -> Packed:
        return _packed(crate_shapes(0, 0, 0, side), self._own_camera)


def _packed(shapes: Sequence[Shape], camera: Camera) -> Packed:
    """Each as the name of a painter in player.js, and its arguments."""
    packed: Packed = [
        ("fill", css(each.colour), each.path)
        if isinstance(each, Filled)
        else ("stroke", css(each.colour), each.path, round(each.width, 1), each.pixels)
        for each in outlines(shapes, camera)
    ]
    for text in shapes:
        if isinstance(text, Text):
            x, y = camera.to_screen(np.array([text.x, text.y])).round().tolist()
            style = text.size, round(text.height * camera.zoom), text.align, text.bold
            packed.append(("text", css(text.colour), text.text, x, -y, *style))
    return packed
