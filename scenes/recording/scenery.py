"""A run's scenery as JSON. It is stored, not made again, since a later release may draw other worlds."""

import json

import numpy as np
import shapely

from scenes.recording.overlays import pack_cells, unpack_cells
from scenes.simulation.scenery import Scenery
from world.geometry.grid import Grid
from world.geometry.terrain import Terrain

_AREAS = ("solids", "ledges", "blurry")


def scenery_json(scenery: Scenery) -> bytes:
    terrain, grid = scenery.terrain, scenery.terrain.grid
    areas = {name: getattr(terrain, name) for name in _AREAS} | {"goal": scenery.goal}
    fields = {
        "grid": grid
        and pack_cells(grid.cells) | {"resolution": grid.resolution, "origin": grid.origin, "yaw": grid.yaw},
        "size": terrain.size,
        "segments": terrain.segments.tolist(),
        "starts": scenery.starts.tolist(),
        **{name: shapely.to_wkt(area, rounding_precision=-1) for name, area in areas.items()},
    }
    return json.dumps(fields).encode()


def scenery_from(text: bytes) -> Scenery:
    fields = json.loads(text)
    grid = fields["grid"]
    terrain = Terrain(
        grid=grid and Grid(unpack_cells(grid), grid["resolution"], tuple(grid["origin"]), grid["yaw"]),
        size=tuple(fields["size"]),
        segments=np.array(fields["segments"], np.float64).reshape(-1, 4),
        **{name: shapely.from_wkt(fields[name]) for name in _AREAS},
    )
    return Scenery(terrain, shapely.from_wkt(fields["goal"]), np.array(fields["starts"], np.float64))
