"""A run being watched, live or from a recording, with its recent past."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from functools import cached_property

from scenes.frame import Frame
from scenes.games.kind import Measured
from scenes.picture.camera import Bounds
from scenes.picture.composition import trail_ticks
from scenes.picture.maze_cards import extent
from scenes.scenery import Billing, Scenery
from world.arrays import Floats
from world.overlays import Overlay
from world.parameters import Value
from world.percepts import FORWARD, Touch

PLOT_TICKS = 120
_ECHO_TICKS = 400


class Survey:
    """What is too costly to work out at every tick. Each part is fetched when it is first wanted."""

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
    frame: Frame
    survey: Survey
    controls: tuple[tuple[str, str], ...]
    """The keys of this kind of run, and what they do."""
    after_the_end: str
    """What the watcher can do or expect then."""

    def __init__(self, billing: Billing, scenery: Scenery, foreign: bool) -> None:
        self.gives_reasons = foreign or bool(billing.game)
        self.billing, self.scenery, self.selected = billing, scenery, 0
        self.trail: deque[Floats] = deque(maxlen=trail_ticks(len(scenery.starts)))
        self.echoes: deque[Floats] = deque(maxlen=_ECHO_TICKS)
        """The points that the selected animat felt at each recent tick."""
        self.speeds: deque[tuple[float, float, float]] = deque(maxlen=PLOT_TICKS)
        """Its requested, smoothed and true speed at each recent tick."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether there is no later tick."""

    @property
    @abstractmethod
    def outcome(self) -> str | None:
        """How the run ended, once that is in view."""

    @property
    def shortfall(self) -> str:
        """The reason for the outcome, if that is blocked."""
        return ""

    @property
    @abstractmethod
    def settings(self) -> Mapping[str, Value]: ...

    @abstractmethod
    def _advance(self) -> None: ...

    @abstractmethod
    def _present_frame(self) -> Frame: ...

    @abstractmethod
    def _new_survey(self) -> Survey: ...

    @property
    def extent(self) -> Bounds:
        return extent(self.scenery.terrain.bounds, self.frame.graph)

    def step(self) -> None:
        if not self.finished:
            self._advance()
            self._earlier, self.frame = self.frame, self._present_frame()
            self._remember(self.frame)

    def eased(self, share: float) -> Frame:
        """The picture at `share` of the way from the tick before to the latest."""
        return self.frame if self.finished else self.frame.eased_from(self._earlier, share)

    def renew_survey(self) -> None:
        if self.survey.tick != self.frame.tick:
            self.survey = self._new_survey()

    def select(self, animat: int) -> None:
        if (animat := animat % len(self.frame.poses)) != self.selected:
            self.selected = animat
            self.echoes.clear()
            self.speeds.clear()
            self._refresh()

    def _refresh(self) -> None:
        self._earlier = self.frame = self._present_frame()
        self.survey = self._new_survey()

    def _remember(self, frame: Frame) -> None:
        if frame.carried:
            self.trail.clear()
            self.echoes.clear()
        row = self.selected
        self.trail.append(frame.poses[:, :2])
        self.echoes.append(frame.tips()[row][frame.touched[row] != Touch.NOTHING])
        self.speeds.append((frame.requests[row, FORWARD], frame.commands[row, FORWARD], frame.speeds[row]))
