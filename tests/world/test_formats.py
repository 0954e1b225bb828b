import math
from io import BytesIO

import numpy as np
import pytest
import shapely
from PIL import Image

from world.core.errors import UserError
from world.formats import map_files, map_paths, maps_at, read_map
from world.formats.options import PixelOptions
from world.geometry.grid import Cell

LOPSIDED = np.array([[1, 0, 0, 0, 0], [1, 1, 1, 0, 0], [1, 0, 1, 1, 1]], bool)  # free cells, top row first
MOVING_AI = "type octile\nheight 3\nwidth 5\nmap\n.@@TT\n.GSOW\n.@...\n"
ASCII = ".####\n...##\n.#...\n"
MAZE = """\
o---o---o---o
|     G     |
o---o   o---o
| S         |
o---o---o---o
"""
YAML = "image: {}\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"

AS_SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "lower case": str.lower,
    "upper case": str.upper,
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
}


def png(pixels, dtype=np.uint8):
    file = BytesIO()
    Image.fromarray(np.array(pixels, dtype)).save(file, "PNG")
    return file.getvalue()


def counts(terrain):
    return [terrain.grid.count(kind) for kind in Cell]


@pytest.mark.parametrize("change", AS_SAVED.values(), ids=AS_SAVED)
def test_text_maps_keep_their_axes_however_they_are_saved(write, change):
    for text in (MOVING_AI, ASCII):
        assert np.array_equal(read_map(write(change(text), ".txt")).grid.free, LOPSIDED[::-1])
    maze = read_map(write(change(MAZE), ".TXT"), scale=1)
    assert maze.starts.tolist() == [[0.5, 0.5, 0]]
    assert maze.goal.equals(shapely.box(1, 1, 2, 2))
    walled = [
        maze.solids.contains(shapely.Point(point)) for point in [(0.5, 1), (1.5, 1), (2.5, 1), (1, 0.5)]
    ]
    assert walled == [True, False, True, False]


def test_ascii_art_marks_things(write):
    terrain = read_map(write("#####\n#S C#\n#!~G#\n##?##", ".txt"))
    assert terrain.starts.tolist() == [[1.5, 2.5, math.pi / 2]]
    assert terrain.crates.tolist() == [[3.5, 2.5]]
    assert [area.bounds for area in (terrain.ledges, terrain.blurry, terrain.goal)] == [
        (x, 1, x + 1, 2) for x in (1, 2, 3)
    ]
    assert counts(terrain) == [6, 13, 1, 0]


@pytest.mark.parametrize(("white", "dtype"), [(255, np.uint8), (65535, np.uint16)])
def test_images_keep_their_axes(write, white, dtype):
    image = write(png(LOPSIDED * white, dtype), ".png")
    assert np.array_equal(read_map(image).grid.free, LOPSIDED[::-1])
    terrain = read_map(write(YAML.format(image.name), ".yaml"))
    assert np.array_equal(terrain.grid.free, LOPSIDED[::-1])
    assert terrain.bounds == (1, 2, 3.5, 3.5)


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("", [1, 1, 1, 2, 2, 2, 0, 0]),
        ("mode: Scale", [1, 1, 1, 3, 3, 3, 0, 0]),
        ("mode:\traw", [0, 3, 3, 3, 1, 2, 2, 2]),
        ("negate: true", [0, 0, 2, 2, 2, 1, 1, 1]),
    ],
)
def test_ros_thresholds_and_modes(write, extra, expected):
    image = write(png([[0, 49, 89, 90, 100, 205, 206, 255]]), ".png")
    description = YAML.format(image.name).replace("negate: 0\n", "") + extra
    assert read_map(write(description, ".yml")).grid.cells.tolist() == [expected]


def test_a_ros_pixel_that_is_not_opaque_is_unknown(write):
    image = write(png([[[255, 255, 255, 255], [255, 255, 255, 254], [0, 0, 0, 0], [0, 0, 200, 255]]]), ".png")
    cells = read_map(write(YAML.format(image.name), ".yaml")).grid.cells
    assert cells.tolist() == [[Cell.FREE, Cell.UNKNOWN, Cell.UNKNOWN, Cell.OCCUPIED]]


def saved_room(folder, image="room.png", yaw="0"):
    """As nav2's saver wrote it, with a threshold under which its unknown grey is free."""
    greys = np.full((20, 30), 205)
    greys[4:16, 4:16], greys[5:15, 5:15] = 0, 254
    (folder / "room.png").write_bytes(png(greys))
    path = folder / "room.yaml"
    path.write_text(YAML.format(image).replace("0.196", "0.25").replace("2, 0]", f"2, {yaw}]"))
    return path


def test_the_savers_unknown_grey_is_unknown_unless_taken_literally(tmp_path):
    path = saved_room(tmp_path)
    assert counts(read_map(path)) == [100, 44, 456, 0]
    assert counts(read_map(path, options=PixelOptions(ros_literal=True))) == [556, 44, 0, 0]
    (tmp_path / "room.png").write_bytes(png([[0, 100, 205, 230, 254]]))  # not the saver's
    assert counts(read_map(path)) == [3, 1, 1, 0]


