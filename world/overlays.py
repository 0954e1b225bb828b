"""What a planner believes and intends, and what lies about in a game, as plain data for pictures."""

from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

import numpy as np

from world.core.arrays import Bytes, Floats


class Mark(IntEnum):
    """What a planner makes of a cell. Frontiers are ranked: the first is the one it wants most."""

    UNKNOWN = 0
    FREE = 1
    WALL = 2
    IRRELEVANT = 3
    UNREACHABLE = 4
    SAFE = 5
    """Not yet visited, and proven to hold no danger."""
    FIRST_FRONTIER = 6
    SECOND_FRONTIER = 7
    LATER_FRONTIER = 8


class Thing(StrEnum):
    """What a prop is, which decides how it is drawn."""

    HOME = auto()
    PIT = auto()
    DEAD_ENEMY = auto()
    ENEMY = auto()
    ITEM = auto()
    BREEZE = auto()
    STENCH = auto()
    GLIMMER = auto()
    ARROW = auto()
    TOKEN = auto()
    DOOR = auto()
    DOORWAY = auto()
    SIGN = auto()
    PREY = auto()


class Prop(NamedTuple):
    """A thing at a place: a true one in a game, or a believed one in an overlay."""

    thing: Thing
    x: float
    y: float
    size: float = 1.0
    """The side of the square that it belongs to. An arrow flies this far from x, y."""
    chance: float = 1.0
    angle: float = 0.0
    label: str = ""
    secret: bool = False
    """Whether pictures hide it until they are asked to reveal the true world."""


class Graph(NamedTuple):
    """Places with no positions, and the passages between them."""

    labels: tuple[str, ...]
    """For each place: "start", "treasure", the letter of the token that lies there, or nothing."""
    links: tuple[tuple[int, int], ...]
    """Each passage once. Loops and parallel passages occur."""
    here: int = -1
    """Where the player is, or -1."""
    doubted: tuple[int, ...] = ()
    """The places that may yet turn out to be one of the others."""


@dataclass(frozen=True, eq=False)
class Overlay:
    """`marks[row, column]` has row 0 at the bottom, and its lower-left corner at `origin`."""

    marks: Bytes = field(default_factory=lambda: np.empty((0, 0), np.uint8))
    resolution: float = 1.0
    origin: tuple[float, float] = (0.0, 0.0)
    route: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """Rows of x, y, from where it stands to its target."""
    props: tuple[Prop, ...] = ()
    graph: Graph | None = None

    def placed(self, x: float, y: float, scale: float) -> "Overlay":
        """The overlay of a planner that counts in tiles from its start, in a world where that is at x, y."""
        return replace(
            self,
            resolution=self.resolution * scale,
            origin=(x + self.origin[0] * scale, y + self.origin[1] * scale),
            route=self.route * scale + (x, y),
            props=tuple(
                prop._replace(x=x + prop.x * scale, y=y + prop.y * scale, size=prop.size * scale)
                for prop in self.props
            ),
        )
