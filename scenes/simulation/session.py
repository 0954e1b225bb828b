"""One run that is stepped and looked at, by the viewer, the recorder or a program."""

from abc import ABC, abstractmethod

import numpy as np

from animats import body
from animats.brains.human import HumanBrain
from scenes.definition.scene import Scene
from scenes.games import GAMES
from scenes.games.base import Measured
from scenes.simulation.frame import Frame
from scenes.simulation.game_runner import GameRunner
from scenes.simulation.inputs import Drag, Input, Retune, Steer
from scenes.simulation.loop import RunSetup, Simulation
from scenes.simulation.results import Result
from scenes.simulation.scenery import RunInfo, Scenery
from world.core.arrays import Ints
from world.core.percepts import BrainStatus
from world.game import Outcome
from world.geometry.free_space import fits
from world.overlays import Overlay
from world.physics.bodies import X, Y


class Session(ABC):
    """Looking at it never changes how it goes."""

    runner: GameRunner | None
    scenery: Scenery | None
    """None for a model that has no floor."""
    animats = 1

    def __init__(self, scene: Scene, seed: int) -> None:
        self.scene = self.opening_scene = scene
        self.seed, self.info = seed, RunInfo.of(scene, seed)
        self.inputs: list[tuple[int, Input]] = []
        """Each with the number of ticks that came before it."""

    @staticmethod
    def of(scene: Scene, seed: int) -> "Session":
        return DiscreteSession(scene, seed) if scene.abstract else EmbodiedSession(scene, seed)

    @property
    @abstractmethod
    def ticks(self) -> int: ...

    @property
    @abstractmethod
    def result(self) -> Result | None:
        """None until the run has ended."""

    @abstractmethod
    def tick(self) -> None: ...

    @abstractmethod
    def stop(self, outcome: Outcome = "interrupted") -> Result:
        """End the run here, unless it has ended."""

    @abstractmethod
    def frame(self, selected: int = 0) -> Frame: ...

    @abstractmethod
    def status(self, animat: int) -> BrainStatus: ...

    @abstractmethod
    def overlay(self, animat: int) -> Overlay | None: ...

    @abstractmethod
    def measures(self, costly: bool = True) -> Measured:
        """So far. Those that may take milliseconds are left out unless `costly`."""

    @property
    def actions(self) -> int:
        """How many actions its game has taken, or 0 in a free-form world."""
        return self.runner.game.actions if self.runner else 0

    @property
    def last_action(self) -> str:
        """The name of its game's latest action, or "" if there has been none."""
        return self.runner.last_action if self.runner and self.actions else ""

    @property
    def chosen(self) -> tuple[int, object] | None:
        """How many actions a user's or remote player has chosen, and the last. None for any other brain."""
        return self.runner.checked.latest if self.runner and self.runner.checked else None

    def collisions(self) -> Ints:
        """So far, by animat."""
        return np.zeros(self.animats, np.int64)


class EmbodiedSession(Session):
    scenery: Scenery

    def __init__(self, scene: Scene, seed: int) -> None:
        super().__init__(scene, seed)
        run = RunSetup.of(scene, seed)
        self.simulation, self.runner, self.scenery = Simulation([run]), run.runner, Scenery.of(run.placement)
        self.animats = self.simulation.bodies.animats

    @property
    def ticks(self) -> int:
        return self.simulation.ticks

    @property
    def result(self) -> Result | None:
        return self.simulation.results.get(0)

    def tick(self) -> None:
        self.simulation.tick()

    def stop(self, outcome: Outcome = "interrupted") -> Result:
        self.simulation.stop(outcome)
        return self.simulation.results[0]

    def frame(self, selected: int = 0) -> Frame:
        return Frame.of(self.simulation, selected)

    def status(self, animat: int) -> BrainStatus:
        return self.simulation.animats.brain.status(animat)

    def overlay(self, animat: int) -> Overlay | None:
        return self.simulation.animats.brain.overlay(animat)

    def measures(self, costly: bool = True) -> Measured:
        return self.simulation.measured(0, costly)

    def collisions(self) -> Ints:
        return self.simulation.bodies.collisions[: self.animats].copy()

    def has_room(self, animat: int, x: float, y: float) -> bool:
        """Whether an animat can be dragged to a point."""
        bodies = self.simulation.bodies
        radius = float(bodies.size[animat])
        gaps = np.hypot(bodies.state[:, X] - x, bodies.state[:, Y] - y) - bodies.bounding_radius - radius
        crowding = bodies.active & (gaps < 0)
        crowding[animat] = False
        return not crowding.any() and bool(
            fits(self.scenery.terrain, np.array([x]), np.array([y]), radius)[0]
        )

    def apply(self, given: Input) -> None:
        simulation = self.simulation
        match given:
            case Retune(values):
                self.scene = self.scene.with_values(values)
                simulation.retune(0, self.scene)
            case Drag(animat, x, y):
                simulation.physics.teleport(animat, x, y)
                simulation.animats.refresh()
            case Steer(animat, forward, left) if isinstance(simulation.animats.brain, HumanBrain):
                simulation.animats.brain.steer(animat, forward, left)
        self.inputs.append((self.ticks, given))


class DiscreteSession(Session):
    """A tick is an action. The next one is already chosen, so that pictures show the reason for it.

    A puppet alone is asked at the last moment, since whoever drives it must first see the percept.
    """

    runner: GameRunner

    def __init__(self, scene: Scene, seed: int) -> None:
        super().__init__(scene, seed)
        self.runner = GameRunner(scene, seed)
        self._embodiment = self.runner.embodiment if scene.has_floor else None
        self.scenery = Scenery.of(self._embodiment.placement) if self._embodiment else None
        self._result: Result | None = None
        self._choose()

    @property
    def ticks(self) -> int:
        return self.runner.game.actions

    @property
    def result(self) -> Result | None:
        return self._result

    def tick(self) -> None:
        if self.scene.brain.origin == "outside":
            self._action = self.runner.player.decide(self.runner.game.percept)
        self.runner.act(self._action)
        if self._embodiment:
            self._embodiment.follow(self._action)
        self._choose()

    def stop(self, outcome: Outcome = "interrupted") -> Result:
        if not self._result:
            self._result = self.runner.result(outcome)
        return self._result

    def frame(self, selected: int = 0) -> Frame:
        return Frame.bodiless(self.ticks, self._embodiment, self.scene.settings[body.RADIUS], self.status(0))

    def status(self, animat: int) -> BrainStatus:
        planner = self.runner.planner
        return BrainStatus(reason=planner.reason, values=GAMES[self.scene.game].action_values(planner))

    def overlay(self, animat: int) -> Overlay | None:
        if not self.scenery:
            return None
        x, y, _ = self.scenery.starts[0].tolist()
        return GAMES[self.scene.game].overlay_of(self.runner.planner, self.scene.settings, x, y)

    def measures(self, costly: bool = True) -> Measured:
        return self.runner.standing(costly)

    def _choose(self) -> None:
        if self.runner.game.outcome or self.ticks >= self.scene.ticks:
            self.stop("timeout")
        elif self.scene.brain.origin != "outside":
            self._action = self.runner.player.decide(self.runner.game.percept)