@pytest.mark.parametrize("image", ["/no/such/room.png", "~/room.png", "old/room.png", r"C:\maps\room.png"])
@pytest.mark.parametrize("yaw", ["-nan", "nan", ".NaN"])
def test_a_ros_map_may_have_moved_and_have_no_yaw(tmp_path, image, yaw):
    path = saved_room(tmp_path, image, yaw)
    terrain = read_map(path)
    assert (counts(terrain), terrain.grid.yaw) == ([100, 44, 456, 0], 0)
    assert map_paths(path) == [path, tmp_path / "room.png"]
    assert set(map_files(path)) == {"room.yaml", "room.png"}


def test_ros_colours_become_grey_by_luma(write):
    image = write(png([[[0, 255, 0], [255, 255, 0], [100, 0, 255]]]), ".png")  # 150, 226 and 59
    assert read_map(write(YAML.format(image.name), ".yaml")).grid.cells.tolist() == [[2, 0, 1]]


def test_a_folder_gives_every_map_but_a_yamls_own_image(tmp_path):
    saved_room(tmp_path, "/moved/room.png")
    for name in ("plan.png", "room.pgm", "broken.yaml", "maze.num", "notes.md"):
        (tmp_path / name).write_text("")
    names = [path.name for path in maps_at(tmp_path)]
    assert names == ["broken.yaml", "maze.num", "plan.png", "room.pgm", "room.yaml"]


def maze_files(side):
    """One random maze: drawn without marks, listed, and as bytes."""
    random = np.random.default_rng(side)
    below, beside = random.random((2, side + 1, side + 1)) < 0.4
    below[[0, -1]] = beside[:, [0, -1]] = True
    drawn = ""
    for y in reversed(range(side + 1)):
        drawn += "   ".join(" |"[int(wall)] for wall in beside[y]) + "\n" if y < side else ""
        drawn += "".join("+---" if wall else "+   " for wall in below[y, :side]) + "+\n"
    cells = [
        [x, y, *map(int, (below[y + 1, x], beside[y, x + 1], below[y, x], beside[y, x]))]
        for x in range(side)
        for y in range(side)
    ]
    listed = "".join(" ".join(map(str, cell)) + "\n" for cell in cells)
    return drawn, listed, bytes(n + 2 * e + 4 * s + 8 * w for _, _, n, e, s, w in cells)


@pytest.mark.parametrize(("side", "centre"), [(4, (1, 1, 3, 3)), (5, (2, 2, 3, 3)), (16, (7, 7, 9, 9))])
def test_a_maze_is_the_same_in_each_format_and_its_goal_is_the_centre(write, side, centre):
    drawn, listed, binary = maze_files(side)
    files = [(drawn, ".map"), (drawn, ".maz"), (listed, ".txt"), (binary, ".MAZ")]
    files += [(change(listed), ".num") for change in AS_SAVED.values()]
    mazes = [read_map(write(*file), scale=1) for file in files]
    for maze in mazes:
        assert maze.goal.equals(shapely.box(*centre))
        assert maze.solids.equals(mazes[0].solids) and np.array_equal(maze.starts, mazes[0].starts)


@pytest.mark.parametrize("post", "o+.*")
@pytest.mark.parametrize("span", [2, 3, 4])
@pytest.mark.parametrize("page", ["{}", "# Final, 2019\n\n{}\nBest time: 4.2 s\n"])
def test_a_drawn_maze_is_the_same_in_each_style(write, post, span, page):
    drawn = maze_files(5)[0]
    rows = [
        "".join(row[x] + row[x + 1 : x + 2] * span for x in range(0, 21, 4)) for row in drawn.splitlines()
    ]
    styled = read_map(write(page.format("\n".join(rows).replace("+", post)), ".txt"), scale=1)
    assert styled.solids.equals(read_map(write(drawn, ".txt"), scale=1).solids)
    assert styled.goal.equals(shapely.box(2, 2, 3, 3))


@pytest.mark.parametrize("art", ["+--+\n|  |\n+--+", "+--+--+\n|S.C..|\n|     |\n+--+--+", "...\n.  .\n..."])
def test_ascii_art_with_a_mazes_marks_is_no_maze(write, art):
    assert read_map(write(art, ".txt")).grid.cells.shape[0] == art.count("\n") + 1


@pytest.mark.parametrize("corridor", [1, 3, 11])
@pytest.mark.parametrize("radius", [0.2, 0.6])
def test_an_image_is_scaled_so_that_the_body_fits(write, corridor, radius):
    stripes = np.kron(np.arange(9)[:, None] % 2 * 255, np.ones((corridor, 20 * corridor)))
    assert read_map(write(png(stripes), ".png"), radius=radius).grid.resolution * corridor == pytest.approx(
        5 * radius
    )


