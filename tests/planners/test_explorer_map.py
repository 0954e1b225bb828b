import numpy as np
import pytest
from scipy import ndimage

from planners.explorer import TILE_PLANNERS
from planners.explorer.coordinates import START, STEPS, row_and_column, tile_at
from planners.explorer.idle_tasks import IdleTasks, find_dead_ends, mouth_of_tip
from planners.explorer.tile_map import TileMap
from tests.planners.tile_play import (
    after,
    board_from,
    cells_of,
    never,
    play,
    reachable,
    small_board,
    turns_of,
)
from world.overlays import Mark
from world.parameters import Settings
from world.tiles.game import TileGame
from world.tiles.moves import Costs

FRONTIERS = [Mark.FIRST_FRONTIER, Mark.SECOND_FRONTIER, Mark.LATER_FRONTIER]


def map_of(picture):
    """All that can be learnt of a picture without trying a `?`, and the tiles drawn as `x` or `h`."""
    row, column = board_from(picture).start
    cells = {tile_at(r - row, c - column): cell for (r, c), cell in np.ndenumerate(cells_of(picture))}
    tile_map, queue = TileMap(), [START]
    for tile in queue:
        for neighbour in (tile + step for step in STEPS):
            if neighbour not in tile_map.known and (cell := cells.get(neighbour, "#")) != "?":
                tile_map.record(neighbour, clear=cell != "#")
                queue += [neighbour] * (cell != "#")
    tile_map.homes.update(tile for tile, cell in cells.items() if cell in "Hh")
    return tile_map, {tile for tile, cell in cells.items() if cell in "xh"}


def watch(name, board, idle=True, **chosen):
    """The planner and the game after each decision."""
    planner, game = TILE_PLANNERS[name].build(Settings(chosen)), TileGame(board, Costs.of(Settings()))
    for _ in turns_of(planner, game):
        if idle:
            planner.idle(never)
        yield planner, game


def marks_on(board, overlay):
    """An overlay's marks at the board's own rows and columns. The board must have a border."""
    marks = np.full(board.walls.shape, Mark.UNKNOWN)
    row, column = (np.add(overlay.origin, 0.5)[::-1] + board.start).astype(int)
    marks[row : row + overlay.marks.shape[0], column : column + overlay.marks.shape[1]] = overlay.marks
    return marks


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param("?Sxxx", id="plain"),
        pytest.param("?S...?", id="a way to the unknown"),
        pytest.param("##xxx ?Sx#x ##xxx", id="loop"),
        pytest.param("##... ?S.#. ##..?", id="loop by the unknown"),
        pytest.param("?Sx #xx", id="open floor"),
        pytest.param("?S..Hxx", id="only home"),
        pytest.param("?S.Hxhx", id="home in the mouth"),
        pytest.param("###xxx ?SHx#h ###xxx", id="loop with a home in its mouth"),
        pytest.param("###... ?S..#H ###...", id="loop with the only home"),
        pytest.param("?H.S.H", id="homes on both sides"),
    ],
)
def test_the_dead_ends_are_just_the_tiles_that_will_never_be_needed(picture):
    tile_map, needless = map_of(picture)
    assert {tile for dead_end in find_dead_ends(tile_map, START) for tile in dead_end} == needless


@pytest.mark.parametrize(
    ("picture", "is_tip"),
    [("?S..", True), ("?S..?", False), ("?S.H", False), ("?SHH", True), ("?S.. ##..", False)],
)
def test_the_tip_of_a_plain_dead_end(picture, is_tip):
    tile_map, _ = map_of(picture)
    tip = tile_at(0, 2)
    assert mouth_of_tip(tile_map, tip) == (tip - 1 if is_tip else None)


@pytest.mark.parametrize("name", TILE_PLANNERS)
@pytest.mark.parametrize("turn", [1.0, 0.0, 3.5])
def test_neither_pruning_nor_idle_time_changes_an_action(name, turn):
    random = np.random.default_rng(0)
    for seed in range(8):
        board = small_board(seed, 20, 16)

        def actions(pruning, idle, board=board):
            planner = TILE_PLANNERS[name].build(Settings({"explore.pruning": pruning, "cost.turn": turn}))
            return play(planner, board, idle=idle)[1]

        expected = actions(False, None)
        assert actions(True, lambda: never) == expected
        assert actions(True, lambda: after(random.integers(12))) == expected


