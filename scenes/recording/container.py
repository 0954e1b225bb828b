"""Writing the MCAP container, a segment at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from mimetypes import guess_type
from pathlib import Path

from mcap.writer import Writer
from mcap_protobuf.schema import register_schema
from pydantic_core import to_json

from scenes.recording import overlays, ticks
from scenes.recording.foxglove import Message
from scenes.recording.layout import (
    MAX_RECORD_BYTES,
    NANOSECONDS_A_TICK,
    RECORD_NAMES,
    Ending,
    Header,
    Outline,
    Sealed,
)
from world.core.errors import UserError


class Container:
    """Messages wait in memory until their segment is sealed, so an interruption never leaves half a tick."""

    def __init__(self, path: Path, header: Header, files: Mapping[str, bytes]) -> None:
        self._path = path
        self._sealed_until: int | None = None
        self._waiting: list[tuple[int, int, bytes]] = []
        self._schemas: dict[type, int] = {}
        self._channels: dict[str, int] = {}
        self.is_sound = True
        """False once a write has failed or been interrupted. Nothing more may be written then."""
        with self._writing():
            self._file = path.open("xb")
            self._writer = Writer(self._file, chunk_size=MAX_RECORD_BYTES)
            self._writer.start(library=f"animats {version('animats')}")
            self._add_record(header)
            for name, content in files.items():
                self._writer.add_attachment(
                    0, 0, name, guess_type(name)[0] or "application/octet-stream", content
                )
            for topic, schema in (("/animats/tick", ticks.SCHEMA), ("/animats/overlay", overlays.SCHEMA)):
                number = self._writer.register_schema(
                    str(schema["title"]), "jsonschema", json.dumps(schema).encode()
                )
                self._writer.register_channel(topic, "json", number)
            self._writer.flush()

    def add_json(self, channel: int, tick: int, fields: ticks.Fields) -> None:
        self._waiting.append((channel, tick, as_json(fields)))

    def add_protobuf(self, tick: int, message: Message) -> None:
        topic, content = message
        if topic not in self._channels:
            if type(content) not in self._schemas:
                self._schemas[type(content)] = register_schema(self._writer, type(content))
            self._channels[topic] = self._writer.register_channel(
                topic, "protobuf", self._schemas[type(content)]
            )
        content.timestamp.seconds, content.timestamp.nanos = divmod(tick * NANOSECONDS_A_TICK, 10**9)
        self._waiting.append((self._channels[topic], tick, content.SerializeToString()))

    def seal(self, outline: Outline) -> None:
        with self._writing():
            for channel, tick, content in self._waiting:
                if tick <= outline.last:
                    self._writer.add_message(
                        channel, tick * NANOSECONDS_A_TICK, content, tick * NANOSECONDS_A_TICK
                    )
            self._writer.flush()
            self._add_record(outline)
            self._writer.flush()
        self._waiting, self._sealed_until = [], outline.last

    def close(self, ending: Ending | None) -> None:
        """With no ending, readers will say that it was cut short."""
        if self.is_sound:
            with self._writing():
                if ending:
                    self._add_record(ending)
                self._writer.finish()
                self._file.flush()
        with suppress(OSError):  # a full disk has been reported, and fails once more here
            self._file.close()

    def _add_record(self, record: Sealed) -> None:
        self._writer.add_metadata(RECORD_NAMES[type(record)], record.as_metadata())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self.is_sound = False
        try:
            yield
        except OSError as error:
            kept = "" if self._sealed_until is None else f"; it holds the run up to tick {self._sealed_until}"
            raise UserError(f"{self._path}: cannot be written ({error.strerror}){kept}") from None
        self.is_sound = True


def as_json(fields: ticks.Fields) -> bytes:
    """Numbers keep every bit. One that is not finite becomes null."""
    return to_json(fields, inf_nan_mode="null", fallback=lambda numpy_number: numpy_number.item())
