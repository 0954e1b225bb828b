"""The options for reading a map file, and the limit on its size."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from world.core.errors import UserError
from world.parameters import Parameter, Settings

MAX_SIDE = 8192

SCALE = Parameter(
    "world.scale",
    0.0,
    "The side of a map's cell or pixel; 0 takes the file's own, or else one at which the body fits",
    "m",
    0,
    10,
    live=False,
)
FLOOR = Parameter(
    "world.floor",
    "auto",
    "Which part of a map image is the floor",
    choices=("auto", "light", "dark", "clear"),
    live=False,
)
CONTRAST = Parameter(
    "world.contrast",
    0,
    "How far a pixel's red, green or blue must be from the floor's to be wall; 0 judges it from the image",
    low=0,
    high=255,
    live=False,
)
THINNEST_WALL = Parameter(
    "world.thinnest_wall",
    1,
    "Lines in a map image that are thinner than this, such as text and door swings, are floor",
    "px",
    1,
    100,
    live=False,
)
ROS_LITERAL = Parameter(
    "world.ros_literal",
    False,
    "Apply a ROS map's thresholds to its saver's unknown grey, 205, as nav2 does",
    live=False,
)
PIXEL_PARAMETERS = (FLOOR, CONTRAST, THINNEST_WALL, ROS_LITERAL)


class PixelOptions(NamedTuple):
    """The values of PIXEL_PARAMETERS, which decide how an image's pixels become cells."""

    floor: str = FLOOR.default
    contrast: int = CONTRAST.default
    thinnest_wall: int = THINNEST_WALL.default
    ros_literal: bool = ROS_LITERAL.default

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings[FLOOR], settings[CONTRAST], settings[THINNEST_WALL], settings[ROS_LITERAL])


AUTOMATIC = PixelOptions()


@dataclass(frozen=True)
class Scale:
    """How to size a map's cells: as the user has chosen, or else so that a body of `radius` fits."""

    chosen: float
    """Metres a cell, or 0 if the user has not chosen."""
    radius: float

    def for_passages(self, cells: float, radii: float = 5) -> float:
        """Metres a cell: `chosen`, or else such that a passage `cells` wide measures `radii` body radii."""
        return self.chosen or radii * self.radius / cells


def check_size(width: int, height: int) -> None:
    """Raise a UserError if a map has more than `MAX_SIDE` cells a side."""
    if max(width, height) > MAX_SIDE:
        raise UserError(f"the map is {width:,} × {height:,} cells; the limit is {MAX_SIDE:,} a side")
