"""The schemas against which received messages are checked.

A class's name, in lower case, is its message's `type`, and its fields are the keys on the wire.
"""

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
    """The base class of the messages."""

    @classmethod
    def read(cls, message: Fields) -> Self:
        """The checked message. Raises UserError if it is of another type or has a bad field."""
        fields, expected = message.copy(), cls.__name__.lower()
        if (given := fields.pop("type")) != expected:
            raise UserError(f"the next message should be '{expected}', not '{sanitized(given, 40)}'")
        with located(expected):
            return cls.parse(fields)


def check_protocol(message: Fields) -> None:
    """Refuse another version of the protocol. Call it first, since any other field may then differ."""
    if (version := message.get("protocol", PROTOCOL)) != PROTOCOL:
        raise UserError(f"this release of animats speaks protocol {PROTOCOL}, not {version!r:.40}")


class Hello(Message):
    """A client's first message: its version of the protocol, and the server's token."""

    protocol: int
    token: str = ""


class Join(Message):
    """A client's request for a run. `reports` says whether it will answer a debrief with a `Report`."""

    name: str = "remote"
    reports: bool = False


class Action(Message):
    """A client's answer to a percept, with an optional reason and marks for the viewer."""

    action: Any
    done: bool = False
    reason: str = ""
    marks: Marks | None = None


def is_bare_action(message: Fields) -> bool:
    """Whether a message is an action with no optional field, so that `Action.read` can be skipped."""
    return len(message) == 2 and message["type"] == "action" and "action" in message


class _Maze(WireSchema):
    """A client's map of a twisty maze: the kind of each room, and where its exits lead."""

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
    """A client's answer to a debrief: what the measures of its beliefs and planning need."""

    marks: Marks | None = None
    maze: _Maze | None = None
    from_table: Count | None = None
    from_search: Count | None = None


class _FromServer(Message):
    """A message from the server. Unknown keys are ignored, so that later releases can add some."""

    model_config = ConfigDict(extra="ignore")


class Welcome(_FromServer):
    """The server's answer to a hello: the game, a suggested brain and the settings that an agent may know."""

    protocol: int
    game: str
    brain: str
    settings: dict[str, bool | int | float | str | list[float]]
    message_bytes: Count


class Rules(_FromServer):
    """The start of a run: its rules, a seed for each animat, and whether reasons and marks will be shown."""

    rules: dict[str, Any]
    seeds: list[Annotated[int, Field(ge=0, lt=2**64)]] = Field(min_length=1, max_length=MAX_BODIES)
    watched: bool


class Result(_FromServer):
    """The server's last message: the result of the run."""

    result: dict[str, str | bool | int | float | None] = Field(max_length=100)
