"""The loops that set pixels. A pixel is one word, red in its lowest byte, and row 0 is at the top.

`clip` is the first column, first row, and the column and row after the last, of what may be painted.
"""

import math

import numpy as np
from numpy.typing import NDArray

from world.arrays import Bytes, Floats, Ints
from world.kernels import allocating_kernel, inlined, kernel

Pixels = NDArray[np.uint32]
Clip = tuple[int, int, int, int]

_MOST_SAMPLES = 4  # along each side of a pixel


@inlined
def _mix(under: int, colour: int, share: int) -> int:
    """`share` runs to 256. Red and blue are far enough apart to be multiplied at once."""
    rest = 256 - share
    outer = ((colour & 0xFF00FF) * share + (under & 0xFF00FF) * rest + 0x800080) >> 8 & 0xFF00FF
    green = ((colour & 0xFF00) * share + (under & 0xFF00) * rest + 0x8000) >> 8 & 0xFF00
    return outer | green


@inlined
def _opacity(colour: int) -> int:
    return (colour >> 24) + (colour >> 31)


@inlined
def _between(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """The range of pixels whose centres lie from `low` up to `high`, within a range."""
    return math.ceil(min(max(low - 0.5, first), end)), math.ceil(min(max(high - 0.5, first), end))


@inlined
def _paint_box(
    pixels: Pixels,
    covers: Ints,
    stamp: int,
    clip: Clip,
    colour: int,
    box: tuple[float, float, float, float, float, float, float],
) -> None:
    """By each pixel's distance from a rounded box, as in the viewer's shader.

    `covers` holds `stamp` plus how far this shape already covers a pixel, so that its parts merge.
    """
    x, y, cos, sin, half_length, half_width, rounding = box
    opacity, length, width = _opacity(colour), half_length + 0.5, half_width + 0.5
    reach_x, reach_y = abs(cos) * length + abs(sin) * width, abs(sin) * length + abs(cos) * width
    slope, slack = (cos / sin, width / abs(sin)) if abs(sin) > 1e-3 else (0.0, reach_x)
    top, bottom = _between(y - reach_y, y + reach_y, clip[1], clip[3])
    for row in range(top, bottom):
        down = row + 0.5 - y
        low, high = max(down * slope - slack, -reach_x), min(down * slope + slack, reach_x)
        left, right = _between(x + low, x + high, clip[0], clip[2])
        for column in range(left, right):
            across = column + 0.5 - x
            beyond_end = abs(across * cos + down * sin) - half_length + rounding
            beyond_side = abs(down * cos - across * sin) - half_width + rounding
            outside = max(beyond_end, beyond_side)
            if beyond_end > 0 and beyond_side > 0:
                outside = math.sqrt(beyond_end * beyond_end + beyond_side * beyond_side)
            cover = int(min(0.5 - outside + rounding, 1.0) * opacity)
            covered = max(covers[row, column] - stamp, 0)
            if cover > covered:
                covers[row, column] = stamp + cover
                share = (cover - covered) * 256 // (256 - covered) if covered else cover
                pixels[row, column] = _mix(pixels[row, column], colour, share)


@kernel
def paint_boxes(pixels: Pixels, covers: Ints, stamp: int, clip: Clip, colour: int, boxes: Floats) -> None:
    """Rows of x, y, angle, half length, half width and rounding."""
    for x, y, angle, half_length, half_width, rounding in boxes:
        box = x, y, math.cos(angle), math.sin(angle), half_length, half_width, rounding
        _paint_box(pixels, covers, stamp, clip, colour, box)


@kernel
def paint_lines(
    pixels: Pixels, covers: Ints, stamp: int, clip: Clip, colour: int, lines: Floats, radius: float
) -> None:
    for line in range(len(lines)):
        x0, y0, x1, y1 = lines[line, 0], lines[line, 1], lines[line, 2], lines[line, 3]
        length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
        cos, sin = ((x1 - x0) / length, (y1 - y0) / length) if length > 0 else (1.0, 0.0)
        if math.isfinite(length):
            box = (x0 + x1) / 2, (y0 + y1) / 2, cos, sin, length / 2 + radius, radius, radius
            _paint_box(pixels, covers, stamp, clip, colour, box)


@allocating_kernel
def paint_area(pixels: Pixels, clip: Clip, colour: int, edges: Floats) -> None:
    """The pixels whose centres lie inside. So an area meets cells with no seam; its outline smooths it."""
    crossings = np.zeros((clip[3], clip[2] + 1), np.uint8)
    crossed = np.zeros(clip[3], np.uint8)
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        top, bottom = _between(min(y0, y1), max(y0, y1), clip[1], clip[3])
        for row in range(top, bottom):
            x = x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0)
            crossings[row, _between(x, x, clip[0], clip[2])[0]] ^= 1
            crossed[row] = 1
    for row in range(clip[1], clip[3]):
        inside = 0
        for column in range(clip[0], clip[2] if crossed[row] else 0):
            inside ^= crossings[row, column]
            if inside:
                pixels[row, column] = _mix(pixels[row, column], colour, _opacity(colour))


@kernel
def paint_cells(pixels: Pixels, clip: Clip, colours: Ints, cells: Bytes, to_cells: Floats) -> None:
    """`to_cells` takes x, y, 1 to a column and a row. Cells smaller than a pixel are averaged."""
    rows, columns = cells.shape
    (u_x, u_y, u_0), (v_x, v_y, v_0) = to_cells[0], to_cells[1]
    samples = min(math.ceil(math.sqrt(u_x * u_x + u_y * u_y)), _MOST_SAMPLES)
    for row in range(clip[1], clip[3]):
        for column in range(clip[0], clip[2]):
            u = u_x * (column + 0.5) + u_y * (row + 0.5) + u_0
            v = v_x * (column + 0.5) + v_y * (row + 0.5) + v_0
            if not (0 <= u < columns and 0 <= v < rows):
                continue
            under = pixels[row, column]
            if samples == 1:
                colour = colours[cells[int(v), int(u)]]
                pixels[row, column] = _mix(under, colour, _opacity(colour))
                continue
            mean = 0
            for sample in range(samples * samples):
                x, y = (sample % samples + 0.5) / samples - 0.5, (sample // samples + 0.5) / samples - 0.5
                at_u = min(max(int(u + u_x * x + u_y * y), 0), columns - 1)
                at_v = min(max(int(v + v_x * x + v_y * y), 0), rows - 1)
                colour = colours[cells[at_v, at_u]]
                mean = _mix(mean, _mix(under, colour, _opacity(colour)), 256 // (sample + 1))
            pixels[row, column] = mean


@kernel
def paint_mask(pixels: Pixels, clip: Clip, colour: int, mask: Bytes, left: int, top: int) -> None:
    for row in range(max(top, clip[1]), min(top + mask.shape[0], clip[3])):
        for column in range(max(left, clip[0]), min(left + mask.shape[1], clip[2])):
            share = mask[row - top, column - left] * _opacity(colour) // 255
            pixels[row, column] = _mix(pixels[row, column], colour, share)
