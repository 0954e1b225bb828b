"""One run on the server, whose decisions come over a link."""

import time
from typing import TYPE_CHECKING

from animats.brains.external import ExternalBrain, ExternalPlanner
from scenes.remote.connection import Connection, Fields, encoded, sanitized
from scenes.remote.game_codecs import GAME_CODECS
from scenes.remote.limits import max_cells
from scenes.remote.messages import Action, Report, is_bare_action
from scenes.remote.overlay_codec import Marks
from scenes.remote.percept_codec import write_body_rules, write_percepts
from scenes.remote.spectator import SpectatorFeed
from scenes.simulation.episode import Episode
from scenes.simulation.results import Result
from scenes.simulation.session import EmbodiedSession
from world.core.errors import UserError
from world.overlays import Overlay

if TYPE_CHECKING:
    from scenes.recording.recorder import Recorder

FROM_REPORTS = ("map_accuracy", "map_exact", "from_table", "from_search")
"""The measures that read a brain's mind, and so need a remote agent's report."""

_FREE_SECONDS = 0.005  # of work on one agent's marks
_REST = 4  # times the work beyond that


class HostedRun:
    def __init__(
        self,
        episode: Episode,
        link: Connection,
        reports: bool,
        recorder: "Recorder | None",
        spectator: SpectatorFeed | None,
    ) -> None:
        self._episode, self._session, self._external = episode, episode.session, episode.external
        self._link, self._recorder, self._spectator = link, recorder, spectator
        self._dialect = GAME_CODECS.get(self._session.scene.game)
        self._may_debrief = reports
        self._error = ""
        if isinstance(self._external, ExternalBrain):
            self._external.draw = self._draw

    def play(self) -> Result:
        """What the agent does wrong ends in a result. Only the server's own failures are raised."""
        session, link = self._session, self._link
        link.send(encoded(self._rules()))
        self._show()
        while not session.result:
            try:
                self._take_turn()
            except UserError as error:
                self._cut_short(error)
                break
            while self._episode.is_busy and not link.interruption:
                session.tick()
                if session.runner and session.result:
                    self._complete_measures(session.result)
                if self._recorder:
                    self._recorder.capture()
                self._show()
        return {**session.stop(), "error": self._error} if self._error else dict(session.stop())

    def _rules(self) -> Fields:
        session = self._session
        if self._dialect:
            rules = self._dialect.write_rules(self._episode.rules)
        else:
            assert isinstance(session, EmbodiedSession)
            rules = write_body_rules(session.scene.settings, session.simulation.animats.percept)
        seeds = list(map(str, self._episode.seeds))  # many JSON readers would round numbers of 64 bits
        watched = bool(self._recorder or self._spectator)
        return {"type": "rules", "rules": rules, "seeds": seeds, "watched": watched}

    def _percept(self) -> object:
        if self._dialect:
            return self._dialect.write_percept(self._episode.percept)
        assert isinstance(self._session, EmbodiedSession)
        return write_percepts(self._session.simulation.animats.percept)

    def _take_turn(self) -> None:
        self._link.send(encoded({"type": "percept", "percept": self._percept()}))
        message, self._external.reason = self._link.receive(), ""
        if not is_bare_action(message):
            self._take_extras(message)
        if self._dialect:
            self._episode.command(message["action"])
        elif isinstance(message["action"], list):
            self._episode.command(*message["action"])
        else:
            raise UserError("an action is a list with [forward, turn] for each animat")

    def _take_extras(self, message: Fields) -> None:
        began, given = time.thread_time(), Action.read(message)
        self._take_marks(given.marks)
        self._external.reason = sanitized(given.reason)
        if given.done and isinstance(self._external, ExternalBrain):
            self._external.done.update(range(self._session.animats))
        if (excess := time.thread_time() - began - _FREE_SECONDS) > 0:
            time.sleep(_REST * excess)  # all runs share one interpreter

    def _take_marks(self, marks: Marks | None) -> None:
        if marks:
            self._external.drawing = marks.overlay(max_cells(self._link.max_bytes))

    def _draw(self, animat: int) -> Overlay | None:
        """Marks are the first animat's. `map_accuracy` asks for them within the last tick, only once."""
        assert isinstance(self._session, EmbodiedSession)
        if animat:
            return None
        if not self._session.simulation.bodies.active[0] and "map_accuracy" in self._session.scene.measures:
            self._debrief()
        return self._external.drawing

    def _complete_measures(self, result: Result) -> None:
        if result.keys() & FROM_REPORTS:
            assert self._session.runner and isinstance(self._external, ExternalPlanner)
            external, report = self._external, self._debrief()
            external.from_table, external.from_search = report.from_table, report.from_search
            external.believed = report.maze.believed() if report.maze else None
            result.update(self._session.runner.standing())

    def _debrief(self) -> Report:
        """The run is over by now, so a report that fails is no forfeit."""
        if self._may_debrief:
            self._may_debrief = False
            self._link.send(encoded({"type": "debrief"}))
            try:
                report = Report.read(self._link.receive())
                self._take_marks(report.marks)
                return report
            except UserError as error:
                self._error = sanitized(error)
        return Report()

    def _cut_short(self, error: UserError) -> None:
        self._may_debrief, self._error = False, sanitized(error)
        result = self._session.stop()
        if not self._link.interruption:
            result["outcome"] = "forfeit"
        self._show()

    def _show(self) -> None:
        if self._spectator:
            self._spectator.show(self._session, lambda: bool(self._link.interruption))
