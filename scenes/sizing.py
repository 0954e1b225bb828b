"""Fitting a scene's time limit, map resolution and batch size to the size of its world."""

import math
from dataclasses import replace

from scenes.limits import MAX_TICKS
from scenes.scene import Scene
from world import generators
from world.errors import UserError
from world.occupancy import MAX_CELLS, RESOLUTION

_CELLS_NEEDED = 2  # for each cell of the world, since a grid grows in steps and has a margin


def sized_for_world(scene: Scene) -> Scene:
    keeps_fine_grid = RESOLUTION in scene.parameters
    if not (scene.ticks_per_square_metre or keeps_fine_grid) or scene.game:
        return scene
    floor = extent = scene.settings[generators.WIDTH] * scene.settings[generators.HEIGHT]
    if (terrain := scene.fixed_terrain) and terrain.grid:
        left, bottom, right, top = terrain.bounds
        floor, extent = terrain.grid.free.sum() * terrain.grid.resolution**2, (right - left) * (top - bottom)
    changes = {}
    finest = math.ceil(100 * math.sqrt(extent * _CELLS_NEEDED / MAX_CELLS)) / 100
    if keeps_fine_grid and scene.settings[RESOLUTION] < finest:
        if scene.settings[RESOLUTION] != RESOLUTION.default or finest > RESOLUTION.high:
            need = f"{RESOLUTION.key} must be {finest:g} m or more, and can be up to {RESOLUTION.high:g}"
            raise UserError(f"{scene.map or scene.name}: to map a world of {extent:,.0f} m², {need}")
        changes[RESOLUTION.key] = finest
    ticks = min(max(scene.ticks, math.ceil(floor * scene.ticks_per_square_metre)), MAX_TICKS)
    scene = replace(scene, ticks=ticks, settings=scene.settings | changes)
    if keeps_fine_grid:
        grids_that_fit = int(MAX_CELLS / _CELLS_NEEDED / (extent / scene.settings[RESOLUTION] ** 2))
        scene = replace(
            scene, brain=replace(scene.brain, most_runs=min(scene.brain.most_runs, max(grids_that_fit, 1)))
        )
    return scene
