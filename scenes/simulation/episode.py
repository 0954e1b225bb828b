"""A run whose decisions are made outside, one step at a time."""

from dataclasses import replace
from typing import Any, cast

from animats.brains.base import ticks_a_decision
from animats.brains.external import ExternalBrain, ExternalPlanner
from animats.custom.base import Percept
from animats.custom.percepts import COMMAND_HINT, PerceptSplitter, as_command, body_of
from scenes.definition.brains import external_brain_for
from scenes.definition.scene import Scene
from scenes.games import GAMES
from scenes.scene_file import FilePath, scene_and_seed
from scenes.simulation.results import Result
from scenes.simulation.session import EmbodiedSession, Session
from world.core.errors import UserError
from world.core.rng import stream_seed


def with_external_brain(scene: Scene, name: str = "outside") -> Scene:
    """The scene with its brain taken out. Results give `name` as their brain."""
    if scene.brain.origin == "outside" and scene.spec == name:
        return scene  # a copy would have to build its terrain again
    return replace(scene, brain=external_brain_for(name, scene.game), spec=name)


def external_brain_of(session: Session) -> ExternalBrain | ExternalPlanner:
    if session.runner:
        return cast(ExternalPlanner, session.runner.planner)
    assert isinstance(session, EmbodiedSession)
    return cast(ExternalBrain, session.simulation.animats.brain)


class Episode:
    """Read `percept`, call `step`, and repeat until there is a `result`.

    It shows what a brain would be shown and no more, and the same decisions give the same result as in `run`.
    """

    def __init__(self, scene: FilePath | Scene, seed: int | None = None, name: str = "outside") -> None:
        scene, seed = scene_and_seed(scene, seed)
        self.session = Session.of(with_external_brain(scene, name), seed)
        self.external = external_brain_of(self.session)
        self.seeds = [
            stream_seed(self.session.seed, "brain", animat) for animat in range(self.session.animats)
        ]
        """What each animat's brain would seed its own random stream with."""
        self._due_at = 0
        self._splitter: tuple[Scene, PerceptSplitter] | None = None

    @property
    def rules(self) -> Any:
        """A game's rules, or else the `Body`."""
        return self.session.runner.game.rules if self.session.runner else body_of(self.session.scene.settings)

    @property
    def percept(self) -> Any:
        """A game's percept, or else a `Percept`. It does not change later."""
        return self.percepts[0]

    @property
    def percepts(self) -> list[Any]:
        """One for each animat."""
        session = self.session
        return (
            [session.runner.game.percept] if session.runner else self._sensed(cast(EmbodiedSession, session))
        )

    @property
    def result(self) -> Result | None:
        return self.session.result

    def step(self, *commands: object) -> Any:
        """Carry out a command for each animat, until the next decision is due. Returns the next `percept`."""
        self.command(*commands)
        while self.is_busy:
            self.session.tick()
        return self.percept

    def command(self, *commands: object) -> None:
        """The first half of `step`, for callers that tick `session` itself. A bad command changes nothing."""
        session, external = self.session, self.external
        if session.result:
            raise UserError("the run has ended")
        if len(commands) != session.animats:
            raise UserError(
                f"give one command for each of the {session.animats} animats, not {len(commands)}"
            )
        if session.runner:
            action = GAMES[session.scene.game].action_from(session.runner.game, commands[0])
            cast(ExternalPlanner, external).choose, self._due_at = (
                (lambda: action),
                session.runner.game.actions + 1,
            )
            return
        checked = [as_command(command) for command in commands]
        if None in checked:
            raise UserError(f"{COMMAND_HINT}, not {commands[checked.index(None)]!r:.80}")
        period = ticks_a_decision(session.scene.settings)
        cast(ExternalBrain, external).commands[:], self._due_at = (
            checked,
            (session.ticks // period + 1) * period,
        )

    @property
    def is_busy(self) -> bool:
        """Whether the last command is still being carried out."""
        session = self.session
        return (
            not session.result
            and (session.runner.game.actions if session.runner else session.ticks) < self._due_at
        )

    def _sensed(self, session: EmbodiedSession) -> list[Percept]:
        percept = session.simulation.animats.percept
        if not self._splitter or self._splitter[0] is not session.scene:
            self._splitter = (
                session.scene,
                PerceptSplitter([session.scene.settings] * session.animats, percept),
            )
        return self._splitter[1].rows(session.ticks)
