"""What `animats map` says of the files that games take as maps, and how it draws them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from world.core.errors import UserError

if TYPE_CHECKING:
    from scenes.picture.figures import Figure

MapSummary = tuple[dict[str, object], "Callable[[], Figure]"]
"""The facts to print about a file, and a function that draws it."""


def describe_game_map(path: Path) -> MapSummary | None:
    """The summary of a token maze, a model or a wumpus world. None if the file is an ordinary map."""
    from world.formats import READERS, is_wumpus_world
    from world.formats.models import MODEL_READERS

    if path.suffix.lower() == ".maze":
        return _token_maze(path)
    if path.suffix.lower() in MODEL_READERS:
        return _model(path)
    return _wumpus_world(path) if path.suffix.lower() in READERS and is_wumpus_world(path) else None


def _token_maze(path: Path) -> MapSummary:
    from world.formats.twisty import read_maze
    from world.twisty.maze import graph_of

    maze = read_maze(path)

    def draw() -> "Figure":
        from scenes.picture.figures import Figure
        from scenes.picture.graph_view import graph_shapes
        from scenes.picture.legend import GRAPH_LEGEND

        bounds = 0.0, 0.0, 10.0, 8.0
        shapes = graph_shapes(graph_of(maze, 0, {}), "Reachable", bounds)
        return Figure(shapes, bounds, path.name, GRAPH_LEGEND[:2])

    passages = {passage for room in range(len(maze.exits)) for passage in maze.passages(room)}
    facts = {"rooms": len(maze.exits), "reachable": len(maze.reachable()), "passages": len(passages)}
    return {**facts, "turns": maze.turns}, draw


def _wumpus_world(path: Path) -> MapSummary:
    from world.formats.wumpus import read_wumpus

    world = read_wumpus(path)

    def draw() -> "Figure":
        from scenes.picture.figures import Figure
        from scenes.picture.prop_view import prop_shapes
        from scenes.picture.world_view import terrain_shapes
        from scenes.scene_file import load_scene
        from scenes.simulation.game_runner import GameRunner

        embodiment = GameRunner(load_scene("wumpus", map_file=path), 0).embodiment
        terrain = embodiment.placement.terrain
        return Figure(
            [*terrain_shapes(terrain, terrain.goal), *prop_shapes(embodiment.props())],
            terrain.bounds,
            path.name,
        )

    return {"width": world.width, "height": world.height, "pits": len(world.pits)}, draw


def _model(path: Path) -> MapSummary:
    from world.formats.models import read_model

    model = read_model(path)

    def draw() -> "Figure":
        raise UserError(f"{path}: a model has no floor to draw")

    hidden = max(map(len, model.possible))
    return {
        "visible": len(model.visible),
        "most_hidden": hidden,
        "actions": len(model.actions),
        "discount": model.discount,
    }, draw
