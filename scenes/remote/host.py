"""Hosting a scene: each agent that joins gets its own run, seed and recording."""

import secrets
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from scenes.definition.limits import MAX_SEED
from scenes.definition.scene import Scene
from scenes.recording.recorder import Recorder
from scenes.remote.connection import Connection, encoded, sanitized
from scenes.remote.handshake import welcome_to
from scenes.remote.hosted_run import FROM_REPORTS, hosted_run
from scenes.remote.limits import Limits
from scenes.remote.messages import Join
from scenes.remote.spectator import SpectatorFeed
from scenes.simulation.episode import Episode
from scenes.simulation.results import Result
from world.core.errors import UserError
from world.core.files import free_names
from world.core.rng import stream_seed


class RunReport(NamedTuple):
    """How a hosted run ended, as it is announced to the user of the server."""

    number: int
    """Runs count from 1, in the order in which their agents joined."""
    result: Result | None
    recording: Path | None
    failure: str
    """If there is no result, what went wrong on the server."""


class Host:
    """Gives each agent that joins a run of one scene, and calls `announce` when each ends.

    Without a `seed`, each run draws its own from the system, so no run reveals anything of another. A `seed`
    is used for every run, so agents are told neither it nor anything derived from it, unless `share_seed`.

    The first run is recorded into `record`, and later ones into numbered files that do not exist yet.
    """

    def __init__(
        self,
        scene: Scene,
        announce: Callable[[RunReport], None],
        limits: Limits,
        seed: int | None = None,
        runs: int | None = None,
        record: Path | None = None,
        overwrite: bool = False,
        spectator: SpectatorFeed | None = None,
        share_seed: bool = False,
    ) -> None:
        self._hides_seed = seed is not None and not share_seed
        self.limits, self._scene, self._announce, self._spectator = limits, scene, announce, spectator
        self._seed, self._runs, self._record, self._overwrite = seed, runs, record, overwrite
        self._next_seed = self._draw_seed()
        self.preview = Episode(scene, self._next_seed, "none yet").session
        """The first run's world. Building it reveals a mistake in the scene before any agent connects."""
        self._welcome = encoded(welcome_to(scene, limits))
        self._started = self._ended = 0
        self._later_paths = (
            (path for path in free_names(record) if path != record) if record else repeat(None)
        )
        # Runs share cached geometry, which shapely prepares on first use and cannot guard itself.
        self._start_lock, self._end_lock = threading.Lock(), threading.Lock()
        self.finished = threading.Event()
        """Set once as many runs have ended as were asked for."""

    def serve(self, connection: Connection) -> Result:
        """Welcome an admitted agent, host its run, and return the result to send to it.

        If there is no result, it raises a UserError whose text is safe to send.
        """
        connection.send(self._welcome)
        join = Join.read(connection.receive())
        with self._start_lock:
            if self._started == self._runs:
                raise UserError("the server has begun all the runs that it was asked to host")
            self._started += 1
            number, seed, self._next_seed = self._started, self._next_seed, self._draw_seed()
            path = self._record if number == 1 else next(self._later_paths)
        result, failure, overwrite = None, "", self._overwrite and number == 1
        try:
            result, path = self._play(connection, join, seed, path, overwrite)
        except Exception as error:
            failure = str(error) if isinstance(error, UserError) else traceback.format_exc()
            path = path if path and path.is_file() and not overwrite else None
        self._end(RunReport(number, result, path, failure))
        if not result:  # the cause may name the map or the seed
            raise UserError("the run has failed on the server, through no fault of the agent")
        return {**result, "seed": None} if self._hides_seed else result

    def _play(
        self, connection: Connection, join: Join, seed: int, path: Path | None, overwrite: bool
    ) -> tuple[Result, Path | None]:
        """Host one run. Returns its result and the path of its recording."""
        with ExitStack() as stack:
            with self._start_lock:
                episode = Episode(self._scene, seed, sanitized(join.name).strip() or Join().name)
                recorder = stack.enter_context(Recorder(episode.session, path, overwrite)) if path else None
            if self._hides_seed:  # a hash of a short seed is reversed by trying 0, 1, 2 and so on
                episode.seeds = [stream_seed(0, "agent", animat) for animat in range(episode.session.animats)]
            if spectator := self._spectator if self._spectator and self._spectator.claim() else None:
                stack.callback(spectator.release)
            result = hosted_run(episode, connection, join.reports, recorder, spectator).play()
            for key in FROM_REPORTS:  # a recording's result holds only what verifying can reproduce
                episode.session.stop().pop(key, None)
        return result, recorder.path if recorder else None

    def _end(self, report: RunReport) -> None:
        with self._end_lock:
            self._ended += 1
            try:
                self._announce(report)
            finally:
                if self._ended == self._runs:
                    self.finished.set()

    def _draw_seed(self) -> int:
        return secrets.randbelow(MAX_SEED + 1) if self._seed is None else self._seed
