"""The way from the thread of a hosted run to a window, which never touches the run itself."""

import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from scenes.games.base import Measured
from scenes.simulation.frame import Frame
from scenes.simulation.results import shortfall_of
from scenes.simulation.scenery import RunInfo, Scenery
from scenes.simulation.session import Session
from world.overlays import Overlay
from world.parameters import Value

_MOST_AHEAD = 16  # ticks
_SURVEY_SECONDS = 0.2


class SpectatorUpdate(NamedTuple):
    """A run at one tick."""

    info: RunInfo
    scenery: Scenery
    settings: Mapping[str, Value]
    frame: Frame
    overlay: Overlay | None
    measures: Measured
    outcome: str | None
    shortfall: str

    @classmethod
    def of(cls, session: Session) -> "SpectatorUpdate":
        assert session.scenery, "only a run with a body is watched"
        outcome = str(session.result["outcome"]) if session.result else None
        survey, ending = (session.overlay(0), session.measures()), (outcome, shortfall_of(session.result))
        return cls(session.info, session.scenery, session.scene.values, session.frame(), *survey, *ending)


class SpectatorFeed:
    """It shows one run at a time, and holds that run to the pace of the window."""

    def __init__(self) -> None:
        self.updates: queue.Queue[SpectatorUpdate] = queue.Queue(_MOST_AHEAD)
        self._taken = threading.Lock()
        self._latest: SpectatorUpdate | None = None
        self._survey_due = 0.0

    def claim(self) -> bool:
        """Whether the caller's run is the one that is shown, until it calls `release`."""
        return self._taken.acquire(blocking=False)

    def release(self) -> None:
        self._latest = None
        self._taken.release()

    def show(self, session: Session, is_abandoned: Callable[[], bool]) -> None:
        if self._latest and not session.result and monotonic() < self._survey_due:
            self._latest = self._latest._replace(frame=session.frame())
        else:
            self._latest, self._survey_due = SpectatorUpdate.of(session), monotonic() + _SURVEY_SECONDS
        while not is_abandoned():
            with suppress(queue.Full):
                return self.updates.put(self._latest, timeout=0.1)
        return None
