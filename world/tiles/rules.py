"""All that a player of a tile game is told before it starts."""

from dataclasses import dataclass
from typing import NamedTuple

from world.tiles.moves import START_HEADING, Costs

MAX_ROOM_SIDE = 128
MAX_CAVE_SIDE = 640


@dataclass(frozen=True)
class Spread:
    """How things of one kind are placed: `count` of them on different tiles, or else each by `chance`."""

    chance: float = 0.0
    count: int | None = None


NONE = Spread(count=0)


class Room(NamedTuple):
    """A rectangle with no wall inside and the start, its only home, at the bottom left.

    Each side is drawn evenly from its range, so the size is known if both ranges hold one number.
    """

    widths: range
    heights: range

    @classmethod
    def sized(cls, width: int, height: int) -> "Room":
        return cls(range(width, width + 1), range(height, height + 1))


@dataclass(frozen=True)
class TileRules:
    """Pits, enemies and items are placed independently of one another, but for the promise `solvable`."""

    costs: Costs
    heading: int = START_HEADING
    room: Room | None = None
    """None if nothing is told of the world's size or of the start's place in it."""
    walls: float = 0.0
    """Outside a room, the chance that a tile without a danger is a wall."""
    pits: Spread = NONE
    enemies: Spread = NONE
    items: Spread = NONE
    safe: tuple[tuple[int, int], ...] = ()
    """The tiles that, like the start, hold no danger, as rows and columns from the start."""
    quest: bool = False
    """Whether the one item is gold to be fetched. A stop then works only at home, and pays only with it."""
    solvable: bool = False
    """Whether some way to the gold is free of dangers."""
    glimmer: bool = False
    """Whether an item is sensed from the tiles beside it."""
    arrows: int = 0
    arrow_range: int = 0
    """How many tiles an arrow flies unless it meets a wall or an enemy, or 0 for no limit."""
    dead_stink: bool = False

    @property
    def size_is_known(self) -> bool:
        return self.room is not None and len(self.room.widths) == len(self.room.heights) == 1
