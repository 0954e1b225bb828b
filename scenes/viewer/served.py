"""Runs that a server hosts. They are only watched: their agents would not expect them to be meddled with."""

from collections.abc import Mapping
from dataclasses import replace

from scenes.frame import Frame
from scenes.remote.gallery import Gallery, Sight
from scenes.remote.host import Host
from scenes.viewer.controls import SERVED_CONTROLS
from scenes.viewer.lineup import Lineup
from scenes.viewer.playback import Playback, Survey
from world.parameters import Value
from world.percepts import Thought

_ENDING_TICKS = 20  # for which an ending stays in view, when the next run is waiting


class ServedRun(Playback):
    controls, after_the_end = SERVED_CONTROLS, "The next agent to join is shown here"

    def __init__(self, sight: Sight) -> None:
        super().__init__(sight.billing, sight.scenery, foreign=True)
        self._sight = self._coming = sight
        self._refresh()
        self._remember(self.frame)

    @property
    def finished(self) -> bool:
        return self.outcome is not None

    @property
    def outcome(self) -> str | None:
        return self._sight.outcome

    @property
    def shortfall(self) -> str:
        return self._sight.shortfall

    @property
    def settings(self) -> Mapping[str, Value]:
        return self._sight.settings

    def show(self, sight: Sight) -> None:
        self._coming = sight
        self.step()
        if sight.outcome:
            self._refresh()

    def stand_still(self) -> None:
        self._earlier = self.frame

    def _advance(self) -> None:
        self._sight = self._coming

    def _present_frame(self) -> Frame:
        return replace(self._sight.frame, selected=self.selected)

    def _new_survey(self) -> Survey:
        sight = self._sight
        return Survey(sight.frame.tick, lambda: sight.overlay, lambda: sight.measures)


class ServedLineup(Lineup[ServedRun]):
    def __init__(self, host: Host, gallery: Gallery, address: str) -> None:
        first = Sight.of(host.preview)
        waiting = Thought(reason=f"Waiting for an agent: animats connect {address}")
        super().__init__([ServedRun(first._replace(frame=replace(first.frame, thought=waiting)))])
        self._host, self._sights, self._ending_age = host, gallery.sights, 0

    @property
    def finished(self) -> bool:
        return self._host.finished.is_set() and self._sights.empty()

    def step(self) -> None:
        run = self.focused
        self._ending_age = self._ending_age + 1 if run.finished else 0
        if self._sights.empty() or 0 < self._ending_age < _ENDING_TICKS:
            run.stand_still()
        elif (sight := self._sights.get()).billing is run.billing:
            run.show(sight)
        else:
            self.playbacks = [ServedRun(sight)]
