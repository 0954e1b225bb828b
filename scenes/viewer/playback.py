"""A run being watched: its recent past, and what the watcher does to it."""

from collections import deque
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np

from animats.human import HumanBrain
from scenes.frame import Frame
from scenes.games.kind import Measured
from scenes.picture.camera import Bounds
from scenes.picture.maze_cards import extent
from scenes.results import Result
from scenes.scene import Scene
from scenes.scene_toml import save_scene
from scenes.simulation import Run, Simulation
from world.arrays import Floats
from world.overlays import Overlay
from world.percepts import FORWARD, Touch
from world.physics.bodies import X, Y
from world.placement import Placement
from world.survey import fits

PLOT_TICKS = 120
_TRAIL_POINTS = 3000
_ECHO_TICKS = 400


class Survey:
    """What is too costly to work out at every tick. Each part is fetched when it is first wanted."""

    def __init__(self, simulation: Simulation, animat: int) -> None:
        self._simulation, self._animat = simulation, animat
        self.tick = simulation.ticks

    @cached_property
    def overlay(self) -> Overlay | None:
        return self._simulation.animats.brain.overlay(self._animat)

    @cached_property
    def measures(self) -> Measured:
        return self._simulation.measured(0)


class Playback:
    frame: Frame

    def __init__(self, scene: Scene, seed: int) -> None:
        self.scene, self.seed, self.selected = scene, seed, 0
        self.simulation = Simulation([Run.of(scene, seed)])
        self.trail: deque[Floats] = deque(maxlen=max(_TRAIL_POINTS // self.simulation.bodies.animats, 30))
        self.echoes: deque[Floats] = deque(maxlen=_ECHO_TICKS)
        """The points that the selected animat felt at each recent tick."""
        self.speeds: deque[tuple[float, float, float]] = deque(maxlen=PLOT_TICKS)
        """Its requested, smoothed and true speed at each recent tick."""
        self.survey = Survey(self.simulation, self.selected)
        self._refresh()
        self._remember()

    @property
    def is_human(self) -> bool:
        return isinstance(self.simulation.animats.brain, HumanBrain)

    @property
    def placement(self) -> Placement:
        return self.simulation.runs[0].placement

    @property
    def extent(self) -> Bounds:
        return extent(self.placement.pictured.bounds, self.frame.graph)

    @property
    def outcome(self) -> str | None:
        return str(self.simulation.results[0]["outcome"]) if self.simulation.finished else None

    def step(self) -> None:
        if not self.simulation.finished:
            self.simulation.tick()
            self._earlier, self.frame = self.frame, Frame.of(self.simulation, self.selected)
            if self.frame.graph is not self._earlier.graph:  # it is in another room
                self.trail.clear()
                self.echoes.clear()
            self._remember()

    def eased(self, share: float) -> Frame:
        """The picture at `share` of the way from the tick before to the latest."""
        return self.frame if self.simulation.finished else self.frame.eased_from(self._earlier, share)

    def renew_survey(self) -> None:
        if self.survey.tick != self.frame.tick:
            self.survey = Survey(self.simulation, self.selected)

    def select(self, animat: int) -> None:
        if (animat := animat % len(self.frame.poses)) != self.selected:
            self.selected = animat
            self.echoes.clear()
            self.speeds.clear()
            self.survey = Survey(self.simulation, animat)
            self._refresh()

    def steer(self, forward: float, left: float) -> None:
        brain = self.simulation.animats.brain
        if isinstance(brain, HumanBrain):
            brain.steer(self.selected, forward, left)

    def retune(self, scene: Scene) -> None:
        self.scene = scene
        self.simulation.retune(0, scene)
        self._refresh()

    def move_selected(self, x: float, y: float) -> None:
        """Put the selected animat at a point, if there is room for it."""
        bodies, terrain = self.simulation.bodies, self.placement.terrain
        crowding = bodies.active & (
            np.hypot(bodies.state[:, X] - x, bodies.state[:, Y] - y) < bodies.reach + self.frame.radius
        )
        crowding[self.selected] = False
        if self.simulation.finished or crowding.any():
            return
        if fits(terrain, np.array([x]), np.array([y]), self.frame.radius)[0]:
            self.simulation.physics.put(self.selected, x, y)
            self.simulation.animats.whiskers.sense()
            self.trail.clear()
            self._refresh()

    def save(self) -> Path:
        """Write the scene as it now stands to a new file in the working folder."""
        stem = Path(self.scene.name).stem.partition("-tuned")[0]
        paths = (Path(f"{stem}-tuned{f'-{number}' if number > 1 else ''}.toml") for number in count(1))
        path = next(path for path in paths if not path.exists())
        save_scene(replace(self.scene, seed=self.seed), path)
        return path

    def result(self) -> Result:
        self.simulation.stop()
        return self.simulation.results[0]

    def _refresh(self) -> None:
        self._earlier = self.frame = Frame.of(self.simulation, self.selected)

    def _remember(self) -> None:
        frame, row = self.frame, self.selected
        self.trail.append(frame.poses[:, :2])
        self.echoes.append(frame.tips()[row][frame.touched[row] != Touch.NOTHING])
        self.speeds.append((frame.requests[row, FORWARD], frame.commands[row, FORWARD], frame.speeds[row]))
