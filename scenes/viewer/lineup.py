"""The runs in a window: one, or two with different brains, on one clock."""

import time
from collections.abc import Sequence

from animats import whiskers
from animats.brains import split_spec
from scenes.frame import Frame
from scenes.scene import COMMON_PARAMETERS, Scene
from scenes.viewer.playback import Playback
from world.parameters import Value
from world.percepts import TICK

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
_LONGEST_CATCH_UP = 0.04  # seconds of simulating between two pictures, so that the window stays responsive
_SURVEY_INTERVAL = 0.25  # seconds


class Lineup:
    def __init__(self, scenes: Sequence[Scene], seed: int) -> None:
        self.playbacks = [Playback(scene, seed) for scene in scenes]
        self.focus = 0
        """Which run the panels show."""
        self.paused = False
        self.speed: float = 1
        self._owed = self._survey_age = 0.0
        own_keys = {key for scene in scenes for key in split_spec(scene.spec)[1]}
        self.shared_keys = {parameter.key for parameter in COMMON_PARAMETERS} - own_keys
        """The parameters that change for all runs at once: all but those that tell the brains apart."""

    @property
    def focused(self) -> Playback:
        return self.playbacks[self.focus]

    @property
    def tick(self) -> int:
        return max(playback.frame.tick for playback in self.playbacks)

    @property
    def finished(self) -> bool:
        return all(playback.simulation.finished for playback in self.playbacks)

    @property
    def has_human(self) -> bool:
        return any(playback.is_human for playback in self.playbacks)

    def restart(self, seed: int) -> None:
        """Begin again, keeping any changed parameters. If one run cannot begin, none does."""
        self.playbacks = [Playback(playback.scene, seed) for playback in self.playbacks]
        self._owed = 0.0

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

    def set_value(self, key: str, value: Value) -> None:
        playbacks = self.playbacks if key in self.shared_keys else [self.focused]
        scenes = [playback.scene.with_values({key: value}) for playback in playbacks]
        for scene in scenes:
            whiskers.layout(scene.settings)  # refuses a count that does not suit a list of lengths
        for playback, scene in zip(playbacks, scenes, strict=True):
            playback.retune(scene)
