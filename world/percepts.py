"""What passes between a body and its brain."""

from dataclasses import dataclass, field
from enum import IntEnum

from world.arrays import Bools, Floats

TICK = 0.1
"""Simulated seconds between one percept and the next."""

FORWARD, TURN = range(2)
"""The columns of a command: metres a second, and radians a second anticlockwise."""


class Touch(IntEnum):
    """What a whisker really touches. The viewer shows it; a brain learns only that there is something."""

    NOTHING = 0
    WALL = 1
    LEDGE = 2
    ANIMAT = 3
    CRATE = 4


@dataclass(frozen=True)
class Percept:
    """All that brains know, one row an animat and one column a whisker. The arrays are reused each tick.

    A row with fewer whiskers than the widest is padded with whiskers of no length.
    """

    angles: Floats
    """Anticlockwise from the heading, from -pi to pi."""
    ranges: Floats
    """From the body's centre to what the whisker feels, or its full length."""
    feels: Bools
    bumped: Bools
    """Whether the front half of the body is touching something."""
    poses: Floats
    """The animat's own heading, x and y, which it is taken to know exactly."""
    goals: Floats
    """x, y and radius of a disc within the goal, or zeros if there is none."""
    cues: list[object]
    """What the game tells each player, in a scene that has one."""


@dataclass(frozen=True)
class Gauge:
    """A quantity on its way to a limit."""

    name: str
    value: float
    limit: float


@dataclass(frozen=True)
class Thought:
    """What a brain has in mind, as plain data for the viewer."""

    rules: tuple[str, ...] = ()
    firing: int = -1
    """The position in `rules` of the one that fired last, or -1."""
    memory: dict[str, float | bool | None] = field(default_factory=dict)
    gauges: tuple[Gauge, ...] = ()
    heading: str = "Rules: the first match fires"
    """What the viewer writes above `rules`. A planner lists its modes there."""
    reason: str = ""
    """Why a game's planner chose its last action."""
    values: dict[str, float] = field(default_factory=dict)
    """What a planner expects from each action that it could take."""
