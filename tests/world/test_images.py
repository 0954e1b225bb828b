import re
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import ndimage

from tests.world.drawings import (
    INNER,
    OUTER,
    ROOMS,
    box,
    circuit,
    lines,
    on_clear,
    on_white,
    plan,
    saved,
    scanned,
)
from world.core.errors import UserError
from world.formats import read_map
from world.formats.options import FLOOR, PixelOptions
from world.geometry.grid import Cell

WALLS = lines([OUTER, *INNER])
CREAM = 236, 222, 180


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(np.rot90(plan()), "JPEG", exif=exif)


def dusty():
    return saved(np.where(np.random.default_rng(0).random((300, 400, 1)) < 0.003, 0, plan()), mode="1")


def surrounded(colour):
    """The plan with another colour outside its walls."""
    colours = np.dstack([plan(), np.full(WALLS.shape, 255)])
    colours[~ndimage.binary_fill_holes(WALLS > 0)] = colour
    return colours


def tinted_rooms():
    return np.where(ndimage.binary_fill_holes(WALLS > 0)[..., None], plan(paper=CREAM), 255)


def ruled(colour, step=20, lined=False, within=None):
    """The plan on squared or lined paper."""
    rows, columns = np.indices(WALLS.shape) % step == 0
    ruling = rows if lined else rows | columns
    ruling = ruling if within is None else ruling & within
    return np.minimum(plan(), np.where(ruling[..., None], colour, 255))


def shadowed():
    rows, columns = np.indices(WALLS.shape)
    shadow = 0.3 / (1 + np.exp((np.hypot(rows - 300, columns - 250) - 110) / 6))
    return scanned(plan() * (1 - shadow[..., None]), noise=3, shade=0)


PLANS = {
    "on a grid": lambda: saved(ruled((208, 208, 208))),
    "on squared paper, as jpeg": lambda: saved(ruled((168, 200, 232), 12), "JPEG", quality=90),
    "on lined paper": lambda: saved(ruled((168, 200, 232), 12, lined=True)),
    "black": lambda: saved(plan()),
    "light grey": lambda: saved(plan((225, 225, 225))),
    "very light grey": lambda: saved(plan((240, 240, 240))),
    "light grey inner walls": lambda: saved(plan(inner_ink=(215, 215, 215))),
    "yellow": lambda: saved(plan((255, 255, 0))),
    "yellow jpeg": lambda: saved(plan((255, 255, 0)), "JPEG"),
    "red on green of the same brightness": lambda: saved(plan((220, 120, 120), (120, 220, 120))),
    "hairlines": lambda: saved(plan(width=0.5)),
    "grey hairlines": lambda: saved(plan((170, 170, 170), width=1)),
    "hairline jpeg": lambda: saved(plan(width=1), "JPEG", quality=60),
    "ringing": lambda: saved(plan(), "JPEG", quality=25),
    "ringing beside faint walls": lambda: saved(plan(inner_ink=(200, 200, 200)), "JPEG", quality=60),
    "ringing on tinted paper": lambda: saved(plan(paper=CREAM), "JPEG", quality=30),
    "ringing on grey paper": lambda: saved(plan(paper=(205, 205, 205)), "JPEG", quality=50),
    "once a jpeg": lambda: saved(np.asarray(Image.open(BytesIO(saved(plan(), "JPEG", quality=25)[0])))),
    "a mask of 0 and 1": lambda: saved(1 * (WALLS == 0)),
    "dark paper": lambda: saved(plan(paper=(100, 100, 100))),
    "shaded": lambda: saved(scanned(plan(), noise=0, shade=0.5)),
    "scan": lambda: saved(scanned(plan(paper=CREAM))),
    "scan with clipped whites": lambda: saved(scanned(plan(), shade=0)),
    "overexposed scan": lambda: saved(scanned(1.15 * plan(), noise=5, shade=0.4)),
    "very noisy scan": lambda: saved(scanned(plan(paper=(220, 220, 220)), noise=20), mode="L"),
    "scan with faint walls": lambda: saved(scanned(plan(paper=(235,) * 3, inner_ink=(190,) * 3), 10, 0.2)),
    "jpeg scan": lambda: saved(scanned(plan((40, 40, 90), CREAM), noise=12), "JPEG", quality=70),
    "dusty 1-bit scan": dusty,
    "16-bit": lambda: saved(plan((170, 170, 170)), mode="I;16"),
    "palette": lambda: saved(plan((255, 153, 0)), "GIF", "P"),
    "cmyk": lambda: saved(plan((0, 200, 255)), "JPEG", "CMYK"),
    "tiff": lambda: saved(plan(), "TIFF", "1"),
    "webp": lambda: saved(plan(), "WEBP"),
    "turned by exif": turned,
    "dark on clear": lambda: saved(on_clear(WALLS, 0)),
    "white on clear": lambda: saved(on_clear(WALLS, 255)),
    "hairlines on clear": lambda: saved(on_clear(lines([OUTER, *INNER], 0.5), 0), mode="LA"),
    "blueprint": lambda: saved(plan((255, 255, 255), (20, 60, 150))),
    "blueprint scan": lambda: saved(scanned(plan((230, 240, 255), (20, 60, 150), 2), 5), "JPEG"),
    "blueprint jpeg": lambda: saved(plan((255, 255, 255), (20, 60, 150)), "JPEG", quality=40),
    "clear outside": lambda: saved(surrounded(0)),
    "black outside": lambda: saved(surrounded((0, 0, 0, 255))),
    "green outside": lambda: saved(surrounded((90, 180, 90, 255))),
    "unknown outside, as jpeg": lambda: saved(surrounded((205, 205, 205, 255))[..., :3], "JPEG"),
}


