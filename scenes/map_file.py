"""A scene's map, which is read once however many runs are made on it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

Content = TypeVar("Content")
Readings = dict[tuple[object, ...], object]


class MapFile(NamedTuple):
    path: Path
    readings: Readings
    """Every variant of a scene shares these."""

    def read(self, reader: Callable[..., Content], *options: object) -> Content:
        """What `reader(path, *options)` gives."""
        key = self.path, reader, *options
        if key not in self.readings:
            self.readings[key] = reader(self.path, *options)
        return cast(Content, self.readings[key])