@pytest.mark.parametrize(
    ("content", "ending", "message"),
    [
        ("", ".txt", "the file is empty"),
        ("##\n#q", ".txt", "line 2, column 2: 'Q' is not one of"),
        ("##".encode("utf-16"), ".txt", "save the file as UTF-8"),
        ("#" * 9000, ".txt", "the limit is 8,192 a side"),
        (MOVING_AI.replace("height 3", "height 4"), ".map", "says height 4, but 3 rows follow"),
        (MOVING_AI.replace(".GSOW", ".GSO"), ".map", "line 6: the header says width 5, but the row has 4"),
        (MOVING_AI.replace("width 5", "width 900000"), ".map", "the limit is 8,192"),
        (MOVING_AI.replace("width 5", "width x"), ".map", "line 3: expected"),
        (MAZE.replace("| S ", "|?  "), ".txt", "line 4: expected 3 cells"),
        (MAZE[:-14], ".txt", "should end with a line of posts"),
        (MAZE.replace("G", "S"), ".txt", "2 starts"),
        ("0 0 1 1 1 1\n0 1 1 1 2 1", ".num", "line 2: expected 'x y north east south west'"),
        ("0 0 1 1 1 1\n1 1 1 1 1 1", ".num", r"has no line for the cell \(1, 0\)"),
        ("0 0 1 1 1 1\n0 0 0 1 1 1", ".num", "line 2: .* was given before"),
        ("0 256 1 1 1 1", ".num", "limit of 256 cells"),
        (bytes(255), ".maz", "this has 255"),
        (bytes(range(256)), ".maz", "its cells disagree"),
        (YAML.format("gone.pgm"), ".yaml", r"gone.pgm: cannot be read \(No such file"),
        (YAML.format("x").replace("0.5", "nan"), ".yaml", "resolution: should be a finite number"),
        (YAML.format("x").replace("resolution", "scale"), ".yaml", "resolution: is missing"),
        ("image: [\n", ".yaml", "line 2, column 1: not valid YAML"),
        ("just words", ".yaml", "should be a table"),
        (b"P5 9000 9000 255 ", ".pgm", "the limit is 8,192"),
        (b"P5 90000 90000 255 ", ".pgm", "larger than the limit"),
        (b"P5 40 40 255 abc", ".pgm", "cannot be read"),
        (b"words", ".png", "not a PNG"),
        ("", ".doc", "should end in one of"),
    ],
)
def test_a_bad_map_is_refused_by_name_place_and_cause(write, content, ending, message):
    path = write(content, ending)
    with pytest.raises(UserError, match=f"{path.name}: .*{message}"):
        read_map(path)


@pytest.mark.parametrize(
    ("name", "shape", "expected"),
    [
        ("willow/willow-2010-02-18-0.10", (608, 566), [109207, 544, 234377, 0]),
        ("small_house/map", (500, 500), [63021, 3442, 183537, 0]),
        ("depot/depot", (307, 604), [170587, 5947, 8894, 0]),
        ("negate/testmap2", (12, 12), [88, 56, 0, 0]),
        ("alpha/map", (1000, 1000), [391964, 608035, 1, 0]),
        ("scale_palette/map", (300, 300), [81803, 6655, 0, 1542]),
        ("ascii_p2/0", (2, 2), [1, 3, 0, 0]),
    ],
)
def test_real_ros_maps_give_their_known_counts(data, name, shape, expected):
    terrain = read_map(data / "ros" / f"{name}.yaml")
    assert (terrain.grid.cells.shape, counts(terrain)) == (shape, expected)


def test_real_moving_ai_maps_have_their_scenarios_on_free_cells(data):
    for name in ("arena.map", "Berlin_0_256.map", "maze512-32-0.map"):
        free = read_map(data / "movingai" / name).grid.free[::-1]
        x0, y0, x1, y1 = np.loadtxt(
            data / "movingai" / f"{name}.scen", int, skiprows=1, usecols=(4, 5, 6, 7)
        ).T
        assert free[y0, x0].all() and free[y1, x1].all()


@pytest.mark.parametrize(
    ("name", "goals", "reachable"),
    [
        ("classic/alljapan-001-1980", 4, 199),
        ("classic/uk2011follower", 4, 228),
        ("classic/br2025-robochallenge-day1", 4, 256),
        ("classic/001", 4, 232),
        ("halfsize/japan2016hef", 9, 968),
        ("halfsize/taiwan2018hef", 4, 437),
    ],
)
def test_real_mazes_have_their_known_reachable_cells(data, name, goals, reachable):
    maze = read_map(data / "micromouse" / f"{name}.txt", scale=1)
    parts = shapely.get_parts(maze.grid.area_of(maze.grid.free) - maze.solids)
    [region] = parts[shapely.contains_xy(parts, *maze.starts[0, :2])]
    assert shapely.contains_xy(region, *(np.argwhere(maze.grid.free).T + 0.5)).sum() == reachable
    assert maze.goal.area == goals


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("negated: 1", "line 6: unknown key 'negated'; did you mean 'negate'"),
        ("Resolution: 0.1", "given twice"),
    ],
)
def test_a_slip_in_a_ros_description_is_not_ignored(write, line, cause):
    keys = "image: a.pgm\nresolution: 0.05\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    with pytest.raises(UserError, match=cause):
        read_map(write(keys + line, ".yaml"))
