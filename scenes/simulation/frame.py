"""A snapshot of one run, for everything that shows it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from animats.sensors import recorded_channels
from animats.sensors.base import Readings
from scenes.simulation.loop import Simulation
from world.core.arrays import Bools, Bytes, Floats
from world.core.percepts import BrainStatus
from world.game import Embodiment
from world.overlays import Graph, Prop
from world.physics.bodies import COS, HEADING, SIN, VX, VY, X, Y


@dataclass(frozen=True, eq=False)
class Frame:
    """The state of one run after a tick. Its arrays are copies, and all but `crates` have a row an animat."""

    tick: int
    poses: Floats
    """x, y and heading."""
    radius: float
    crates: Floats
    """A row of x, y, heading and side for each crate that has not fallen."""
    readings: Readings
    """Every recorded channel of every sensor."""
    requests: Floats
    """The forward speed and turn rate that each brain asked for."""
    commands: Floats
    """The requests after smoothing."""
    speeds: Floats
    """The true forward speed."""
    selected: int
    status: BrainStatus
    """The status of the selected animat's brain after its last decision."""
    props: tuple[Prop, ...] = ()
    """The things in a game's true world."""
    graph: Graph | None = None
    """The true maze, in a game that has one."""
    carried: bool = False
    """Whether a game has just set the body down somewhere else."""

    @classmethod
    def of(cls, simulation: Simulation, selected: int = 0) -> "Frame":
        """The present state of a simulation that holds a single run."""
        bodies, animats = simulation.bodies, simulation.animats
        count, poses = bodies.animats, bodies.state[:, [X, Y, HEADING]]
        embodiment = simulation.referee.embodiment(0)
        crates = np.empty((0, 4))
        if count < len(poses):
            crates = np.column_stack([poses, 2 * bodies.size])[count:][~bodies.fallen[count:]]
        return cls(
            tick=simulation.ticks,
            poses=poses[:count],
            radius=float(bodies.size[0]),
            crates=crates,
            readings={each.name: animats.readings[each.name].copy() for each in recorded_channels()},
            requests=animats.requests.copy(),
            commands=animats.smoothing.commands.copy(),
            speeds=(bodies.state[:, VX : VY + 1] * bodies.facing[:, COS : SIN + 1]).sum(axis=1)[:count],
            selected=selected,
            status=animats.brain.status(selected),
            props=embodiment.props() if embodiment else (),
            graph=embodiment.graph() if embodiment else None,
            carried=simulation.referee.teleported,
        )

    @classmethod
    def bodiless(
        cls, tick: int, embodiment: Embodiment | None, radius: float, status: BrainStatus
    ) -> "Frame":
        """The frame of a game without a body. The pose is the player's, or NaN with no embodiment."""
        still = np.zeros((1, 2))
        return cls(
            tick=tick,
            poses=np.array([embodiment.pose() if embodiment else [np.nan] * 3]),
            radius=radius,
            crates=np.empty((0, 4)),
            readings={channel.name: channel.absent(1) for channel in recorded_channels()},
            requests=still,
            commands=still,
            speeds=np.zeros(1),
            selected=0,
            status=status,
            props=embodiment.props() if embodiment else (),
            graph=embodiment.graph() if embodiment else None,
        )

    @property
    def angles(self) -> Floats:
        return self.readings["angles"]

    @property
    def ranges(self) -> Floats:
        return self.readings["ranges"]

    @property
    def touched(self) -> Bytes:
        return self.readings["touched"]

    @property
    def bumped(self) -> Bools:
        return self.readings["bumped"]

    def without_whiskers(self) -> "Frame":
        """A copy with no whiskers to draw."""
        none = {each.name: each.absent(len(self.poses)) for each in recorded_channels() if each.per_whisker}
        return replace(self, readings=self.readings | none)

    def tips(self) -> Floats:
        """Where each whisker ends, by its reading: [animat, whisker, x or y]."""
        bearings = self.poses[:, 2:] + self.angles
        directions = np.stack([np.cos(bearings), np.sin(bearings)], axis=2)
        tips: Floats = self.poses[:, None, :2] + self.ranges[..., None] * directions
        return tips

    def eased_from(self, earlier: "Frame", share: float) -> "Frame":
        """The picture at `share` of the way from the frame before to this one, for smooth animation."""
        if earlier.ranges.shape != self.ranges.shape or earlier.crates.shape != self.crates.shape:
            return self
        if self.carried:
            return self

        def between(old: Floats, new: Floats) -> Floats:
            return old + (new - old) * share

        unwound = self.poses.copy()  # a game's headings wrap round, and should turn the short way
        unwound[:, 2] -= math.tau * np.round((self.poses[:, 2] - earlier.poses[:, 2]) / math.tau)
        ranges = np.where(earlier.touched == self.touched, between(earlier.ranges, self.ranges), self.ranges)
        return replace(
            self,
            poses=between(earlier.poses, unwound),
            crates=between(earlier.crates, self.crates),
            readings=self.readings | {"ranges": ranges},
        )
