"""Finding the parts of a recording, without unpacking its chunks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from mcap.exceptions import McapError
from mcap.records import Attachment, Chunk, Metadata
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC
from shapely.errors import ShapelyError
from zstandard import ZstdError

from scenes.recording.layout import MAX_RECORD_BYTES, RECORD_NAMES, SEGMENT_TICKS, Ending, Header, Outline
from world.core.errors import UserError, located

_DAMAGE = (
    *(McapError, struct.error, ZstdError, ShapelyError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError),
)


@dataclass
class Index:
    header: Header | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    segments: list[tuple[int, Outline]] = field(default_factory=list)
    """Each outline, after the place of its chunk in the file."""
    ending: Ending | None = None


@contextmanager
def reading(path: Path, part: str = "") -> Iterator[None]:
    """Turn whatever a damaged file makes the parsers raise into one message."""
    with located(path):
        try:
            yield
        except OSError as error:
            raise UserError(f"cannot be read ({error.strerror})") from None
        except _DAMAGE as error:
            cause = str(error).partition("\n")[0][:100] or "it ends too soon"
            raise UserError(f"the recording is corrupt{part} ({cause})") from None


def records_from(file: BinaryIO) -> Iterator[object]:
    return StreamReader(file, skip_magic=True, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES).records


def read_index(path: Path) -> Index:
    index = Index()
    with reading(path), path.open("rb") as file:
        if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
            raise UserError("this is not a recording; make one with `animats run SCENE --record FILE.mcap`")
        try:
            _scan(file, index)
            if not index.header:
                raise UserError("this MCAP file was not recorded by animats")
        except _DAMAGE:
            if not _was_cut(file):
                raise
        if not (index.header and index.segments):
            raise UserError("the recording was cut short before it held a tick")
        if {name: zlib.crc32(content) for name, content in index.files.items()} != index.header.checksums:
            raise ValueError("the checksum of an attachment is wrong")
    return index


def _scan(file: BinaryIO, index: Index) -> None:
    start = chunk_start = len(MCAP0_MAGIC)
    for record in records_from(file):
        match record:
            case Chunk():
                chunk_start = start
            case Attachment() if index.header:
                index.files[record.name] = record.data
            case Metadata() if record.name == RECORD_NAMES[Header]:
                index.header = Header.from_metadata(record.metadata)
            case Metadata() if record.name == RECORD_NAMES[Outline]:
                outline = Outline.from_metadata(record.metadata)
                follows_on = not index.segments or outline.first == index.segments[-1][1].last + 1
                if not (follows_on and 0 <= outline.last - outline.first < SEGMENT_TICKS):
                    raise ValueError(f"the ticks before {outline.first} are missing")
                index.segments.append((chunk_start, outline))
            case Metadata() if record.name == RECORD_NAMES[Ending]:
                index.ending = Ending.from_metadata(record.metadata)
        start = file.tell()


def _was_cut(file: BinaryIO) -> bool:
    """A scan that fails at the very end of a file with no closing mark has met a cut, not damage."""
    if file.read(1):
        return False
    size = file.tell()
    file.seek(size - len(MCAP0_MAGIC))
    return size <= len(MCAP0_MAGIC) or file.read() != MCAP0_MAGIC
