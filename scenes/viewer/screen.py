"""What the window shows and how it answers the pointer. It knows nothing of pyglet."""

import time

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.legend import LINE_HEIGHT, Entry, legend, stacked, wrapped
from scenes.picture.maze_cards import maze_cards
from scenes.picture.overlay_view import belief_shapes, overlay_legend, overlay_shapes
from scenes.picture.shapes import Shape, panel
from scenes.picture.terrain_view import scale_bar
from scenes.picture.world_view import frame_shapes, sensed_shapes, trail_shapes
from scenes.viewer import bars, timeline
from scenes.viewer.column import Column
from scenes.viewer.lineup import Lineup
from scenes.viewer.live import LiveLineup, LiveRun
from scenes.viewer.mind import add_mind
from scenes.viewer.playback import Playback
from scenes.viewer.replay import Replay, ReplayLineup
from scenes.viewer.sliders import Slider, add_sliders, has_track
from scenes.viewer.timeline import Timeline
from scenes.viewer.views import GAP, Views
from world.errors import UserError
from world.overlays import Overlay
from world.parameters import Value
from world.percepts import Touch

_PANEL_WIDTHS = 240, 300
_FOOTER = 30 + LINE_HEIGHT
_NOTICE_SECONDS = 6
_WHISKER_LEGEND = [
    Entry(("whisker on " if touch == Touch.WALL else "") + touch.name.lower(), colour)
    for touch, colour in palette.WHISKERS.items()
    if touch != Touch.NOTHING
]


