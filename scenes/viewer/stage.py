"""Painting one run's view: the terrain, then the overlay, then all that moves."""

from dataclasses import replace

import numpy as np
from pyglet.graphics.shader import ShaderProgram

from scenes.frame import Frame
from scenes.picture.camera import Bounds, Camera
from scenes.picture.composition import belief_layer, ground_layer, moving_layer
from scenes.picture.shapes import Shape, Text
from scenes.picture.world_view import sensed_shapes
from scenes.viewer.painter import Layer
from scenes.viewer.playback import Playback
from scenes.viewer.screen import Screen

_MOST_LABELS = 1000  # each takes long to lay out, and a remote agent chooses how many there are


class Stage:
    """The terrain and the overlay are costly, so they go to the graphics card only when they change."""

    def __init__(self, program: ShaderProgram, screen: Screen) -> None:
        self._screen = screen
        self._terrain, self._overlay, self._moving, self._labels = (Layer(program) for _ in range(4))
        self._overlay_texts: list[Text] = []
        self._terrain_shown: object = None
        self._overlay_shown: object = None

    def draw(self, playback: Playback, frame: Frame, camera: Camera, view: Bounds) -> None:
        screen, scenery = self._screen, playback.scenery
        corner = scenery.terrain.bounds[:2]
        if scenery is not self._terrain_shown:
            self._terrain.show(ground_layer(scenery), corner)
            self._terrain_shown = scenery
        beliefs = (
            screen.overlay_of(playback),
            frame.graph if screen.reveals(playback) else None,
            screen.senses_only,
        )
        if beliefs != self._overlay_shown:
            shapes, self._overlay_texts = _split(belief_layer(scenery, *beliefs))
            self._overlay.show(shapes, corner)
            self._overlay_shown = beliefs
        shapes, texts = _split(self._moving_shapes(playback, frame))
        self._moving.show(shapes, corner)
        self._labels.show(_on_screen([*self._overlay_texts, *texts], camera, view))
        if not screen.senses_only:
            self._terrain.draw(camera)
        self._overlay.draw(camera)
        self._moving.draw(camera)
        self._labels.draw(Camera())

    def _moving_shapes(self, playback: Playback, frame: Frame) -> list[Shape]:
        if self._screen.senses_only:
            overlay = self._screen.overlay_of(playback)
            return sensed_shapes(frame, [] if overlay and overlay.marks.size else list(playback.echoes))
        return moving_layer(
            frame,
            np.array(playback.trail).reshape(-1, len(frame.poses), 2)[:-1],
            self._screen.reveals(playback),
        )


def _split(shapes: list[Shape]) -> tuple[list[Shape], list[Text]]:
    """A layer's text ignores the camera, so the text in a world has a layer of its own."""
    texts = [shape for shape in shapes if isinstance(shape, Text)]
    return [shape for shape in shapes if not isinstance(shape, Text)], texts


def _on_screen(texts: list[Text], camera: Camera, view: Bounds) -> list[Text]:
    """Those that can be seen and read, in pixels."""
    places = camera.to_screen(np.array([(text.x, text.y) for text in texts]).reshape(-1, 2)).round().tolist()
    return [
        replace(text, x=x, y=y, size=size, height=0)
        for text, (x, y) in zip(texts, places, strict=True)
        if view[0] - 80 < x < view[2] and view[1] < y < view[3] and (size := text.size_at(camera.zoom))
    ][-_MOST_LABELS:]
