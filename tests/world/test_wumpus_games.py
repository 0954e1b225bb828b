from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from tests.planners.cave_play import start
from world.core.errors import UserError
from world.parameters import Settings
from world.tiles.board import WumpusWorld, generate_board
from world.tiles.cave_games import CAVE_GAMES
from world.tiles.game import TileGame
from world.tiles.moves import EAST, NORTH, Costs, TileAction, TilePercept
from world.tiles.rules import PlacementPrior, Room

MOVE, LEFT, RIGHT, GRAB, STOP, SHOOT = TileAction


def after(game, *actions):
    for action in actions:
        game.act(action)
    return game


def boards(name, count, chosen=None):
    return [CAVE_GAMES[name].start(Settings(chosen or {}), seed).board for seed in range(count)]


def test_the_textbook_game_played_by_hand():
    game = start("wumpus", "..P S.X")
    assert game.percept == TilePercept(home=True)
    for action, percept, score in [
        (MOVE, TilePercept(stench=True), -1),
        (STOP, TilePercept(stench=True), -2),  # there is no way out here
        (SHOOT, TilePercept(stench=True, scream=True), -12),
        (SHOOT, TilePercept(stench=True), -13),  # the one arrow is gone
        (MOVE, TilePercept(item=True, breeze=True, stench=True), -14),
        (MOVE, TilePercept(bump=True, item=True, breeze=True, stench=True), -15),
        (GRAB, TilePercept(breeze=True, stench=True), -16),
    ]:
        game.act(action)
        assert (game.percept, game.score, game.outcome) == (percept, score, None)
    after(game, LEFT, LEFT, MOVE, MOVE, STOP)
    assert (game.outcome, game.score, game.kills, game.arrows) == ("goal", 979, 1, 0)
    assert game.board.enemies.any() and not game.enemies.any()


def test_climbing_out_without_the_gold_pays_nothing():
    game = after(start("wumpus", ".. SG"), STOP)
    assert (game.outcome, game.score) == ("done", -1)


@pytest.mark.parametrize("picture", ["G. SP", "G. SW"])
def test_pits_and_enemies_kill(picture):
    game = after(start("wumpus", picture), MOVE)
    assert (game.outcome, game.score, game.stopped, game.stopped_at_home) == ("dead", -1001, True, False)


def test_signals_reach_neither_diagonally_nor_round_the_edge():
    assert start("board", "P.W .P. S.X").percept == TilePercept(home=True)


@pytest.mark.parametrize(
    ("picture", "reach", "flown", "left"),
    [
        ("W W . . S", 0, 3, 1),
        ("W . . . S", 3, 3, 1),
        ("W # . S", 0, 1, 1),
        ("W S", 1, 1, 0),
        (". . S", 0, 2, 0),
    ],
)
def test_an_arrow_flies_to_a_wall_an_enemy_or_the_end_of_its_range(picture, reach, flown, left):
    game = after(start("caves", picture, {"arrow.range": reach, "reward.kill": 25}), SHOOT)
    assert (game.last_shot, game.enemies.sum(), game.arrows) == ((0, 0, NORTH, flown), left, 3)
    assert (game.score, game.percept.scream) == (25 * game.kills - 10, game.kills == 1)
    assert after(game, LEFT).last_shot is None and not game.percept.scream


def test_in_caves_a_stench_vanishes_with_the_last_enemy_beside_the_player():
    game = start("caves", "W. SW")
    assert after(game, SHOOT).percept.stench
    assert not after(game, RIGHT, SHOOT).percept.stench


def test_only_the_boards_gold_glimmers_and_only_until_it_is_grabbed():
    game = start("board", "G. S.")
    assert game.percept.glimmer and not start("wumpus", "G. S.").percept.glimmer
    assert after(game, MOVE).percept == TilePercept(item=True)
    assert after(game, GRAB, LEFT, LEFT, MOVE).percept == TilePercept(home=True)
    assert after(game, SHOOT).last_shot is None


