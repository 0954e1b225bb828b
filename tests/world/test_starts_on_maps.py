import numpy as np
import pytest
import shapely

from scenes.scene_file import load_scene
from tests.world.drawings import INNER, OUTER, box, circuit, lines, on_white, saved
from world.core.errors import UserError
from world.formats import read_map
from world.geometry.placement import place
from world.parameters import Settings

BUILDING = shapely.Polygon(OUTER)
TRACK = shapely.Polygon(circuit(-12), [circuit(12)])
OVAL = shapely.LineString([(70, 150), (330, 150)]).buffer(45).exterior.buffer(6)
WITH_DOOR = [(220, 260), (340, 260), (340, 40), (60, 40), (60, 260), (185, 260)]
STUBS = [[(160, 40), (160, 190)], [(240, 260), (240, 120)]]
TITLE = [box(x, 280, x + 8, 292) for x in range(60, 200, 14)]
OBSTACLES = [box(30, 30, 150, 130), box(250, 40, 340, 100), box(120, 190, 260, 270)]
COMB = [[(x, 40), (x, 230)] if x % 40 else [(x, 70), (x, 260)] for x in range(80, 340, 20)]
L_SHAPE = [(60, 40), (340, 40), (340, 130), (170, 130), (170, 260), (60, 260), (60, 40)]
YAML = "image: {}\nresolution: 0.05\norigin: [{}, {}, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"

DRAWINGS = {
    "one room": ([box(150, 100, 250, 200)], shapely.box(150, 100, 250, 200)),
    "rooms and a title": ([OUTER, *INNER, *TITLE], BUILDING),
    "an L": ([L_SHAPE], shapely.Polygon(L_SHAPE)),
    "a front door": ([WITH_DOOR, *STUBS, box(80, 60, 130, 110), *TITLE], BUILDING.buffer(2)),
    "a wide door": ([[(260, 260), *WITH_DOOR[1:]]], BUILDING.buffer(2)),
    "a maze with an entrance": (
        [[(60, 260), (60, 40), (320, 40)], [(80, 260), (340, 260), (340, 40)], *COMB],
        BUILDING,
    ),
    "a frame round the sheet": (
        [box(3, 3, 397, 297), box(110, 70, 290, 230), [(200, 70), (200, 200)]],
        shapely.box(110, 70, 290, 230),
    ),
    "hollow walls": ([OUTER, box(68, 48, 332, 252)], shapely.box(68, 48, 332, 252)),
    "a corridor round a block": ([OUTER, box(90, 70, 310, 230)], BUILDING - shapely.box(90, 70, 310, 230)),
    "a narrow oval": ([OVAL.exterior.coords, OVAL.interiors[0].coords], OVAL),
    "a large plan in a frame": ([box(20, 8, 380, 292), OUTER, *STUBS], BUILDING),
    "an open door in a frame": ([box(8, 8, 392, 292), WITH_DOOR, *STUBS], BUILDING.buffer(2)),
    "a track": ([circuit(-12), circuit(12)], TRACK),
    "a track with a finishing line": ([circuit(-12), circuit(12), [circuit(-12)[0], circuit(12)[0]]], TRACK),
    "a track in a frame": ([box(1, 1, 399, 299), circuit(-12), circuit(12)], TRACK),
    "outlined obstacles": (
        OBSTACLES,
        shapely.box(0, 0, 400, 300) - shapely.MultiPolygon(map(shapely.Polygon, OBSTACLES)),
    ),
}


def pixels_of(terrain, points):
    columns, rows = terrain.grid.to_cells(points[:, 0], points[:, 1])
    return columns, 300 - rows


@pytest.mark.parametrize(("strokes", "inside"), DRAWINGS.values(), ids=DRAWINGS)
def test_animats_and_goal_are_put_inside(write, strokes, inside):
    terrain = read_map(write(*saved(on_white(lines(strokes, 2)))))
    for seed in range(15):
        placed = place(terrain, Settings({"world.animats": 3, "world.goal": True}), 0.2, seed)
        points = np.vstack([placed.poses[:, :2], placed.goal.centroid.coords])
        assert shapely.contains_xy(inside, *pixels_of(terrain, points)).all()


