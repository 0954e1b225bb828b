"""The way from the thread of a hosted run to a window, which never touches the run itself."""

import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from scenes.frame import Frame
from scenes.games.kind import Measured
from scenes.results import shortfall_of
from scenes.scenery import Billing, Scenery
from scenes.take import Take
from world.overlays import Overlay
from world.parameters import Value

_MOST_AHEAD = 16  # ticks
_SURVEY_SECONDS = 0.2


class Sight(NamedTuple):
    """A run at one tick."""

    billing: Billing
    scenery: Scenery
    settings: Mapping[str, Value]
    frame: Frame
    overlay: Overlay | None
    measures: Measured
    outcome: str | None
    shortfall: str

    @classmethod
    def of(cls, take: Take) -> "Sight":
        assert take.scenery, "only a run with a body is watched"
        outcome = str(take.result["outcome"]) if take.result else None
        survey, ending = (take.overlay(0), take.measures()), (outcome, shortfall_of(take.result))
        return cls(take.billing, take.scenery, take.scene.values, take.frame(), *survey, *ending)


class Gallery:
    """It shows one run at a time, and holds that run to the pace of the window."""

    def __init__(self) -> None:
        self.sights: queue.Queue[Sight] = queue.Queue(_MOST_AHEAD)
        self._taken = threading.Lock()
        self._latest: Sight | None = None
        self._survey_due = 0.0

    def claim(self) -> bool:
        """Whether the caller's run is the one that is shown, until it calls `release`."""
        return self._taken.acquire(blocking=False)

    def release(self) -> None:
        self._latest = None
        self._taken.release()

    def show(self, take: Take, is_abandoned: Callable[[], bool]) -> None:
        if self._latest and not take.result and monotonic() < self._survey_due:
            self._latest = self._latest._replace(frame=take.frame())
        else:
            self._latest, self._survey_due = Sight.of(take), monotonic() + _SURVEY_SECONDS
        while not is_abandoned():
            with suppress(queue.Full):
                return self.sights.put(self._latest, timeout=0.1)
        return None