def check_plan(terrain):
    """Each room is whole, closed and free of specks, and starts are in the largest."""
    free = terrain.grid.free[::-1]
    rooms, true_rooms = ndimage.label(free)[0], ndimage.label(WALLS == 0)[0]
    clear = ndimage.binary_erosion(WALLS == 0, iterations=4)
    assert len({0, rooms[0, 0]} | {rooms[y, x] for x, y in ROOMS}) == 3 + len({0, rooms[0, 0]})
    for x, y in ROOMS:
        assert (rooms[clear & (true_rooms == true_rooms[y, x])] == rooms[y, x]).all()
    if free[0, 0]:
        x, y = ROOMS[-1]
        assert terrain.start_cells[::-1][y, x] and not terrain.start_cells[0, 0]
    assert terrain.grid.resolution == 0.05


@pytest.mark.parametrize("drawing", PLANS.values(), ids=PLANS)
def test_a_plan_has_the_same_rooms_however_it_is_drawn(write, drawing):
    check_plan(read_map(write(*drawing())))


@pytest.mark.parametrize(
    ("drawing", "message", "options"),
    [
        (lambda: 255 - plan(width=6), "light lines .* world.floor=dark or", PixelOptions(floor="dark")),
        (lambda: 255 - plan(width=1), None, PixelOptions(floor="dark")),
        (tinted_rooms, "tinted areas .* world.contrast=95 to make them floor", PixelOptions(contrast=95)),
    ],
)
def test_an_ambiguous_plan_is_refused_with_the_setting_that_decides(write, drawing, message, options):
    path = write(*saved(drawing()))
    if message:
        with pytest.raises(UserError, match=f"{path.name}: the image is ambiguous: .*{message}"):
            read_map(path)
    check_plan(read_map(path, options=options))


@pytest.mark.parametrize(
    ("drawing", "cause"),
    [(shadowed, "shadows"), (lambda: ruled(200, within=ndimage.binary_fill_holes(WALLS > 0)), "a grid")],
)
def test_the_contrast_that_a_refusal_suggests_gives_the_plan(write, drawing, cause):
    path = write(*saved(drawing()))
    with pytest.raises(UserError, match=f"could be {cause}") as refusal:
        read_map(path)
    contrast = int(re.search(r"contrast=(\d+) to make them floor", str(refusal.value))[1])
    check_plan(read_map(path, options=PixelOptions(contrast=contrast)))


