"""A scene's map, which is read once however many runs are made on it."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

if TYPE_CHECKING:
    from world.geometry.terrain import Terrain

READING_LOG = logging.getLogger("animats.maps")
"""It tells how each map image was read. The command prints that, and Python by default does not."""

Content = TypeVar("Content")
Readings = dict[tuple[object, ...], object]


def log_reading(path: Path, terrain: "Terrain", as_tiles: bool = False) -> None:
    if terrain.reading and terrain.grid:
        pixel = "a tile" if as_tiles else f"{terrain.grid.resolution:.3g} m"
        READING_LOG.info("%s: %s; a pixel is %s", path.name, terrain.reading, pixel)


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
