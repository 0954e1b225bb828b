"""The moving things of many independent runs, as arrays."""

from collections.abc import Sequence

import numpy as np

from world.arrays import Ints
from world.edges import index_of, join
from world.physics.renewal import EdgeShelf, with_rows
from world.placement import Placement
from world.terrain import Terrain
from world.zones import Zones

HEADING, X, Y, VX, VY, SPIN = range(6)
"""The columns of a body's state, in the order that pymunk.batch packs them."""
FORCE_X, FORCE_Y, TORQUE = range(3)
COS, SIN = range(2)


class Bodies:
    """One row a body: first the animats, run by run, and then the crates. Animats are discs, crates squares.

    `sizes` and `masses` give each run's animat and crate: a radius, and half a side.
    """

    def __init__(
        self,
        placements: Sequence[Placement],
        sizes: Sequence[tuple[float, float]],
        masses: Sequence[tuple[float, float]],
    ) -> None:
        runs = np.arange(len(placements))
        poses = np.concatenate([placement.poses for placement in placements])
        crates = np.concatenate([placement.crates for placement in placements])
        self.animats = len(poses)
        self.run = np.concatenate(
            [
                np.repeat(runs, [len(placement.poses) for placement in placements]),
                np.repeat(runs, [len(placement.crates) for placement in placements]),
            ]
        )
        count = len(self.run)
        is_crate = (np.arange(count) >= self.animats).astype(int)
        self.size = np.array(sizes)[self.run, is_crate]
        self.reach = self.size * np.where(is_crate, np.sqrt(2), 1)
        """From a body's centre to its farthest point."""
        self.mass = np.array(masses)[self.run, is_crate]
        self.moment = self.mass * self.size**2 * np.where(is_crate, 2 / 3, 1 / 2)

        self.members = np.argsort(self.run, kind="stable")
        self.member_offsets = np.searchsorted(self.run[self.members], np.arange(len(runs) + 1))
        """Run r has the rows `members[member_offsets[r] : member_offsets[r + 1]]`."""
        self.accompanied = np.diff(self.member_offsets)[self.run] > 1

        self.state = np.zeros((count, 6))
        self.state[: self.animats, [X, Y, HEADING]] = poses
        self.state[self.animats :, [X, Y]] = crates
        self.before = self.state.copy()
        """The state one tick ago."""
        self.facing = np.stack([np.cos(self.state[:, HEADING]), np.sin(self.state[:, HEADING])], axis=1)
        self.push = np.zeros((count, 3))
        """The force and torque that act throughout the next tick."""
        self.active = np.ones(count, bool)
        """False once a crate has fallen, or the run has ended."""
        self.fallen = np.zeros(count, bool)
        self.bumped = np.zeros(count, bool)
        self.touches = np.zeros((count, 2), np.int64)
        self.collisions = np.zeros(count, np.int64)

        self.terrains = terrains = list(
            dict.fromkeys(
                each for placement in placements for each in (placement.terrain, *placement.variants)
            )
        )
        self.changeable = np.array([bool(placement.variants) for placement in placements])[self.run]
        """Whether a body's terrain may change."""
        numbers = {terrain: number for number, terrain in enumerate(terrains)}
        self.terrain = np.array([numbers[placement.terrain] for placement in placements])[self.run]
        self.edges = join([index_of(terrain) for terrain in terrains])
        self._shelf = EdgeShelf(self.edges)
        self.has_ledges = any(not terrain.drops.is_empty for terrain in terrains)
        self.blurry = Zones.of([terrain.blurry for terrain in terrains])

    def terrain_of(self, row: int) -> Terrain:
        return self.terrains[int(self.terrain[row])]

    def retire(self, run: int) -> None:
        """Stop spending time on a run that has ended."""
        self.active[self._rows_of(run)] = False

    def adopt(self, runs: Sequence[int], fresh: "Bodies") -> Ints:
        """Put the runs of `fresh`, which have bodies of the same builds, in place of these.

        Returns the row that each of its bodies now has. A terrain that is replaced must not be shared.
        """
        rows = np.empty_like(fresh.members)
        rows[fresh.members] = np.concatenate([self._rows_of(run) for run in runs])
        self.state[rows], self.before[rows], self.facing[rows] = fresh.state, fresh.before, fresh.facing
        self.push[rows] = self.touches[rows] = self.collisions[rows] = 0
        self.active[rows], self.fallen[rows], self.bumped[rows] = True, False, False
        slots = dict(zip(fresh.terrain.tolist(), self.terrain[rows].tolist(), strict=True))
        numbers = [slots[number] for number in range(len(fresh.terrains))]
        if [self.terrains[number] for number in numbers] != fresh.terrains:
            for number, terrain in zip(numbers, fresh.terrains, strict=True):
                self.terrains[number] = terrain
            self._shelf.renew(numbers, fresh.edges)
            self.edges, self.has_ledges = self._shelf.index, self.has_ledges or fresh.has_ledges
            self.blurry = with_rows(self.blurry, np.array(numbers), fresh.blurry)
        return rows

    def _rows_of(self, run: int) -> Ints:
        return self.members[self.member_offsets[run] : self.member_offsets[run + 1]]
