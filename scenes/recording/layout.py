"""The parts of a recording that lie outside its chunks, and tell a reader what is where.

A recording is a header, then segments, then an ending. A segment is one MCAP chunk that needs no other to be
understood, sealed by the outline that follows it. So a reader can jump to any time, and a file that is cut
off loses only its last segment.
"""

import zlib
from typing import Annotated, NamedTuple, Self

from pydantic import ConfigDict, Field

from scenes.simulation.inputs import Input
from scenes.simulation.scenery import RunInfo
from world.core.errors import UserError
from world.core.percepts import TICK
from world.core.schema import Schema

FORMAT = 1
SEGMENT_TICKS = 80
MAX_RECORD_BYTES = 1_000_000_000
SCENERY_FILE = "scenery.json"
TICK_CHANNEL, OVERLAY_CHANNEL = 1, 2
"""MCAP numbers channels in the order in which they are registered."""

NANOSECONDS_A_TICK = round(TICK * 1e9)


class Event(NamedTuple):
    tick: int
    animat: int
    kind: str
    """One of collision, action, retune, drag and end."""
    text: str


class Sealed(Schema):
    """A metadata record. MCAP gives those no checksum, so it carries its own."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    def as_metadata(self) -> dict[str, str]:
        text = self.model_dump_json()
        return {"format": str(FORMAT), "json": text, "crc32": str(zlib.crc32(text.encode()))}

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> Self:
        if metadata["format"].isdecimal() and int(metadata["format"]) > FORMAT:
            raise UserError(
                f"it has format {metadata['format']}, and this release of animats reads up to format {FORMAT}"
            )
        if str(zlib.crc32(metadata["json"].encode())) != metadata["crc32"]:
            raise ValueError(f"the checksum of its {cls.__name__.lower()} is wrong")
        return cls.model_validate_json(metadata["json"])


class Header(Sealed):
    billing: RunInfo  # the key that format 1 stores
    animats: int = Field(ge=1)
    foreign: bool
    """Whether the decisions came from outside animats, and so count as inputs."""
    inputs_before: int = Field(ge=0)
    """How many of the inputs were made before the recording began."""
    versions: dict[str, str]
    checksums: dict[str, int]
    """The CRC-32 of each attachment, by name."""


class Outline(Sealed):
    first: int
    last: int
    events: list[Event]
    inputs: list[tuple[int, Annotated[Input, Field(discriminator="kind")]]]
    """Each with the number of ticks that came before it."""
    stride: int = Field(ge=1)
    path: bytes
    """x and y of each animat at every `stride` ticks from the first, as little-endian doubles."""


class Ending(Sealed):
    result: dict[str, str | bool | int | float | None] | None
    """None if the recording was stopped before the run ended."""


RECORD_NAMES: dict[type[Sealed], str] = {
    Header: "animats",
    Outline: "animats.outline",
    Ending: "animats.ending",
}