def test_a_pale_block_with_sharp_edges_is_no_shadow(write):
    colours = plan()
    colours[170:240, 200:270] = 170
    assert not read_map(write(*saved(scanned(colours, noise=3)))).grid.free[::-1][175:235, 205:265].any()


def test_the_table_round_a_blurred_photograph_is_no_shadow(write):
    page = np.stack([np.pad(plan()[..., 0], 60, constant_values=wood) for wood in (170, 130, 100)], axis=2)
    photograph = scanned(ndimage.gaussian_filter(page, (1, 1, 0)), noise=3)
    assert read_map(write(*saved(photograph, "JPEG"))).start_cells[::-1][260, 320]


def test_a_plan_with_narrow_rendered_floors_is_refused(write):
    greys = on_white(lines([OUTER[1:]]))
    for left in range(70, 330, 30):
        greys[50:250, left : left + 9] = np.random.default_rng(left).uniform(90, 200, (200, 9))
    with pytest.raises(UserError, match="tinted areas"):
        read_map(write(*saved(greys)))


def test_a_light_band_is_a_track_and_a_dark_one_needs_saying(write):
    band = lines([circuit()], 30)
    light, dark = write(*saved(255 * band)), write(*saved(255 - 160 * band))
    with pytest.raises(UserError, match="could be a track or a wall"):
        read_map(dark)
    for terrain in (read_map(light), read_map(dark, options=PixelOptions(floor="dark"))):
        assert terrain.grid.free[::-1][band == 1].all() and not terrain.grid.free[::-1][band == 0].any()
    assert read_map(dark, options=PixelOptions(floor="light")).grid.free[::-1][band == 0].all()


@pytest.mark.parametrize("grey", [127, 128, 205])
@pytest.mark.parametrize("side", [140, 1500])
def test_a_slam_image_keeps_its_unknown_grey(write, grey, side):
    greys = np.full((side, side), grey)
    greys[38:102, 38:102], greys[40:100, 40:100] = 0, 254
    grid = read_map(write(*saved(greys))).grid
    assert [grid.count(kind) for kind in Cell] == [3600, 496, side**2 - 4096, 0]


def test_lone_pixels_are_obstacles_where_there_is_no_drawing(write):
    free = np.random.default_rng(0).random((200, 200)) > 0.03
    free[[0, -1]] = free[:, [0, -1]] = False
    assert np.array_equal(read_map(write(*saved(255 * free))).grid.free[::-1], free)


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=6).map(lambda shape: (*shape, 4))),
    st.sampled_from([1, 9]),
    st.sampled_from(["L", "RGB", "RGBA"]),
    st.sampled_from(FLOOR.choices),
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_image_is_read_or_refused(write, colours, zoom, mode, floor):
    colours = colours.repeat(zoom, 0).repeat(zoom, 1)
    with suppress(UserError):
        terrain = read_map(write(*saved(colours, mode=mode)), options=PixelOptions(floor))
        assert terrain.grid.cells.shape == colours.shape[:2]
        assert terrain.start_cells is None or terrain.grid.free[terrain.start_cells].all()


def test_thin_lines_can_be_left_out(write):
    furniture = lines([box(80, 60, 130, 110), [(160, 200), (300, 240)]], 1)
    path = write(*saved(on_white(np.maximum(WALLS, furniture))))
    assert not read_map(path).grid.free[::-1][furniture > 0.5].any()
    check_plan(read_map(path, options=PixelOptions(thinnest_wall=3)))


def test_an_image_of_one_colour_is_an_empty_room_unless_it_is_dark(write):
    assert read_map(write(*saved(np.full((20, 30), 255)))).grid.free.all()
    with pytest.raises(UserError, match="dark all over"):
        read_map(write(*saved(np.zeros((20, 30)))))
