"""The part of the window that shows the world: a view for each run, all under one camera."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scenes.picture.camera import Bounds, Camera, enclosing
from scenes.viewer.lineup import Lineup
from scenes.viewer.playback import Playback

GAP = 2
_FOLLOW_ZOOM = 70.0
_SMALLEST_BODY = 3.0  # pixels of radius; a world that would make it smaller opens following the animat


class Views:
    """Positions are in pixels from the window's bottom left."""

    def __init__(self, lineup: Lineup[Playback], area: Bounds) -> None:
        self._lineup = lineup
        self.following, self._fitted = False, True
        self.lay_out(area)

    def lay_out(self, area: Bounds) -> None:
        left, bottom, right, top = area
        edges = np.linspace(left, right + GAP, len(self._lineup.playbacks) + 1).round().tolist()
        self.bounds: list[Bounds] = [(start, bottom, end - GAP, top) for start, end in pairwise(edges)]
        if self._fitted:
            self.fit()

    def at(self, x: float, y: float) -> int | None:
        """The view that holds a point, or has it in its caption."""
        for number, (left, bottom, right, _) in enumerate(self.bounds):
            if left <= x <= right + GAP and bottom <= y:
                return number
        return None

    def camera(self, view: int) -> Camera:
        """All views show the same place, unless each is following its own animat."""
        left, bottom, right, top = self.bounds[view]
        x, y = self._centres[view]
        return Camera(x, y, self.zoom, (left + right) / 2, (bottom + top) / 2)

    def fit(self) -> None:
        left, bottom, right, top = self.bounds[0]
        world = enclosing(playback.extent for playback in self._lineup.playbacks)
        room = left + 20, bottom + 14, max(right - 20, left + 40), max(top - 14, bottom + 50)
        camera = Camera.fitting(world, room)
        self._look_at(camera.x, camera.y)
        self.zoom, self._widest_zoom = camera.zoom, camera.zoom / 4
        self._fitted = True

    def frame_world(self, closely: bool) -> None:
        self.fit()
        if closely or self.zoom * self._lineup.focused.frame.radius < _SMALLEST_BODY:
            self.toggle_follow()

    def toggle_follow(self) -> None:
        if self.following:
            self.pan(0, 0)
        else:
            self.following, self._fitted = True, False
            self.zoom = max(self.zoom, _FOLLOW_ZOOM * 0.2 / self._lineup.focused.frame.radius)

    def track(self) -> None:
        if self.following:
            frames = self._lineup.shown_frames()
            self._centres = [
                (frame.poses[frame.selected, 0], frame.poses[frame.selected, 1]) for frame in frames
            ]

    def pan(self, dx: float, dy: float) -> None:
        x, y = self._centres[self._lineup.focus]
        self._look_at(x - dx / self.zoom, y - dy / self.zoom)

    def zoom_at(self, view: int, x: float, y: float, notches: float) -> None:
        """What lies under the pointer stays there, unless the views are following."""
        pointed_at = self.camera(view).to_world(x, y)
        self.zoom = min(max(self.zoom * math.pow(1.2, notches), self._widest_zoom), 2000)
        if not self.following:
            camera = self.camera(view)
            anchored = replace(camera, x=pointed_at[0], y=pointed_at[1], screen_x=x, screen_y=y)
            self._look_at(*anchored.to_world(camera.screen_x, camera.screen_y))

    def _look_at(self, x: float, y: float) -> None:
        self._centres = [(x, y)] * len(self.bounds)
        self.following = self._fitted = False
