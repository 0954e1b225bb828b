"""An overlay as JSON: what has changed since the one before it in the segment."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import zstandard

from planners.mapping.occupancy import MAX_CELLS
from scenes.recording.ticks import Fields, changes, props_from
from world.core.arrays import Bytes
from world.overlays import Graph, Overlay

SCHEMA = {"title": "animats.Overlay", "type": "object", "properties": {"animat": {"type": "integer"}}}


def pack_cells(cells: Bytes) -> Fields:
    return {"shape": cells.shape, "zstd": b64encode(zstandard.compress(cells.tobytes(), 1)).decode()}


def unpack_cells(packed: Fields) -> Bytes:
    rows, columns = packed["shape"]
    if not 0 <= rows * columns <= 2 * MAX_CELLS:
        raise ValueError("a grid is too large")
    cells = zstandard.ZstdDecompressor().stream_reader(b64decode(packed["zstd"])).read(rows * columns)
    return np.frombuffer(cells, np.uint8).reshape(rows, columns)


def overlay_changes(overlay: Overlay, before: Overlay | None) -> Fields:
    """`marks` holds new marks. `flips` holds their exclusive or with the old ones, which is mostly zero."""
    changed = changes(_plain_fields(overlay), _plain_fields(before) if before else {})
    if not before or before.marks.shape != overlay.marks.shape:
        changed["marks"] = pack_cells(overlay.marks)
    elif (flips := overlay.marks ^ before.marks).any():
        changed["flips"] = pack_cells(flips)
    return changed


def overlay_after(changed: Fields, before: Overlay | None) -> Overlay:
    overlay = before or Overlay()
    parts: Fields = {}
    if "marks" in changed:
        parts["marks"] = unpack_cells(changed["marks"])
    if "flips" in changed:
        parts["marks"] = overlay.marks ^ unpack_cells(changed["flips"])
    parts |= {name: revive(changed[name]) for name, revive in _REVIVERS.items() if name in changed}
    return replace(overlay, **parts)


def _plain_fields(overlay: Overlay) -> Fields:
    return {name: getattr(overlay, name) for name in _REVIVERS} | {"route": overlay.route.round(4).tolist()}


def _graph_from(parts: list[Any] | None) -> Graph | None:
    if parts is None:
        return None
    labels, links, here, doubted = parts
    return Graph(tuple(labels), tuple(map(tuple, links)), here, tuple(doubted))


_REVIVERS: dict[str, Callable[[Any], object]] = {
    "resolution": float,
    "origin": tuple,
    "route": lambda points: np.array(points, np.float64).reshape(-1, 2),
    "props": props_from,
    "graph": _graph_from,
}
