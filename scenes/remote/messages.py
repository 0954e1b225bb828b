"""The messages of the protocol, as their readers check them. A class's name is its message's `type`."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from scenes.remote.connection import Fields, sanitized
from scenes.remote.overlay_codec import Marks, WireSchema
from world.core.errors import UserError, located
from world.geometry.placement import MAX_BODIES
from world.twisty.maze import MAX_ROOMS
from world.twisty.moves import BelievedMap, RoomKind

PROTOCOL = 1

Count = Annotated[int, Field(ge=0, le=10**15)]


class Message(WireSchema):
    @classmethod
    def read(cls, message: Fields) -> Self:
        fields, expected = message.copy(), cls.__name__.lower()
        if (given := fields.pop("type")) != expected:
            raise UserError(f"the next message should be '{expected}', not '{sanitized(given, 40)}'")
        with located(expected):
            return cls.parse(fields)


def check_protocol(message: Fields) -> None:
    """This comes first, since another version may differ in anything else."""
    if (version := message.get("protocol", PROTOCOL)) != PROTOCOL:
        raise UserError(f"this release of animats speaks protocol {PROTOCOL}, not {version!r:.40}")


class Hello(Message):
    protocol: int
    token: str = ""


class Join(Message):
    name: str = "remote"
    reports: bool = False


class Action(Message):
    action: Any
    done: bool = False
    reason: str = ""
    marks: Marks | None = None


def is_bare_action(message: Fields) -> bool:
    """Most messages are, and need only the game's own check."""
    return len(message) == 2 and message["type"] == "action" and "action" in message


class _Maze(WireSchema):
    kinds: list[RoomKind] = Field(max_length=MAX_ROOMS, fail_fast=True)
    exits: list[Annotated[list[Count | None], Field(fail_fast=True)]] = Field(fail_fast=True)

    @model_validator(mode="after")
    def _check_rooms(self) -> Self:
        rooms = len(self.kinds)
        if len(self.exits) != rooms or any(to and to >= rooms for row in self.exits for to in row):
            raise ValueError(f"the exits should be given for {rooms} rooms, and lead only to those")
        return self

    def believed(self) -> BelievedMap:
        return BelievedMap(tuple(self.kinds), tuple(map(tuple, self.exits)))


class Report(Message):
    marks: Marks | None = None
    maze: _Maze | None = None
    from_table: Count | None = None
    from_search: Count | None = None


class _FromServer(Message):
    """A later release may say more in the same protocol."""

    model_config = ConfigDict(extra="ignore")


class Welcome(_FromServer):
    protocol: int
    game: str
    brain: str
    settings: dict[str, bool | int | float | str | list[float]]
    message_bytes: Count


class Rules(_FromServer):
    rules: dict[str, Any]
    seeds: list[Annotated[int, Field(ge=0, lt=2**64)]] = Field(min_length=1, max_length=MAX_BODIES)
    watched: bool


class Result(_FromServer):
    result: dict[str, str | bool | int | float | None] = Field(max_length=100)
