"""Painting one run's view: the terrain, then the overlay, then all that moves."""

from pyglet.graphics.shader import ShaderProgram

from scenes.frame import Frame
from scenes.picture.camera import Camera
from scenes.picture.terrain_view import terrain_shapes
from scenes.viewer.painter import Layer
from scenes.viewer.playback import Playback
from scenes.viewer.screen import Screen


class Stage:
    """The terrain and the overlay are costly, so they go to the graphics card only when they change."""

    def __init__(self, program: ShaderProgram, screen: Screen) -> None:
        self._screen = screen
        self._terrain, self._overlay, self._moving = (Layer(program) for _ in range(3))
        self._terrain_shown: object = None
        self._overlay_shown: object = None

    def draw(self, playback: Playback, frame: Frame, camera: Camera) -> None:
        screen, placement = self._screen, playback.placement
        corner = placement.terrain.bounds[:2]
        if placement is not self._terrain_shown:
            self._terrain.show(terrain_shapes(placement.terrain, placement.goal), corner)
            self._terrain_shown = placement
        if (overlay := (screen.overlay_of(playback), screen.senses_only)) != self._overlay_shown:
            self._overlay.show(screen.overlay_shapes(playback), corner)
            self._overlay_shown = overlay
        self._moving.show(screen.moving_shapes(playback, frame), corner)
        if not screen.senses_only:
            self._terrain.draw(camera)
        self._overlay.draw(camera)
        self._moving.draw(camera)
