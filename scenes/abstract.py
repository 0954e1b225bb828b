"""Playing a scene's game without a body."""

from scenes.results import Result, result_of, standing_in
from scenes.scene import Scene
from world.tiles.game import TileGame
from world.tiles.moves import Costs


def play(scene: Scene, seed: int) -> Result:
    """The tick limit counts actions."""
    assert scene.brain.planner, "only a game's brains can be abstract"
    game, planner = TileGame(scene.board(seed), Costs.of(scene.settings)), scene.brain.planner(scene.settings)
    while not game.stopped and game.actions < scene.ticks:
        game.act(planner.decide(game.percept))
    return result_of(scene, seed, "done" if game.stopped else "timeout", game.actions, standing_in(game))
