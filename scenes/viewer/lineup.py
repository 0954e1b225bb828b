"""The runs in a window: one or two, on one clock."""

import time
from collections.abc import Sequence
from typing import Generic, TypeVar

from scenes.frame import Frame
from scenes.viewer.playback import Playback
from world.percepts import TICK

AnyPlayback = TypeVar("AnyPlayback", bound=Playback, covariant=True)

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
_MAX_CATCH_UP = 0.04  # seconds of simulating between two pictures, so that the window stays responsive
_SNAPSHOT_INTERVAL = 0.25  # seconds


class RunGroup(Generic[AnyPlayback]):
    """The one or two runs in a window, played on a shared clock."""

    def __init__(self, playbacks: Sequence[AnyPlayback]) -> None:
        self.playbacks = playbacks
        self.focus = 0
        """The index of the run that the side panels show."""
        self.paused = False
        self.speed: float = 1
        self._ticks_due = self._snapshot_age = 0.0

    @property
    def focused(self) -> AnyPlayback:
        return self.playbacks[self.focus]

    @property
    def tick(self) -> int:
        return max(playback.frame.tick for playback in self.playbacks)

    @property
    def length(self) -> int | None:
        """The length of the progress bar in ticks. None for a game, which ends long before its tick limit."""
        return None if self.focused.billing.game else self.focused.billing.tick_limit

    @property
    def finished(self) -> bool:
        return all(playback.finished for playback in self.playbacks)

    @property
    def has_human(self) -> bool:
        return False

    @property
    def is_recording(self) -> bool:
        return False

    def advance(self, seconds: float) -> None:
        """Step as many ticks as are due after `seconds` of real time.

        Those that would take too long are dropped.
        """
        if not self.paused:
            self._ticks_due += seconds * self.speed / TICK
            deadline = time.perf_counter() + _MAX_CATCH_UP
            while self._ticks_due >= 1 and time.perf_counter() < deadline and not self.finished:
                self._ticks_due -= 1
                self.step()
            self._ticks_due %= 1
        self._snapshot_age += seconds
        if self._snapshot_age >= _SNAPSHOT_INTERVAL or self.paused or self.finished:
            self._snapshot_age = 0
            for playback in self.playbacks:
                playback.refresh_snapshot()

    def step(self) -> None:
        for playback in self.playbacks:
            playback.step()

    def shown_frames(self) -> list[Frame]:
        """The frame to draw for each run. While playing, it is interpolated between the last two ticks."""
        return [
            playback.frame if self.paused else playback.interpolated(self._ticks_due)
            for playback in self.playbacks
        ]

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]