def test_the_plain_game_has_rules_and_no_dangers():
    game = TileGame(generate_board(Settings(), 0), Costs.of(Settings()))
    assert (game.rules.heading, game.rules.arrows, game.rules.room) == (NORTH, 0, None)
    assert game.board.pits.shape == game.items.shape and not game.board.pits.any()
    assert after(game, STOP).outcome == "done"


def test_textbook_worlds_follow_their_priors():
    drawn = boards("wumpus", 3000)
    assert {(board.start, board.heading, board.enemies.sum(), board.items.sum()) for board in drawn} == {
        ((0, 0), EAST, 1, 1)
    }
    for things, chance in (("pits", 0.2), ("enemies", 1 / 15), ("items", 1 / 15)):
        on_start, *shares = np.mean([getattr(board, things) for board in drawn], axis=0).ravel()
        assert on_start == 0 and shares == pytest.approx([chance] * 15, abs=0.03)
    assert np.mean([board.pits[board.items] for board in drawn]) == pytest.approx(0.2, abs=0.03)
    assert np.mean([board.enemies[board.items] for board in drawn]) == pytest.approx(1 / 15, abs=0.02)


def test_sides_are_drawn_from_a_range_and_only_the_range_is_told():
    chosen = {"cave.width": (4, 7), "cave.height": (2, 3)}
    assert {board.walls.shape for board in boards("wumpus", 100, chosen)} == {
        (height, width) for height in (2, 3) for width in (4, 5, 6, 7)
    }
    assert CAVE_GAMES["wumpus"].start(Settings(chosen), 0).rules.room == Room(range(4, 8), range(2, 4))


def test_boards_keep_their_promises():
    for board in boards("board", 300):
        regions, _ = ndimage.label(~(board.pits | board.enemies))
        assert (board.pits.sum(), board.enemies.sum(), board.heading) == (2, 1, NORTH)
        assert regions[0, 0] == regions[1, 0] == regions[board.items] != 0


def test_a_cave_starts_calm_on_a_home():
    for seed in range(20):
        game = CAVE_GAMES["caves"].start(Settings({"cave.pits": 0.3}), seed)
        assert game.percept._replace(item=False) == TilePercept(home=True)
        assert game.board.walls.shape == (26, 34) and not (game.board.walls & game.board.pits).any()


def test_a_cave_on_a_map_keeps_its_walls():
    free = np.random.default_rng(0).random((20, 30)) < 0.7
    free[3, 4] = True
    board = CAVE_GAMES["caves"].start(Settings(), 0, (free, (3, 4))).board
    assert (board.walls == ~free).all() and board.start == (3, 4) and board.pits[free].any()


def test_a_file_that_breaks_the_promises_is_not_played_under_them():
    world = WumpusWorld(3, 2, wumpus=(1, 0), gold=(0, 2), pits=frozenset({(0, 1)}))
    told = CAVE_GAMES["board"].start(Settings(), 0, world).rules
    usual = CAVE_GAMES["board"].rules(Settings())
    assert told == replace(
        usual, room=Room.sized(3, 2), pits=PlacementPrior(count=1), safe=(), solvable=False
    )


@pytest.mark.parametrize(
    ("name", "chosen", "layout", "message"),
    [
        ("wumpus", {"cave.width": (7, 4)}, None, "cave.width: should be one number"),
        ("wumpus", {"cave.height": (4, 40)}, None, "at most 12"),
        ("board", {"cave.pit_count": 15}, None, "do not fit"),
        ("wumpus", {}, (np.ones((4, 4), bool), None), "only wumpus worlds"),
        ("caves", {}, (np.ones((4, 700), bool), None), "the limit is 640"),
    ],
)
def test_what_cannot_be_played_is_refused(name, chosen, layout, message):
    with pytest.raises(UserError, match=message):
        CAVE_GAMES[name].start(Settings(chosen), 0, layout)
