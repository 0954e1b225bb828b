"""A run being watched: its pace, its recent past, and what the watcher does to it."""

import time
from collections import deque
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from animats import whiskers
from animats.human import HumanBrain
from scenes.frame import Frame
from scenes.scene import Scene
from scenes.scene_file import save_scene
from scenes.simulation import Result, Run, Simulation
from world.arrays import Floats
from world.parameters import Value
from world.percepts import FORWARD, TICK, Touch
from world.physics.bodies import X, Y
from world.placement import fits

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
PLOT_TICKS = 120
_TRAIL_POINTS = 3000
_ECHO_TICKS = 400
_LONGEST_CATCH_UP = 0.04  # seconds of simulating between two pictures, so that the window stays responsive


class Playback:
    frame: Frame

    def __init__(self, scene: Scene, seed: int) -> None:
        self.scene = scene
        self.paused = False
        self.speed: float = 1
        self.restart(seed)

    def restart(self, seed: int) -> None:
        """Begin again, keeping any changed parameters."""
        self.simulation = Simulation([Run.of(self.scene, seed)])
        self.seed, self.selected = seed, 0
        self.trail: deque[Floats] = deque(maxlen=max(_TRAIL_POINTS // self.simulation.bodies.animats, 30))
        self.echoes: deque[Floats] = deque(maxlen=_ECHO_TICKS)
        """The points that the selected animat felt at each recent tick."""
        self.speeds: deque[tuple[float, float, float]] = deque(maxlen=PLOT_TICKS)
        """Its requested, smoothed and true speed at each recent tick."""
        self._owed = 0.0
        self._refresh()
        self._remember()

    @property
    def is_human(self) -> bool:
        return isinstance(self.simulation.animats.brain, HumanBrain)

    def advance(self, seconds: float) -> None:
        """Let real time pass."""
        if self.paused:
            return
        self._owed += seconds * self.speed / TICK
        deadline = time.perf_counter() + _LONGEST_CATCH_UP
        while self._owed >= 1 and time.perf_counter() < deadline and not self.simulation.finished:
            self._owed -= 1
            self.step()
        self._owed %= 1

    def step(self) -> None:
        if not self.simulation.finished:
            self.simulation.tick()
            self._earlier, self.frame = self.frame, Frame.of(self.simulation, self.selected)
            self._remember()

    def shown_frame(self) -> Frame:
        """While playing, the picture glides from the tick before to the latest."""
        still = self.paused or self.simulation.finished
        return self.frame if still else self.frame.eased_from(self._earlier, self._owed)

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def select(self, animat: int) -> None:
        if (animat := animat % len(self.frame.poses)) != self.selected:
            self.selected = animat
            self.echoes.clear()
            self.speeds.clear()
            self._refresh()

    def steer(self, forward: float, left: float) -> None:
        brain = self.simulation.animats.brain
        if isinstance(brain, HumanBrain):
            brain.steer(self.selected, forward, left)

    def set_value(self, key: str, value: Value) -> None:
        scene = self.scene.with_values({key: value})
        whiskers.layout(scene.settings)  # refuses a count that does not suit a list of lengths
        self.scene = scene
        self.simulation.retune(0, scene)
        self._refresh()

    def move_selected(self, x: float, y: float) -> None:
        """Put the selected animat at a point, if there is room for it."""
        bodies, terrain = self.simulation.bodies, self.simulation.runs[0].placement.terrain
        reaches = bodies.size * np.where(np.arange(len(bodies.size)) < bodies.animats, 1, np.sqrt(2))
        crowding = bodies.active & (
            np.hypot(bodies.state[:, X] - x, bodies.state[:, Y] - y) < reaches + self.frame.radius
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
