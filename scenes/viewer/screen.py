"""What the window is showing, and how it answers the pointer. It knows nothing of pyglet."""

import time

import numpy as np

from scenes.picture.camera import Bounds
from scenes.picture.legend import LINE_HEIGHT
from scenes.viewer import bars, timeline
from scenes.viewer.lineup import Lineup
from scenes.viewer.live import LiveLineup, LiveRun
from scenes.viewer.playback import Playback
from scenes.viewer.replay import ReplayLineup
from scenes.viewer.sliders import Slider, has_track
from scenes.viewer.timeline import Timeline
from scenes.viewer.views import Views
from world.errors import UserError
from world.overlays import Overlay
from world.parameters import Value

_PANEL_WIDTHS = 240, 300
_FOOTER = 30 + LINE_HEIGHT
_NOTICE_SECONDS = 6


class Screen:
    """Positions are in pixels from the bottom left."""

    def __init__(self, lineup: Lineup[Playback], width: float, height: float) -> None:
        self.lineup = lineup
        self.width, self.height = width, height
        self.show_help, self.show_panels, self.senses_only = False, True, lineup.has_human
        self.show_overlay, self.show_truth = True, False
        self.paired = len(lineup.playbacks) > 1
        self.reason_height = bars.REASON if any(each.gives_reasons for each in lineup.playbacks) else 0
        self.foot = bars.BOTTOM_BAR + (timeline.HEIGHT if isinstance(lineup, ReplayLineup) else 0)
        self.sliders: list[Slider] = []
        self.held: Slider | str | None = None
        """What the pointer is dragging: a slider, "animat", "timeline" or "view"."""
        self.pointer = 0.0, 0.0
        self._scrubbed_to: float | None = None
        self.scrolls, self.overflows = [0.0, 0.0], [0.0, 0.0]
        self._notice, self._notice_ends = "", 0.0
        self.views = Views(lineup, self.area)
        self.views.frame_world(closely=self.senses_only)

    @property
    def area(self) -> Bounds:
        """The part of the window that shows the world."""
        left, right = _PANEL_WIDTHS if self.show_panels else (0, 0)
        top = self.height - bars.TOP_BAR - (bars.CAPTION if self.paired else 0) - self.reason_height
        return left, self.foot + _FOOTER, max(self.width - right, left + 100), top

    @property
    def timeline(self) -> Timeline | None:
        lineup = self.lineup
        return Timeline(lineup, self.width, bars.BOTTOM_BAR) if isinstance(lineup, ReplayLineup) else None

    def advance(self, seconds: float) -> None:
        """Time stands still while an animat is held, and follows the pointer along the timeline."""
        if self._scrubbed_to is not None and self.timeline:
            tick, self._scrubbed_to = self.timeline.tick_at(self._scrubbed_to), None
            self.timeline.lineup.seek(tick)
        elif self.held not in ("animat", "timeline"):
            extent = self.lineup.focused.extent
            self.lineup.advance(seconds)
            if self.lineup.focused.extent != extent:  # a server has begun a run in another world
                self.views.frame_world(closely=False)

    def lay_out(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.views.lay_out(self.area)

    def notify(self, message: str) -> None:
        self._notice, self._notice_ends = message, time.monotonic() + _NOTICE_SECONDS

    @property
    def notice(self) -> str:
        return self._notice if time.monotonic() < self._notice_ends else ""

    def hover(self, x: float, y: float) -> None:
        self.pointer = x, y

    def press(self, x: float, y: float) -> None:
        if self.show_help:
            self.show_help = False
        elif self.timeline and self.timeline.holds(y):
            self.held, self._scrubbed_to = "timeline", x
        elif slider := self.slider_at(x, y):
            if has_track(slider.parameter):
                self.held = slider
                self._set(slider, slider.value_at(x))
            else:
                self._set(slider, slider.next_value(self.lineup.focused.settings[slider.parameter.key]))
        elif (view := self.views.at(x, y)) is not None:
            self.lineup.focus = view
            frame, camera = self.lineup.shown_frames()[view], self.views.camera(view)
            distances = np.hypot(*(camera.to_screen(frame.poses[:, :2]) - (x, y)).T)
            self.held = "animat" if distances.min() <= frame.radius * camera.zoom + 6 else "view"
            if self.held == "animat":
                self.lineup.focused.select(int(distances.argmin()))

    def drag(self, x: float, y: float, dx: float, dy: float) -> None:
        if isinstance(self.held, Slider):
            self._set(self.held, self.held.value_at(x))
        elif self.held == "timeline":
            self._scrubbed_to = x
        elif self.held == "animat" and self.lineup.focused.billing.game:
            self.notify("In a game only the animat's own actions move it.")
        elif self.held == "animat" and isinstance(run := self.lineup.focused, LiveRun):
            run.move_selected(*self.views.camera(self.lineup.focus).to_world(x, y))
        elif self.held == "view":
            self.views.pan(dx, dy)

    def scroll(self, x: float, y: float, notches: float) -> None:
        if (view := self.views.at(x, y)) is not None:
            self.views.zoom_at(view, x, y, notches)
        elif not self.area[0] <= x <= self.area[2]:
            side = int(x > self.area[0])
            self.scrolls[side] = min(max(self.scrolls[side] - 34 * notches, 0), self.overflows[side])

    def slider_at(self, x: float, y: float) -> Slider | None:
        return next((slider for slider in self.sliders if slider.holds(x, y)), None)

    def _set(self, slider: Slider, value: Value) -> None:
        assert isinstance(self.lineup, LiveLineup), "only live runs have sliders"
        try:
            self.lineup.set_value(slider.parameter.key, value)
        except UserError as error:
            self.notify(str(error))

    def overlay_of(self, playback: Playback) -> Overlay | None:
        return playback.survey.overlay if self.show_overlay else None

    def reveals(self, playback: Playback) -> bool:
        """Whether to show what a game hides from its player. Its end gives that away."""
        return self.show_truth != (playback.outcome is not None)
