"""The runs in a window: one or two, on one clock."""

import time
from collections.abc import Sequence
from typing import Generic, TypeVar

from scenes.frame import Frame
from scenes.viewer.playback import Playback
from world.percepts import TICK

Watched = TypeVar("Watched", bound=Playback, covariant=True)

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
_LONGEST_CATCH_UP = 0.04  # seconds of simulating between two pictures, so that the window stays responsive
_SURVEY_INTERVAL = 0.25  # seconds


class Lineup(Generic[Watched]):
    def __init__(self, playbacks: Sequence[Watched]) -> None:
        self.playbacks = playbacks
        self.focus = 0
        """Which run the panels show."""
        self.paused = False
        self.speed: float = 1
        self._owed = self._survey_age = 0.0

    @property
    def focused(self) -> Watched:
        return self.playbacks[self.focus]

    @property
    def tick(self) -> int:
        return max(playback.frame.tick for playback in self.playbacks)

    @property
    def length(self) -> int | None:
        """In ticks. A game ends by its own rules, long before its tick limit."""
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
        """Let real time pass."""
        if not self.paused:
            self._owed += seconds * self.speed / TICK
            deadline = time.perf_counter() + _LONGEST_CATCH_UP
            while self._owed >= 1 and time.perf_counter() < deadline and not self.finished:
                self._owed -= 1
                self.step()
            self._owed %= 1
        self._survey_age += seconds
        if self._survey_age >= _SURVEY_INTERVAL or self.paused or self.finished:
            self._survey_age = 0
            for playback in self.playbacks:
                playback.renew_survey()

    def step(self) -> None:
        for playback in self.playbacks:
            playback.step()

    def shown_frames(self) -> list[Frame]:
        """While playing, the picture glides from the tick before to the latest."""
        return [playback.frame if self.paused else playback.eased(self._owed) for playback in self.playbacks]

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]
