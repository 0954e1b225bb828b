"""The base classes of what the viewer plays: one run, and a group of runs on a shared clock."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from functools import cached_property

from scenes.frame import Frame
from scenes.games.kind import Measured
from scenes.picture.camera import Bounds
from scenes.picture.composition import trail_ticks
from scenes.picture.maze_cards import picture_bounds
from scenes.scenery import Billing, Scenery
from world.arrays import Floats
from world.overlays import Overlay
from world.parameters import Value
from world.percepts import FORWARD, Touch

PLOT_TICKS = 120
_HIT_POINT_TICKS = 400


class LazySnapshot:
    """The overlay and the measures, which are too costly to compute at every tick.

    Each is fetched when it is first read, and then kept.
    """

    def __init__(
        self, tick: int, overlay: Callable[[], Overlay | None], measures: Callable[[], Measured]
    ) -> None:
        self.tick, self._overlay, self._measures = tick, overlay, measures

    @cached_property
    def overlay(self) -> Overlay | None:
        return self._overlay()

    @cached_property
    def measures(self) -> Measured:
        return self._measures()


class Playback(ABC):
    """One run as the viewer shows it: the present frame and a short history.

    A subclass supplies the frames, from a simulation, a recording or a server.
    """

    frame: Frame
    snapshot: LazySnapshot
    controls: tuple[tuple[str, str], ...]
    """The keys for this kind of run and what they do, for the help card."""
    ending_hint: str
    """The hint on the ending card about what can happen next."""

    def __init__(self, billing: Billing, scenery: Scenery, foreign: bool) -> None:
        self.gives_reasons = foreign or bool(billing.game)
        """Whether the view needs a line for the brain's reasons."""
        self.billing, self.scenery, self.selected = billing, scenery, 0
        self.trail: deque[Floats] = deque(maxlen=trail_ticks(len(scenery.starts)))
        self.hit_points: deque[Floats] = deque(maxlen=_HIT_POINT_TICKS)
        """The points that the selected animat's whiskers hit at each recent tick."""
        self.speeds: deque[tuple[float, float, float]] = deque(maxlen=PLOT_TICKS)
        """The selected animat's requested, smoothed and true speed at each recent tick."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether there is no later tick."""

    @property
    @abstractmethod
    def outcome(self) -> str | None:
        """How the run ended, or None until playback has reached its end."""

    @property
    def shortfall(self) -> str:
        """The reason for the outcome, if that is blocked."""
        return ""

    @property
    @abstractmethod
    def settings(self) -> Mapping[str, Value]:
        """The values of the parameters at the present tick."""

    @abstractmethod
    def _advance(self) -> None:
        """Move the source of the frames on by one tick."""

    @abstractmethod
    def _current_frame(self) -> Frame:
        """The source's present frame."""

    @abstractmethod
    def _new_snapshot(self) -> LazySnapshot:
        """A snapshot of the source at its present tick."""

    @property
    def extent(self) -> Bounds:
        """The bounds, in metres, that a picture of the whole run must show."""
        return picture_bounds(self.scenery.terrain.bounds, self.frame.graph)

    def step(self) -> None:
        if not self.finished:
            self._advance()
            self._previous_frame, self.frame = self.frame, self._current_frame()
            self._add_to_history(self.frame)

    def interpolated(self, fraction: float) -> Frame:
        """The frame at `fraction` of the way from the previous tick to the latest."""
        return self.frame if self.finished else self.frame.eased_from(self._previous_frame, fraction)

    def refresh_snapshot(self) -> None:
        if self.snapshot.tick != self.frame.tick:
            self.snapshot = self._new_snapshot()

    def select(self, animat: int) -> None:
        if (animat := animat % len(self.frame.poses)) != self.selected:
            self.selected = animat
            self.hit_points.clear()
            self.speeds.clear()
            self._refresh()

    def _refresh(self) -> None:
        """Read the source again, after a change that should not be interpolated."""
        self._previous_frame = self.frame = self._current_frame()
        self.snapshot = self._new_snapshot()

    def _add_to_history(self, frame: Frame) -> None:
        if frame.carried:
            self.trail.clear()
            self.hit_points.clear()
        row = self.selected
        self.trail.append(frame.poses[:, :2])
        self.hit_points.append(frame.tips()[row][frame.touched[row] != Touch.NOTHING])
        self.speeds.append((frame.requests[row, FORWARD], frame.commands[row, FORWARD], frame.speeds[row]))
