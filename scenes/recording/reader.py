"""Reading a recording at any time in it, with one segment in memory."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mcap.records import Chunk, Message
from mcap.stream_reader import breakup_chunk
from pydantic_core import from_json

from scenes.definition.bundle import Bundle
from scenes.games.base import Measured
from scenes.recording.index import read_index, reading, records_from
from scenes.recording.layout import (
    MAX_RECORD_BYTES,
    NANOSECONDS_A_TICK,
    OVERLAY_CHANNEL,
    SCENERY_FILE,
    TICK_CHANNEL,
    Event,
    Outline,
)
from scenes.recording.overlays import overlay_after
from scenes.recording.scenery import scenery_from
from scenes.recording.ticks import Fields, frame_from, revive
from scenes.simulation.frame import Frame
from scenes.simulation.inputs import Input
from scenes.simulation.results import Result
from scenes.simulation.scenery import Scenery
from world.core.arrays import Floats
from world.overlays import Overlay
from world.parameters import Value


class _Segment(NamedTuple):
    outline: Outline
    ticks: list[Fields]
    overlay_changes: dict[int, list[tuple[int, Fields]]]
    """By animat, each with its tick."""
    overlays: dict[int, tuple[int, Overlay | None]]
    """By animat, the latest that was asked for, after the number of changes that it has taken in."""


class Recording:
    """Ticks run from `first` to `last`, both included. Reading them in order is fastest."""

    def __init__(self, path: Path) -> None:
        self.path, self._index = path, read_index(path)
        assert self._index.header
        self.info, self.animats = self._index.header.billing, self._index.header.animats
        self.versions, self.inputs_before = self._index.header.versions, self._index.header.inputs_before
        self.foreign = self._index.header.foreign
        self._outlines = [outline for _, outline in self._index.segments]
        self.first, self.last = self._outlines[0].first, self._outlines[-1].last
        self.cut_short = self._index.ending is None
        self.result: Result | None = self._index.ending.result if self._index.ending else None
        """None unless the recording holds the end of the run."""
        self._segments: list[_Segment] = []

    @property
    def note(self) -> str | None:
        """What a user should be told before relying on it."""
        return (
            f"{self.path}: the recording was cut short at {self.info.clock(self.last)}"
            if self.cut_short
            else None
        )

    @cached_property
    def scenery(self) -> Scenery | None:
        """None for a model that has no floor."""
        with reading(self.path):
            text = self._index.files.get(SCENERY_FILE)
            return scenery_from(text) if text else None

    @property
    def bundle(self) -> Bundle:
        return {name: content for name, content in self._index.files.items() if name != SCENERY_FILE}

    @cached_property
    def events(self) -> list[Event]:
        return [event for outline in self._outlines for event in outline.events]

    @property
    def inputs(self) -> list[tuple[int, Input]]:
        """From the very start of the run, each with the number of ticks that came before it."""
        return [each for outline in self._outlines for each in outline.inputs]

    def fields(self, tick: int) -> Fields:
        """All that is stored of a tick, as docs/recordings.md lists it. It must not be changed."""
        segment = self._segment_at(tick)
        return segment.ticks[tick - segment.outline.first]

    def frame(self, tick: int, selected: int = 0) -> Frame:
        return frame_from(self.fields(tick), selected)

    def measures(self, tick: int) -> Measured:
        measures: Measured = self.fields(tick)["measures"]
        return measures

    def settings(self, tick: int) -> Mapping[str, Value]:
        stored = self.fields(tick)["settings"]
        return {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}

    def overlay(self, tick: int, animat: int = 0) -> Overlay | None:
        """The latest one at that tick. It is the same object until it changes."""
        segment = self._segment_at(tick)
        changes = segment.overlay_changes[animat]
        wanted = bisect_right(changes, tick, key=lambda change: change[0])
        taken, overlay = segment.overlays.get(animat, (0, None))
        if taken > wanted:
            taken, overlay = 0, None
        with reading(self.path, f" at tick {tick}"):
            for _, changed in changes[taken:wanted]:
                overlay = overlay_after(changed, overlay)
        segment.overlays[animat] = wanted, overlay
        return overlay

    def path_between(self, first: int, last: int) -> Floats:
        """x and y by [step, animat], without unpacking a segment. In a crowd a step is several ticks."""
        parts = [np.empty((0, self.animats, 2))]
        for outline in self._outlines[self._number_at(max(first, self.first)) : self._number_at(last) + 1]:
            with reading(self.path):
                points = np.frombuffer(outline.path, "<f8").reshape(-1, self.animats, 2)
            ticks = outline.first + outline.stride * np.arange(len(points))
            parts.append(points[(first <= ticks) & (ticks <= last)])
        return np.concatenate(parts)

    def _number_at(self, tick: int) -> int:
        if not self.first <= tick <= self.last:
            raise IndexError(
                f"tick {tick} is not in the recording, which runs from {self.first} to {self.last}"
            )
        return bisect_right(self._outlines, tick, key=lambda outline: outline.first) - 1

    def _segment_at(self, tick: int) -> _Segment:
        """Two are kept, so that looking back and forth across a border is cheap."""
        for segment in self._segments:
            if segment.outline.first <= tick <= segment.outline.last:
                return segment
        place, outline = self._index.segments[self._number_at(tick)]
        with reading(self.path, f" between ticks {outline.first} and {outline.last}"):
            self._segments = [self._unpack(place, outline), *self._segments[:1]]
        return self._segments[0]

    def _unpack(self, place: int, outline: Outline) -> _Segment:
        with self.path.open("rb") as file:
            file.seek(place)
            chunk = next(records_from(file))
        if not isinstance(chunk, Chunk) or chunk.uncompressed_size > MAX_RECORD_BYTES:
            raise ValueError("a chunk is missing or too large")
        segment = _Segment(outline, [], defaultdict(list), {})
        fields: Fields = {}
        for record in breakup_chunk(chunk, validate_crc=True):
            if isinstance(record, Message) and record.channel_id == TICK_CHANNEL:
                fields = fields | revive(from_json(record.data))
                segment.ticks.append(fields)
            elif isinstance(record, Message) and record.channel_id == OVERLAY_CHANNEL:
                changed = from_json(record.data)
                segment.overlay_changes[changed["animat"]].append(
                    (record.log_time // NANOSECONDS_A_TICK, changed)
                )
        if [each["tick"] for each in segment.ticks] != list(range(outline.first, outline.last + 1)):
            raise ValueError("ticks are missing")
        frame_from(segment.ticks[0], self.animats - 1)  # fails here, if a field is missing
        return segment
