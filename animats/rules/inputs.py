"""The inputs of a rule set, which turn a percept into symbols. They suit any number and layout of whiskers.

Rule files declare them under [sensors].
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from world.core.arrays import Bools, Floats, Ints, Words
from world.core.kernel_rng import uniform
from world.core.kernels import kernel

FAR = 99.0
"""The distance reported when no whisker feels anything. It is finite, so that arithmetic on it stays so."""


class InputKind(IntEnum):
    """What an input measures. Rule files name it in lower case, as `reads`."""

    GAP = 0
    """The distance from the body's rim to the nearest thing felt in the arc."""
    BEARING = 1
    """Its direction in degrees, or the middle of the arc if nothing is felt."""
    AHEAD = 2
    """How far the body can go straight on before it comes within the margin of something felt."""
    BUMP = 3
    RANDOM = 4
    """A new number from 0 up to 1 at each decision."""
    GOAL_DISTANCE = 5
    GOAL_BEARING = 6


RANGES = {
    InputKind.GAP: (-FAR, FAR),
    InputKind.AHEAD: (-FAR, FAR),
    InputKind.BEARING: (-360.0, 360.0),
    InputKind.RANDOM: (0.0, 1.0),
    InputKind.GOAL_BEARING: (-180.0, 180.0),
}
"""Bounds on the values of some kinds, for the search for rules that cannot fire."""


class RuleInput(NamedTuple):
    """One input: what it measures, its whiskers' arc in degrees, and for AHEAD a margin in metres."""

    kind: InputKind
    arc: tuple[float, float] = (-180.0, 180.0)
    margin: float = 0.0


Wiring = tuple[Ints, Floats, Floats, Ints, Ints, Ints, Floats]
"""Which whiskers feed each sensor of each animat. Sensor s writes the symbol numbered s.

- kinds, margins and arc middles (in degrees), for each sensor.
- layouts: the number of each animat's layout of whiskers. The rest have a row for each layout.
- offsets and whiskers: sensor s is fed by `whiskers[layout, offsets[layout, s] : offsets[layout, s + 1]]`.
- directions: the cosine, sine and degrees of each of those whiskers' angles.
"""


def wire(sensors: Sequence[RuleInput], angles: Floats, sides: Floats) -> Wiring:
    """Assign each animat's whiskers to the inputs. An animat whose side is -1 senses the world mirrored."""
    arcs = np.array([sensor.arc for sensor in sensors]).reshape(-1, 2)
    kinds = np.array([sensor.kind for sensor in sensors], np.int64)
    angles, layouts = np.unique((np.degrees(angles) * sides[:, None]).round(6), axis=0, return_inverse=True)
    # Each angle is counted on from the start of each arc, so that an arc may pass 180.
    past_start = (angles[:, None, :] - arcs[:, :1]) % 360
    degrees = past_start + arcs[:, :1]
    feeds = (degrees <= arcs[:, 1:]) & (kinds <= InputKind.AHEAD)[:, None]
    offsets = np.pad(feeds.sum(axis=2).cumsum(axis=1), ((0, 0), (1, 0)))
    feeds, degrees = feeds.reshape(len(angles), -1), degrees.reshape(len(angles), -1)
    order = np.argsort(~feeds, axis=1, kind="stable")[:, : offsets.max()]
    degrees = np.take_along_axis(degrees, order, axis=1)
    return (
        kinds,
        np.array([sensor.margin for sensor in sensors], np.float64),
        arcs.mean(axis=1),
        layouts.ravel(),
        offsets,
        order % angles.shape[1],
        np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), degrees], axis=2),
    )


@kernel
def write_symbols(
    wiring: Wiring,
    ranges: Floats,
    feels: Bools,
    bumped: Bools,
    xs: Floats,
    ys: Floats,
    headings: Floats,
    goals: Floats,
    sides: Floats,
    radii: Floats,
    streams: Words,
    due: Bools,
    memory: Floats,
) -> None:
    """Compute the inputs of each animat that is due, into the first slots of its row of `memory`."""
    kinds, margins, arc_middles, layouts, offsets, whiskers, directions = wiring
    for row in range(len(due)):
        layout = np.uint64(layouts[row])
        for sensor in range(len(kinds) if due[row] else 0):
            feeds = range(np.uint64(offsets[layout, sensor]), np.uint64(offsets[layout, sensor + 1]))
            value = FAR
            if kinds[sensor] == InputKind.GAP:
                for feed in feeds:
                    whisker = np.uint64(whiskers[layout, feed])
                    value = min(value, ranges[row, whisker] - radii[row] if feels[row, whisker] else FAR)
            elif kinds[sensor] == InputKind.BEARING:
                # A mean that strongly favours near touches: it falls between whiskers, and changes smoothly.
                total = weighted = 0.0
                for feed in feeds:
                    whisker = np.uint64(whiskers[layout, feed])
                    weight = feels[row, whisker] / (ranges[row, whisker] ** 6 + 1e-12)
                    total += weight
                    weighted += weight * directions[layout, feed, 2]
                value = weighted / total if total > 0 else arc_middles[sensor]
            elif kinds[sensor] == InputKind.AHEAD:
                lane = radii[row] + margins[sensor]
                for feed in feeds:
                    whisker = np.uint64(whiskers[layout, feed])
                    ahead, aside = (
                        ranges[row, whisker] * directions[layout, feed, 0],
                        ranges[row, whisker] * directions[layout, feed, 1],
                    )
                    if feels[row, whisker] & (ahead > 1e-9) & (abs(aside) < lane):
                        value = min(value, ahead - math.sqrt(lane * lane - aside * aside))
            elif kinds[sensor] == InputKind.BUMP:
                value = 1.0 if bumped[row] else 0.0
            elif kinds[sensor] == InputKind.RANDOM:
                value = uniform(streams, row)
            elif goals[row, 2] > 0:
                dx, dy = goals[row, 0] - xs[row], goals[row, 1] - ys[row]
                angle = (math.degrees(math.atan2(dy, dx) - headings[row]) + 180) % 360 - 180
                value = (
                    math.sqrt(dx * dx + dy * dy)
                    if kinds[sensor] == InputKind.GOAL_DISTANCE
                    else angle * sides[row]
                )
            elif kinds[sensor] == InputKind.GOAL_BEARING:
                value = 0.0
            memory[row, sensor] = value
