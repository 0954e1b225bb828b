"""What a player of the tile world knows: its actions, its percepts and what they cost."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from world.parameters import Parameter, Settings

_MOST = 1_000_000

MOVE_COST = Parameter("cost.move", 1.0, "The cost of a move, bump or not", low=0, high=_MOST, live=False)
TURN_COST = Parameter("cost.turn", 1.0, "The cost of a quarter turn", low=0, high=_MOST, live=False)
GRAB_COST = Parameter("cost.grab", 1.0, "The cost of a grab", low=0, high=_MOST, live=False)
STOP_COST = Parameter("cost.stop", 1.0, "The cost of stopping", low=0, high=_MOST, live=False)
ITEM_REWARD = Parameter("reward.item", 100.0, "The reward for an item", low=0, high=_MOST, live=False)
HOME_REWARD = Parameter(
    "reward.home", 100.0, "The reward for stopping on a home", low=0, high=_MOST, live=False
)
PARAMETERS = (MOVE_COST, TURN_COST, GRAB_COST, STOP_COST, ITEM_REWARD, HOME_REWARD)

EAST, NORTH, WEST, SOUTH = range(4)
"""Headings, in quarter turns anticlockwise."""

START_HEADING = NORTH

TILE_IN_RADII = 5
"""The side of a tile, for a player with a body."""

OFFSETS = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""The change of row and column that a move makes, by heading."""


class Action(IntEnum):
    MOVE = 0
    LEFT = 1
    RIGHT = 2
    GRAB = 3
    STOP = 4


LEFT_OF = (NORTH, WEST, SOUTH, EAST)
RIGHT_OF = (SOUTH, EAST, NORTH, WEST)


def heading_after(action: Action, heading: int) -> int:
    if action is Action.LEFT:
        return LEFT_OF[heading]
    return RIGHT_OF[heading] if action is Action.RIGHT else heading


class TilePercept(NamedTuple):
    """Whether the last action was a move into a wall, and what is on the player's tile."""

    bump: bool = False
    item: bool = False
    home: bool = False


@dataclass(frozen=True)
class Costs:
    """What each action takes from the score, and what an item and a stop on a home add to it."""

    move: float
    turn: float
    grab: float
    stop: float
    item_reward: float
    home_reward: float

    @classmethod
    def of(cls, settings: Settings) -> "Costs":
        return cls(
            move=settings[MOVE_COST],
            turn=settings[TURN_COST],
            grab=settings[GRAB_COST],
            stop=settings[STOP_COST],
            item_reward=settings[ITEM_REWARD],
            home_reward=settings[HOME_REWARD],
        )
