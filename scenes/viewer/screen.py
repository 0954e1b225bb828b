"""What the window shows and how it answers the pointer. It knows nothing of pyglet."""

import math
import time
from dataclasses import replace

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.camera import Bounds, Camera
from scenes.picture.shapes import Shape, panel
from scenes.picture.terrain_view import scale_bar
from scenes.picture.world_view import frame_shapes, sensed_shapes, trail_shapes
from scenes.viewer import bars
from scenes.viewer.column import Column
from scenes.viewer.mind import add_mind, legend
from scenes.viewer.playback import Playback
from scenes.viewer.sliders import Slider, add_sliders, has_track
from world.errors import UserError
from world.parameters import Value
from world.percepts import Touch

_PANEL_WIDTHS = 240, 300
_FOOTER = 30
_FOLLOW_ZOOM = 70.0
_SMALLEST_BODY = 3.0  # pixels of radius; a world that would make it smaller opens following the animat
_NOTICE_SECONDS = 6


class Screen:
    """Positions are in pixels from the bottom left."""

    def __init__(self, playback: Playback, width: float, height: float) -> None:
        self.playback = playback
        self.width, self.height = width, height
        self.show_help, self.show_panels, self.senses_only = False, True, playback.is_human
        self.sliders: list[Slider] = []
        self.held: Slider | str | None = None
        """What the pointer is dragging: a slider, "animat" or "view"."""
        self._pointer = 0.0, 0.0
        self._scrolls, self._overflows = [0.0, 0.0], [0.0, 0.0]
        self._notice, self._notice_ends = "", 0.0
        self.frame_world()

    @property
    def view(self) -> Bounds:
        """The part of the window that shows the world."""
        left, right = _PANEL_WIDTHS if self.show_panels else (0, 0)
        return (
            left,
            bars.BOTTOM_BAR + _FOOTER,
            max(self.width - right, left + 100),
            self.height - bars.TOP_BAR,
        )

    def frame_world(self) -> None:
        self.fit()
        if self.senses_only or self.camera.zoom * self.playback.frame.radius < _SMALLEST_BODY:
            self.toggle_follow()

    def fit(self) -> None:
        left, bottom, right, top = self.view
        bounds = self.playback.simulation.runs[0].placement.terrain.bounds
        self.camera = Camera.fitting(bounds, (left + 20, bottom + 8, right - 20, max(top - 20, bottom + 50)))
        self.following, self._fitted, self._widest_zoom = False, True, self.camera.zoom / 4

    def lay_out(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        if self._fitted:
            self.fit()

    def toggle_follow(self) -> None:
        self.following, self._fitted = not self.following, False
        if self.following:
            zoom = _FOLLOW_ZOOM * 0.2 / self.playback.frame.radius
            self.camera = replace(self.camera, zoom=max(self.camera.zoom, zoom))

    def track(self, frame: Frame) -> None:
        if self.following and self.held != "animat":
            (left, bottom, right, top), (x, y, _) = self.view, frame.poses[frame.selected]
            self.camera = Camera(x, y, self.camera.zoom, (left + right) / 2, (bottom + top) / 2)

    def pan(self, dx: float, dy: float) -> None:
        self.camera = replace(
            self.camera, screen_x=self.camera.screen_x + dx, screen_y=self.camera.screen_y + dy
        )
        self.following = self._fitted = False

    def notify(self, message: str) -> None:
        self._notice, self._notice_ends = message, time.monotonic() + _NOTICE_SECONDS

    def hover(self, x: float, y: float) -> None:
        self._pointer = x, y

    def press(self, x: float, y: float) -> None:
        if self.show_help:
            self.show_help = False
        elif slider := self._slider_at(x, y):
            if has_track(slider.parameter):
                self.held = slider
                self._set(slider, slider.value_at(x))
            else:
                self._set(slider, slider.next_value(self.playback.scene.settings[slider.parameter]))
        elif self.view[0] <= x <= self.view[2]:
            frame = self.playback.shown_frame()
            distances = np.hypot(*(self.camera.to_screen(frame.poses[:, :2]) - (x, y)).T)
            self.held = "animat" if distances.min() <= frame.radius * self.camera.zoom + 6 else "view"
            if self.held == "animat":
                self.playback.select(int(distances.argmin()))

    def drag(self, x: float, y: float, dx: float, dy: float) -> None:
        if isinstance(self.held, Slider):
            self._set(self.held, self.held.value_at(x))
        elif self.held == "animat":
            self.playback.move_selected(*self.camera.to_world(x, y))
        elif self.held == "view":
            self.pan(dx, dy)

    def scroll(self, x: float, y: float, notches: float) -> None:
        if self.view[0] <= x <= self.view[2]:
            zoom = min(max(self.camera.zoom * math.pow(1.2, notches), self._widest_zoom), 2000)
            self.camera, self._fitted = Camera(*self.camera.to_world(x, y), zoom, x, y), False
        else:
            side = int(x > self.view[0])
            self._scrolls[side] = min(max(self._scrolls[side] - 34 * notches, 0), self._overflows[side])

    def _slider_at(self, x: float, y: float) -> Slider | None:
        return next((slider for slider in self.sliders if slider.holds(x, y)), None)

    def _set(self, slider: Slider, value: Value) -> None:
        try:
            self.playback.set_value(slider.parameter.key, value)
        except UserError as error:
            self.notify(str(error))

    def moving_shapes(self, frame: Frame) -> list[Shape]:
        """In metres."""
        if self.senses_only:
            return sensed_shapes(frame, list(self.playback.echoes))
        path = np.array([*list(self.playback.trail)[:-1], frame.poses[:, :2]])
        return trail_shapes(path) + frame_shapes(frame)

    def interface_shapes(self) -> list[Shape]:
        """The bars and panels, in pixels."""
        left, bottom, right, top = self.view
        y = bottom - _FOOTER / 2
        kinds = [(touch.name.lower(), palette.WHISKERS[touch]) for touch in Touch if touch != Touch.NOTHING]
        shapes: list[Shape] = [panel(left, bars.BOTTOM_BAR, right, bottom, palette.BACKDROP)]
        shapes += scale_bar(self.camera, right - 20, y)
        if right - left > 520:
            shapes += legend([("felt", palette.ACCENT)] if self.senses_only else kinds, left + 20, y)
        self.sliders = []
        if self.show_panels:
            settings = Column((0, bars.BOTTOM_BAR, left, top), self._scrolls[0])
            mind = Column((right, bars.BOTTOM_BAR, self.width, top), self._scrolls[1])
            self.sliders = add_sliders(settings, self.playback.scene)
            add_mind(mind, self.playback)
            self._overflows = [settings.overflow, mind.overflow]
            self._scrolls = list(map(min, self._scrolls, self._overflows))
            shapes += settings.finish() + mind.finish()
        return (
            shapes
            + bars.top_bar(self.playback, self.width, self.height)
            + bars.bottom_bar(self.message(), self.width)
        )

    def card_shapes(self) -> list[Shape]:
        """What covers all the rest, in pixels."""
        if self.show_help:
            return bars.help_card(self.width, self.height)
        result = self.playback.simulation.results.get(0)
        return bars.ending_card(str(result["outcome"]), self.view) if result else []

    def message(self) -> str:
        if time.monotonic() < self._notice_ends:
            return self._notice
        if slider := self._slider_at(*self._pointer):
            return f"{slider.parameter.key}: {slider.parameter.help}"
        return (
            "Drive with the arrow keys. V shows the true world."
            if self.playback.is_human
            else self.playback.scene.about
        )
