"""Judging, against the true world, a brain's claim that it is done."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planners.frontier.planner import LEAST_GAP
from planners.mapping.occupancy import RESOLUTION
from scenes.measures.reachability import Reachability, footprint
from world.core.arrays import Bools
from world.geometry.free_space import regions
from world.geometry.placement import Placement
from world.geometry.terrain import covers
from world.parameters import Settings
from world.physics.bodies import Bodies, X, Y

# The shares of the reachable floor that finished exploring may leave unsensed.
_MOST_IN_PATCHES = 0.02  # where the whole body would fit
_MOST_IN_ALL = 0.1  # with the slivers between rays


def shortfall(bodies: Bodies, run: int, placement: Placement, settings: Settings, swept: Bools | None) -> str:
    """One sentence on what a run has left undone and what lay in the way, or "" if nothing is left.

    With a goal, `swept` is None, and the task is undone if the body could get there. Without one, it is
    undone if too much reachable floor lies outside `swept`. Crates can be pushed, so they put nothing
    out of reach. The verdict does not depend on the kind of brain.
    """
    rows = np.flatnonzero((bodies.run == run) & ~bodies.fallen)
    radius, stops = float(bodies.size[rows[0]]), bodies.state[rows[rows < bodies.animats]][:, [X, Y]]
    crates = shapely.union_all([footprint(bodies, row) for row in rows[rows >= bodies.animats]])
    reach = Reachability(placement.terrain, radius)
    standing, step = reach.standing_room(stops), reach.lattice.step
    if swept is None:
        left = _within(placement.goal, step / 2, reach, standing)  # a goal may be thinner than a step
        if not left.any():
            return ""
        undone, arm = "It gave up on a goal that was reachable", step
    else:
        floor = reach.floor(stops)
        if (floor & ~swept).sum() <= _MOST_IN_PATCHES * floor.sum():  # as usual, and quick to tell
            return ""
        known = swept | _within(crates, 0, reach, floor)
        left, patches = floor & ~known, reach.floor_under(standing & ~reach.grown(known, radius))
        if left.sum() <= _MOST_IN_ALL * floor.sum() and patches.sum() <= _MOST_IN_PATCHES * floor.sum():
            return ""
        undone, arm = f"It left {left.sum() / floor.sum():.0%} of the reachable floor unsensed", radius

    def is_cut_off(room: Bools, spare: float = 0) -> bool:
        """Whether a body that keeps to this room misses all the goal, or most of the floor that is left."""
        near = reach.grown(room, arm + spare)[left]
        return not (near.any() if swept is None else near.mean() >= 0.5)

    clear = standing & ~_within(crates, radius, reach, standing)
    if not crates.is_empty and is_cut_off(reach.joined(clear, stops, radius / 2)):
        return f"{undone}: a crate is in the way."
    spare = LEAST_GAP + settings[RESOLUTION]  # a wall may lie anywhere in its cell of a planner's map
    roomy = reach.joined(regions(placement.terrain, reach.lattice, radius + spare) > 0, stops, spare)
    if not roomy.any() and np.allclose(stops, placement.poses[:, :2], rtol=0, atol=radius):
        return f"{undone}: at its start the body has under {100 * spare:.3g} cm of clearance."
    if is_cut_off(roomy, spare):
        return f"{undone}: the way leads through a gap less than {200 * spare:.3g} cm wider than the body."
    return f"{undone}, though no wall or crate was in the way."


def _within(area: BaseGeometry, distance: float, reach: Reachability, among: Bools) -> Bools:
    """Those of some lattice points that are in an area, or within a distance of it."""
    inside = np.zeros_like(among)
    if not area.is_empty:
        inside[among] = covers(area.buffer(distance), *reach.lattice.points(among).T)
    return inside