class Screen:
    """Positions are in pixels from the bottom left."""

    def __init__(self, lineup: Lineup[Playback], width: float, height: float) -> None:
        self.lineup = lineup
        self.width, self.height = width, height
        self.show_help, self.show_panels, self.senses_only = False, True, lineup.has_human
        self.show_overlay, self.show_truth = True, False
        self._paired = len(lineup.playbacks) > 1
        self._reason_height = bars.REASON if any(each.gives_reasons for each in lineup.playbacks) else 0
        self._foot = bars.BOTTOM_BAR + (timeline.HEIGHT if isinstance(lineup, ReplayLineup) else 0)
        self.sliders: list[Slider] = []
        self.held: Slider | str | None = None
        """What the pointer is dragging: a slider, "animat", "timeline" or "view"."""
        self._pointer = 0.0, 0.0
        self._scrubbed_to: float | None = None
        self._scrolls, self._overflows = [0.0, 0.0], [0.0, 0.0]
        self._notice, self._notice_ends = "", 0.0
        self.views = Views(lineup, self.area)
        self.views.frame_world(closely=self.senses_only)

    @property
    def area(self) -> Bounds:
        """The part of the window that shows the world."""
        left, right = _PANEL_WIDTHS if self.show_panels else (0, 0)
        top = self.height - bars.TOP_BAR - (bars.CAPTION if self._paired else 0) - self._reason_height
        return left, self._foot + _FOOTER, max(self.width - right, left + 100), top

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

    def hover(self, x: float, y: float) -> None:
        self._pointer = x, y

    def press(self, x: float, y: float) -> None:
        if self.show_help:
            self.show_help = False
        elif self.timeline and self.timeline.holds(y):
            self.held, self._scrubbed_to = "timeline", x
        elif slider := self._slider_at(x, y):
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
            self._scrolls[side] = min(max(self._scrolls[side] - 34 * notches, 0), self._overflows[side])

    def _slider_at(self, x: float, y: float) -> Slider | None:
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

    def overlay_shapes(self, playback: Playback) -> list[Shape]:
        """In metres."""
        world, overlay = playback.scenery.terrain.bounds, self.overlay_of(playback)
        cards = maze_cards(world, overlay, playback.frame.graph if self.reveals(playback) else None)
        if not overlay:
            return cards
        return (belief_shapes(overlay) if self.senses_only else overlay_shapes(overlay, world)) + cards

    def moving_shapes(self, playback: Playback, frame: Frame) -> list[Shape]:
        """In metres."""
        if self.senses_only:
            overlay = self.overlay_of(playback)
            return sensed_shapes(frame, [] if overlay and overlay.marks.size else list(playback.echoes))
        path = np.array([*list(playback.trail)[:-1], frame.poses[:, :2]])
        return trail_shapes(path) + frame_shapes(frame, self.reveals(playback))

    def interface_shapes(self) -> list[Shape]:
        """The bars and panels, in pixels."""
        self.sliders = []
        return [
            *(self._caption_shapes() if self._paired else []),
            *self._reason_shapes(),
            *self._footer_shapes(),
            *(self._panel_shapes() if self.show_panels else []),
            *(self.timeline.shapes() if self.timeline else []),
            *bars.top_bar(self.lineup, self.width, self.height),
            *bars.bottom_bar(self.message(), self.width),
        ]

    def _caption_shapes(self) -> list[Shape]:
        shapes: list[Shape] = []
        for playback, view in zip(self.lineup.playbacks, self.views.bounds, strict=True):
            left, bottom, right, top = *view[:3], view[3] + self._reason_height
            shapes += bars.caption(playback, (left, bottom, right, top), playback is self.lineup.focused)
            shapes.append(panel(right, bottom, right + GAP, top + bars.CAPTION, palette.PANEL))
        return shapes

    def _reason_shapes(self) -> list[Shape]:
        return [
            shape
            for playback, view in zip(self.lineup.playbacks, self.views.bounds, strict=True)
            for shape in bars.reason_bar(playback.frame.thought.reason, view)
            if playback.gives_reasons
        ]

    def _footer_shapes(self) -> list[Shape]:
        """The scale and the legends. In a narrow window they may cover the foot of the views."""
        left, bottom, right, _ = self.area
        y = self._foot + 15
        overlays = [overlay for playback in self.lineup.playbacks if (overlay := self.overlay_of(playback))]
        lines = wrapped(overlay_legend(overlays, alone=self.senses_only), right - left - 20)
        top = bottom + LINE_HEIGHT * max(len(lines) - 1, 0)
        shapes: list[Shape] = [panel(left, self._foot, right, top, palette.BACKDROP)]
        if right - left > 580 and not self.lineup.focused.billing.abstract:
            shapes += legend(
                [Entry("felt", palette.ACCENT)] if self.senses_only else _WHISKER_LEGEND, left + 20, y
            )
        return (
            shapes
            + stacked(lines, left + 20, y + LINE_HEIGHT)
            + scale_bar(self.views.camera(0), right - 20, y)
        )

    def _panel_shapes(self) -> list[Shape]:
        playback, top = self.lineup.focused, self.height - bars.TOP_BAR
        settings = Column((0, self._foot, self.area[0], top), self._scrolls[0])
        mind = Column((self.area[2], self._foot, self.width, top), self._scrolls[1])
        if isinstance(self.lineup, LiveLineup):
            self._add_sliders(settings, self.lineup)
        elif isinstance(playback, Replay):
            timeline.add_history(settings, playback)
        add_mind(mind, playback)
        self._overflows = [settings.overflow, mind.overflow]
        self._scrolls = list(map(min, self._scrolls, self._overflows))
        return settings.finish() + mind.finish()

    def _add_sliders(self, column: Column, lineup: LiveLineup) -> None:
        scene, shared = lineup.focused.scene, lineup.shared_keys
        groups = {"Parameters": scene.parameters}
        if self._paired:
            groups = {
                "This brain only": tuple(each for each in scene.parameters if each.key not in shared),
                "Both brains": tuple(each for each in scene.parameters if each.key in shared),
            }
        for title, parameters in groups.items():
            self.sliders += add_sliders(column, title, scene, parameters)

    def card_shapes(self) -> list[Shape]:
        """What covers all the rest, in pixels. Two runs tell their endings in their captions instead."""
        if self.show_help:
            return bars.help_card(self.width, self.height, self.lineup.focused)
        return [] if self._paired else bars.ending_card(self.lineup.focused, self.area)

    def message(self) -> str:
        if time.monotonic() < self._notice_ends:
            return self._notice
        if slider := self._slider_at(*self._pointer):
            return f"{slider.parameter.key}: {slider.parameter.help}"
        if self.timeline and self.timeline.holds(self._pointer[1]):
            return self.timeline.describe(self._pointer[0])
        if self._paired and self.lineup.finished and not self.timeline:
            return "Both runs have ended. R restarts, and N takes the next seed."
        if self.lineup.has_human:
            return "Drive with the arrow keys. V shows the true world."
        playback = self.lineup.focused
        if isinstance(playback, Replay) and playback.recording.note:
            return playback.recording.note
        if not self.reveals(playback) and (
            playback.frame.graph or any(prop.secret for prop in playback.frame.props)
        ):
            return f"T reveals the true world. {playback.billing.about}"
        return playback.billing.about
