from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from world.parameters import Settings
from world.twisty.families import FAMILIES, generate
from world.twisty.game import start_twisty
from world.twisty.maze import Maze, map_exact
from world.twisty.moves import BelievedMap, RoomKind, TwistyMove, TwistyPercept

# Two ordinary rooms, joined by three passages and with six loops each.
PAIR = Maze(((1,), (0, 2, 2, 2, *[1] * 6), (1, 1, 1, 3, *[2] * 6), (2,)), turns=100)


def family(name, rooms, seed=0):
    return generate(Settings({"maze.family": name, "maze.rooms": rooms}), seed)


def exits_to(game, room):
    return [number for number, to in enumerate(game.maze.exits[game.room]) if to == room]


def go(game, room, which=0, **token):
    game.act(TwistyMove(exits_to(game, room)[which], **token))


def as_believed(maze, order=None):
    order = order or range(len(maze.exits))
    name = {room: at for at, room in enumerate(order)}
    exits = tuple(tuple(name[to] for to in maze.exits[room]) for room in order)
    return BelievedMap(tuple(maze.kind(room) for room in order), exits)


def test_rooms_and_passages_score_once_and_the_treasure_doubles_all():
    game = start_twisty(Settings(), 0, PAIR)
    scores = []
    for room, which in [(1, 0), (0, 0), (1, 0), (1, 0), (1, 0), (1, 1), (2, 0), (3, 0), (2, 0), (2, 0)]:
        go(game, room, which)
        scores.append(game.score)
    assert scores == [11, 11, 11, 12, 12, 13, 24, 50, 50, 52]
    assert game.outcome is None


def test_the_kth_listings_at_both_ends_are_one_passage():
    assert PAIR.passages(1)[1:4] == PAIR.passages(2)[:3]
    assert len({*PAIR.passages(1), *PAIR.passages(2)}) == 17


def test_labels_say_nothing_of_which_exits_pair_up():
    same_passage = 0
    for seed in range(600):
        game = start_twisty(Settings(), seed, PAIR)
        for room in (1, 2, 1):
            go(game, room)
        same_passage += game.score == 22
    assert same_passage == pytest.approx(200, abs=40)


@pytest.mark.parametrize("name", FAMILIES)
def test_scores_agree_with_a_recount(name):
    """Parallel passages can be told apart only within bounds, which meet once all exits are taken."""
    game = start_twisty(Settings({"maze.turns": 2500}), 1, family(name, 7))
    random, taken = np.random.default_rng(0), set()
    while not game.outcome:
        number = int(random.integers(game.percept.room.exits))
        taken.add((game.room, number, game.maze.exits[game.room][number]))
        game.act(TwistyMove(number))
        if game.actions % 10 == 0:
            counts = Counter((room, to) for room, _, to in taken)
            least = sum(max(counts[a, b], counts[b, a]) for a in range(7) for b in range(a + 1))
            entered = {to for _, to in counts}
            passages = game.score / (2 if 6 in entered else 1) - 10 * len(entered - {0, 6})
            assert least <= passages <= len(taken)
    assert len(taken) == 52
    assert (passages, game.outcome) == (least, "done")


def test_tokens_stay_where_they_are_dropped():
    game = start_twisty(Settings({"tokens.count": 2}), 0, PAIR)
    assert game.percept == TwistyPercept(RoomKind.START, None)
    go(game, 1)
    go(game, 2, drop=1)
    assert game.percept == TwistyPercept(RoomKind.ORDINARY, None)
    assert game.graph().labels == ("start", "B", "", "treasure")
    assert (game.graph().here, len(game.graph().links)) == (2, 17)
    go(game, 1)
    assert game.percept.token == 1
    go(game, 1, take=True)
    assert (game.percept.token, game.held) == (None, {0, 1})


@pytest.mark.parametrize(
    ("marked", "move", "fault"),
    [
        (False, TwistyMove(10), "no such exit"),
        (False, TwistyMove(-1), "no such exit"),
        (False, TwistyMove(0, drop=2), "does not hold"),
        (False, TwistyMove(0, take=True), "holds no token"),
        (True, TwistyMove(0, drop=1), "already holds"),
        (True, TwistyMove(0, drop=1, take=True), "not both"),
    ],
)
def test_an_illegal_move_is_refused_and_changes_nothing(marked, move, fault):
    game = start_twisty(Settings({"tokens.count": 2}), 0, PAIR)
    go(game, 1)
    go(game, 1, drop=0 if marked else None)
    before = game.actions, game.score, game.percept, set(game.held)
    with pytest.raises(ValueError, match=fault):
        game.act(move)
    assert (game.actions, game.score, game.percept, game.held) == before


def test_the_turn_limit_is_the_mazes_unless_one_is_set():
    assert start_twisty(Settings(), 0, PAIR).rules.turns == 100
    game = start_twisty(Settings({"maze.turns": 1}), 0, PAIR)
    go(game, 1)
    with pytest.raises(ValueError, match="over"):
        go(game, 1)


def test_the_seed_decides_the_maze_and_its_labels():
    assert start_twisty(Settings(), 1).maze == start_twisty(Settings(), 1).maze
    assert family("random", 20, seed=1) != family("random", 20, seed=2)
    assert start_twisty(Settings(), 1, PAIR).maze != start_twisty(Settings(), 2, PAIR).maze


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("rooms", [3, 4, 8, 9, 20, 150])
def test_every_family_is_valid_and_connected(name, rooms):
    for seed in range(10):
        maze = family(name, rooms, seed)
        assert [len(exits) for exits in maze.exits] == [1, *[10] * (rooms - 2), 1]
        listed = Counter((room, to) for room, exits in enumerate(maze.exits) for to in exits)
        assert all(listed[to, room] == count for (room, to), count in listed.items())
        assert sorted(maze.reachable()) == list(range(rooms))


def test_one_exit_in_ten_of_a_chain_leads_on():
    maze = family("chain", 20)
    assert all(Counter(maze.exits[at]) == {at - 1: 1, at: 8, at + 1: 1} for at in range(1, 19))


def test_a_map_is_exact_under_any_renaming():
    maze = family("random", 12)
    assert map_exact(maze, as_believed(maze))
    assert map_exact(maze, as_believed(maze, [0, *range(11, 0, -1)]))


def test_rooms_out_of_reach_are_no_part_of_an_exact_map():
    maze = Maze(((1,), (0, 3, *[1] * 8), (2,) * 10, (1,)), turns=1)
    assert map_exact(maze, as_believed(maze, [0, 1, 3]))
    assert not map_exact(maze, as_believed(maze))


def test_no_near_miss_is_exact():
    maze = family("random", 6)
    exact = as_believed(maze)
    assert not map_exact(maze, None)
    assert not map_exact(maze, replace(exact, kinds=(*exact.kinds[:-1], RoomKind.START)))
    for room, exits in enumerate(exact.exits):
        for number, to in enumerate(exits):
            for wrong in {None, *range(6)} - {to}:
                rows = list(exact.exits)
                rows[room] = (*exits[:number], wrong, *exits[number + 1 :])
                assert not map_exact(maze, replace(exact, exits=tuple(rows)))