def test_deciding_only_leaves_hints_and_idle_work_can_be_cut_short():
    *_, (planner, _) = watch("nearest", board_from("S" + "." * 30), idle=False)
    assert (len(planner.tile_map.passable), planner.tile_map.edge_found) == (31, False)
    left = [31]
    for _ in range(1000):
        planner.idle(after(1))
        left.append(len(planner.tile_map.passable))
    assert set(np.diff(left)) == {0, -1}
    assert (left[-1], planner.tile_map.edge_found) == (1, True)


def test_without_pruning_no_tile_is_irrelevant():
    *_, (planner, _) = watch("gunnar", small_board(0), **{"explore.pruning": False})
    assert Mark.IRRELEVANT not in planner.overlay().marks


def test_a_room_left_behind_is_pruned_though_it_is_all_loops():
    board = board_from(f"...{'#' * 30}... S..{'.' * 30}... ...{'#' * 30}...")
    rooms = [[tile_at(row, left + column) for row in (-1, 0, 1) for column in range(3)] for left in (0, 33)]
    marks = [
        set(map(planner.tile_map.known.get, room)) for planner, _ in watch("gunnar", board) for room in rooms
    ]
    assert {Mark.IRRELEVANT} in marks


def test_a_dead_end_that_the_explorer_has_walked_into_is_not_pruned():
    tile_map, _ = map_of("##... ?S.#. ##...")
    tasks = IdleTasks(tile_map, pruning=True)
    for _ in tile_map.passable:
        tasks.note_departure(START)
    tasks.work(START, after(len(tile_map.passable) + 3))
    tasks.work(tile_at(0, 3), never)
    assert Mark.IRRELEVANT not in tile_map.known.values()


def test_the_edge_is_found_when_no_way_leads_out():
    for board in map(small_board, range(4)):
        walls = np.zeros_like(board.walls)
        for planner, game in watch("gunnar", board, **{"explore.pruning": False}):
            if game.percept.bump:
                up, across = [(0, 1), (1, 0), (0, -1), (-1, 0)][game.heading]
                walls[game.row + up, game.column + across] = True
            regions, _ = ndimage.label(np.pad(~walls, 1, constant_values=True))
            assert planner.tile_map.edge_found == (regions[0, 0] != regions[game.row + 1, game.column + 1])
        assert planner.tile_map.edge_found


def test_lines_beyond_walls_and_irrelevant_tiles_are_forgotten():
    board = board_from("####.#### ####.#### ....S.... ####.#### ####.####")
    *_, (planner, game) = watch("nearest", board)
    overlay = planner.overlay()
    assert overlay.marks.shape == (3, 3)
    assert overlay.origin == (game.column - 4 - 1.5, game.row - 2 - 1.5)
    assert len(planner.tile_map.known) <= 9


@pytest.mark.parametrize("seed", range(4))
def test_the_overlay_ranks_frontiers_by_the_size_of_their_areas(seed):
    board = small_board(seed)
    for planner, _ in watch("gunnar", board, idle=False):
        marks = np.pad(marks_on(board, planner.overlay()), 1)
        unknown = ~np.isin(marks, [Mark.FREE, Mark.WALL])
        frontier = unknown & ndimage.binary_dilation(marks == Mark.FREE)
        areas, _ = ndimage.label(unknown)
        sizes = np.where(areas == areas[0, 0], np.inf, np.bincount(areas.ravel())[areas])
        ranks = np.unique(sizes[frontier], return_inverse=True)[1]
        assert (marks[frontier] == np.take(FRONTIERS, ranks, mode="clip")).all()
        walled_in = unknown & ~np.isin(areas, [areas[0, 0], *areas[frontier]])
        assert ((marks == Mark.UNREACHABLE) == walled_in).all()


@pytest.mark.parametrize("name", TILE_PLANNERS)
def test_the_overlay_agrees_with_the_board(name):
    board = small_board(3)
    for planner, game in watch(name, board):
        overlay = planner.overlay()
        marks = marks_on(board, overlay)
        assert board.walls[marks == Mark.WALL].all()
        assert reachable(board)[np.isin(marks, [Mark.FREE, Mark.IRRELEVANT])].all()
        route = (overlay.route[:, ::-1] + board.start).astype(int)
        assert tuple(route[0]) == (game.row, game.column)
        assert (np.abs(np.diff(route, axis=0)).sum(axis=1) == 1).all()
        assert (marks[tuple(route[:-1].T)] == Mark.FREE).all()
        assert planner.reason


def test_tiles_are_numbered_both_ways_from_the_start():
    places = [(row, column) for row in (-9000, -1, 0, 7) for column in (-9000, -1, 0, 1, 9000)]
    assert [row_and_column(tile_at(*place)) for place in places] == places
