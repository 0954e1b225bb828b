"""A run whose decisions are made outside, one step at a time."""

from dataclasses import replace
from typing import Any, cast

from animats.brain import ticks_a_decision
from animats.custom.base import Percept
from animats.custom.percepts import COMMAND_WANTED, PerceptSplitter, as_command, body_of
from animats.custom.puppets import Puppet, PuppetPlanner
from scenes.api import FilePath, settled
from scenes.games import GAMES
from scenes.results import Result
from scenes.roster import puppet_for
from scenes.scene import Scene
from scenes.take import BodyTake, Take
from world.errors import UserError
from world.streams import stream_seed


def with_puppet(scene: Scene, name: str = "outside") -> Scene:
    """The scene with its brain taken out. Results give `name` as their brain."""
    if scene.brain.origin == "outside" and scene.spec == name:
        return scene  # a copy would have to build its terrain again
    return replace(scene, brain=puppet_for(name, scene.game), spec=name)


def puppet_of(take: Take) -> Puppet | PuppetPlanner:
    if take.match:
        return cast(PuppetPlanner, take.match.planner)
    assert isinstance(take, BodyTake)
    return cast(Puppet, take.simulation.animats.brain)


class Episode:
    """Read `percept`, call `step`, and repeat until there is a `result`.

    It shows what a brain would be shown and no more, and the same decisions give the same result as in `run`.
    """

    def __init__(self, scene: FilePath | Scene, seed: int | None = None, name: str = "outside") -> None:
        scene, seed = settled(scene, seed)
        self.take = Take.of(with_puppet(scene, name), seed)
        self.puppet = puppet_of(self.take)
        self.seeds = [stream_seed(self.take.seed, "brain", animat) for animat in range(self.take.animats)]
        """What each animat's brain would seed its own random stream with."""
        self._due_at = 0
        self._splitter: tuple[Scene, PerceptSplitter] | None = None

    @property
    def rules(self) -> Any:
        """A game's rules, or else the `Body`."""
        return self.take.match.game.rules if self.take.match else body_of(self.take.scene.settings)

    @property
    def percept(self) -> Any:
        """A game's percept, or else a `Percept`. It does not change later."""
        return self.percepts[0]

    @property
    def percepts(self) -> list[Any]:
        """One for each animat."""
        take = self.take
        return [take.match.game.percept] if take.match else self._sensed(cast(BodyTake, take))

    @property
    def result(self) -> Result | None:
        return self.take.result

    def step(self, *commands: object) -> Any:
        """Carry out a command for each animat, until the next decision is due. Returns the next `percept`."""
        self.command(*commands)
        while self.is_busy:
            self.take.tick()
        return self.percept

    def command(self, *commands: object) -> None:
        """The first half of `step`, for those who tick `take` themselves. A bad command changes nothing."""
        take, puppet = self.take, self.puppet
        if take.result:
            raise UserError("the run has ended")
        if len(commands) != take.animats:
            raise UserError(f"give one command for each of the {take.animats} animats, not {len(commands)}")
        if take.match:
            action = GAMES[take.scene.game].action_from(take.match.game, commands[0])
            cast(PuppetPlanner, puppet).choose, self._due_at = (lambda: action), take.match.game.actions + 1
            return
        checked = [as_command(command) for command in commands]
        if None in checked:
            raise UserError(f"{COMMAND_WANTED}, not {commands[checked.index(None)]!r:.80}")
        period = ticks_a_decision(take.scene.settings)
        cast(Puppet, puppet).commands[:], self._due_at = checked, (take.ticks // period + 1) * period

    @property
    def is_busy(self) -> bool:
        """Whether the last command is still being carried out."""
        take = self.take
        return not take.result and (take.match.game.actions if take.match else take.ticks) < self._due_at

    def _sensed(self, take: BodyTake) -> list[Percept]:
        percept = take.simulation.animats.percept
        if not self._splitter or self._splitter[0] is not take.scene:
            self._splitter = take.scene, PerceptSplitter([take.scene.settings] * take.animats, percept)
        return self._splitter[1].rows(take.ticks)