def test_thin_lines_round_a_plan_do_not_make_a_room_of_the_paper(write):
    cover = np.pad(lines([WITH_DOOR, *STUBS], 6), 50)
    cover[[2, -3], 2:-2] = cover[2:-2, [2, -3]] = 1
    inside = read_map(write(*saved(on_white(cover)))).start_cells[::-1]
    assert inside[90:310, 110:390].sum() >= 0.99 * inside.sum() > 50_000


@pytest.mark.parametrize("margin", [10, 90])
@pytest.mark.parametrize("inner", [INNER, STUBS])
def test_a_page_on_a_dark_table_is_not_a_room(write, margin, inner):
    page = np.pad(on_white(lines([OUTER, *inner])), margin, constant_values=255)
    terrain = read_map(write(*saved(np.pad(page, 80, constant_values=30))))
    poses = np.vstack([place(terrain, Settings(), 0.2, seed).poses for seed in range(10)])
    columns, rows = terrain.grid.to_cells(poses[:, 0], poses[:, 1])
    assert shapely.contains_xy(BUILDING, columns - 80 - margin, rows - 80 - margin).all()


def test_a_block_of_rooms_within_a_building_is_not_a_framed_plan(write):
    notched = [(2, 2), (398, 2), (398, 298), (330, 298), (330, 120), (300, 120), (300, 298), (2, 298), (2, 2)]
    wings = [[(x, 2), (x, 45)] for x in range(30, 400, 30)]
    block = [[(150, 250), (250, 250), (250, 80), (40, 80), (40, 250), (120, 250)], [(140, 80), (140, 210)]]
    terrain = read_map(write(*saved(on_white(lines([notched, *wings, *block], 2)))))
    assert terrain.start_cells is None or terrain.start_cells[150, 360]


def test_open_paper_among_obstacles_is_all_floor(write):
    assert read_map(write(*saved(on_white(lines(OBSTACLES))))).start_cells is None


@pytest.mark.parametrize(
    ("strokes", "zero", "room"),
    [
        ([OUTER, *INNER], (110, 150), shapely.box(60, 40, 160, 260)),
        ([OUTER, *INNER], (0, 300), shapely.box(160, 97, 340, 260)),
        ([OUTER, *INNER], (20, 280), shapely.box(160, 97, 340, 260)),
        ([box(250, 40, 340, 100)], (200, 150), shapely.box(0, 0, 400, 300) - shapely.box(250, 40, 340, 100)),
    ],
)
def test_a_ros_map_starts_where_its_robot_stood_unless_that_is_the_margin(write, strokes, zero, room):
    image = write(*saved(on_white(lines(strokes))))
    terrain = read_map(write(YAML.format(image.name, -zero[0] / 20, zero[1] / 20 - 15), ".yaml"))
    poses = np.vstack([place(terrain, Settings(), 0.2, seed).poses for seed in range(15)])
    assert shapely.contains_xy(room, *pixels_of(terrain, poses)).all()


def test_a_body_that_fits_only_in_the_margin_is_refused_unless_it_is_put_there(write):
    terrain = read_map(write(*saved(on_white(lines([box(150, 100, 170, 120)])))), scale=0.05)
    with pytest.raises(UserError, match="fits nowhere inside the map's walls"):
        place(terrain, Settings(), 0.6, 0)
    assert len(place(terrain, Settings({"world.start": (2.0, 2.0), "world.animats": 2}), 0.6, 0).poses) == 2


@pytest.mark.parametrize("game", ["gunnar", "caves"])
def test_tile_games_start_inside_too(write, game):
    path = write(*saved(255 * lines([box(10, 10, 24, 24)], 2, (40, 40))))
    scene = load_scene(game, map_file=path, values={"world.floor": "dark"})
    assert all(10 < index < 30 for seed in range(8) for index in scene.start(seed).board.start)
