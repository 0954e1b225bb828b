"""Boards from pictures, and games played on them."""

import itertools

import numpy as np
from scipy import ndimage

from world.parameters import Settings
from world.tiles.board import Board, generate_board
from world.tiles.game import TileGame
from world.tiles.moves import Costs


def cells_of(picture):
    return np.array([list(line) for line in reversed(picture.split())])


def board_from(picture):
    """`#` is a wall, `*` an item, `H` or `h` a home and `S` the start. Anything else is clear."""
    cells = cells_of(picture)
    row, column = np.argwhere(cells == "S")[0].tolist()
    return Board(cells == "#", cells == "*", np.isin(cells, ["H", "h"]), (row, column))


def small_board(seed, width=16, height=13):
    """Walls and homes vary with the seed, from none to many."""
    walls, homes = (0.3, 0.4, 0.15, 0.35, 0.0)[seed % 5], (0.0, 0.03, 0.3)[seed % 3]
    chosen = {"tiles.width": width, "tiles.height": height, "tiles.walls": walls, "tiles.homes": homes}
    return generate_board(Settings(chosen), seed)


def reachable(board, start=None):
    regions, _ = ndimage.label(~board.walls)
    return regions == regions[start or board.start]


def never():
    return False


def after(steps):
    """An interruption that comes when it has been asked for this many times."""
    asked = itertools.count()
    return lambda: next(asked) >= steps


def turns_of(planner, game):
    """Play to the end, yielding each action after it is decided and before it is carried out."""
    while not game.stopped:
        assert game.actions < 50 * (game.board.walls.size + 10), "it never stops"
        action = planner.decide(game.percept)
        yield action
        game.act(action)


def play(planner, board, settings=None, idle=None):
    """The finished game and its actions. `idle` makes the interruption for each wait."""
    game, actions = TileGame(board, Costs.of(settings or Settings())), []
    for action in turns_of(planner, game):
        actions.append(action)
        if idle:
            planner.idle(idle())
    return game, actions
