"""Painting shapes as SVG, with vector paths and real text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

import numpy as np
import shapely

from scenes.picture.shapes import Bounds, Box, Camera, Cells, Colour, FilledArea, Shape, Strokes, Text
from scenes.picture.text import BASELINE, FONT_FAMILIES, printable
from world.core.arrays import Bools, Floats, Ints
from world.geometry.grid import Grid, straight_runs

_UNITS_PER_PIXEL = 10  # path coordinates are integers, so they count in tenths of a pixel
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


class Drawing:
    """An SVG document that shapes are painted into. `markup` returns its text.

    As on a `Canvas`, `width` and `height` are in output pixels, and each pixel that shapes and cameras count
    in covers `scale` of those. A `background` of None is transparent.
    """

    def __init__(self, width: int, height: int, background: Colour | None, scale: float = 1.0) -> None:
        self._size, self._width, self._height = (width, height), width / scale, height / scale
        self._elements: list[str] = []
        if background:
            self._elements.append(
                f'<rect width="100%" height="100%" {_paint_attributes("fill", background)}/>'
            )

    def paint(self, shapes: Sequence[Shape], camera: Camera, within: Bounds | None = None) -> None:
        """Paint the shapes as seen by `camera`, clipped to the screen rectangle `within` if there is one."""
        x, y = camera.screen_x * _UNITS_PER_PIXEL, (camera.screen_y - self._height) * _UNITS_PER_PIXEL
        path_camera = replace(camera, zoom=camera.zoom * _UNITS_PER_PIXEL, screen_x=x, screen_y=y)
        elements = [
            f'<g transform="scale({1 / _UNITS_PER_PIXEL})" fill-rule="evenodd" stroke-linecap="round" '
            'stroke-linejoin="round">',
            *map(_path_element, svg_paths(shapes, path_camera)),
            "</g>",
            *(self._text(text, camera) for text in shapes if isinstance(text, Text)),
        ]
        if within:
            left, bottom, right, top = within
            box = (
                f'x="{left:g}" y="{self._height - top:g}" width="{right - left:g}" height="{top - bottom:g}"'
            )
            # Figures pasted into one page share their ids, so equal ids must mean equal rectangles.
            name = "clip-" + "-".join(f"{side:.0f}" for side in (*within, self._height))
            clip = f'<clipPath id="{name}"><rect {box}/></clipPath><g clip-path="url(#{name})">'
            elements = [clip, *elements, "</g>"]
        self._elements += filter(None, elements)

    def markup(self) -> str:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self._size[0]}" height="{self._size[1]}" '
            f'viewBox="0 0 {self._width:g} {self._height:g}" font-family="{FONT_FAMILIES}">'
        )
        return "\n".join([opening, *self._elements, "</svg>\n"])

    def _text(self, text: Text, camera: Camera) -> str:
        if not (text.text and (size := text.size_at(camera.zoom))):
            return ""
        x, y = camera.to_screen(np.array([text.x, text.y]))
        weight = ' font-weight="bold"' if text.bold else ""
        return (
            f'<text x="{x:.1f}" y="{self._height - y + BASELINE * size:.1f}" font-size="{size:g}"{weight} '
            f'text-anchor="{_ANCHORS[text.align]}" {_paint_attributes("fill", text.colour)}>'
            f"{escape(printable(text.text))}</text>"
        )


class FilledPath(NamedTuple):
    """SVG path data and the colour that fills it, by the even-odd rule."""

    path: str
    colour: Colour


class StrokedPath(NamedTuple):
    """SVG path data that is stroked with round caps and joins.

    `width` is in the path's units, and `pixels` is added to it on screen.
    """

    path: str
    colour: Colour
    width: float
    pixels: float


def svg_paths(shapes: Iterable[Shape], camera: Camera) -> list[FilledPath | StrokedPath]:
    """Convert all shapes but text to SVG path data, which a browser's canvas can paint too.

    Coordinates are the camera's pixels, rounded to integers, with y negated so that it points down.
    """
    paths: list[FilledPath | StrokedPath] = []
    for shape in shapes:
        match shape:
            case Strokes() if len(shape.lines):
                path = _lines_data(_to_pixels(shape.lines.reshape(-1, 2), camera))
                paths.append(StrokedPath(path, shape.colour, shape.width * camera.zoom, shape.pixels))
            case Box() if shape.width > 0 and shape.height > 0:
                paths.append(FilledPath(_box_data(shape, camera), shape.colour))
            case Cells():
                paths += _cell_paths(shape, camera)
            case FilledArea() if not shape.outline.is_empty:
                rings = shapely.get_rings(shapely.get_parts(shape.outline))
                path = "".join(
                    _ring_data(_to_pixels(shapely.get_coordinates(ring), camera)) for ring in rings
                )
                if paths and isinstance(paths[-1], FilledPath) and paths[-1].colour == shape.colour:
                    path = paths.pop().path + path  # as two paths, fog and foggy cells would show a seam
                paths.append(FilledPath(path, shape.colour))
    return paths


def css_colour(colour: Colour) -> str:
    """The colour as `#rrggbb`, or as `#rrggbbaa` if it is translucent."""
    return "#" + bytes(colour[:3] if colour.alpha == 255 else colour).hex()


def _to_pixels(points: Floats, camera: Camera) -> Ints:
    pixels: Ints = np.rint(camera.to_screen(points)).astype(np.int64)
    pixels[..., 1] *= -1
    return pixels


def _lines_data(ends: Ints) -> str:
    lines = ends.reshape(-1, 4).tolist()
    x, y = lines[0][:2]
    steps = [f"M{x} {y}h0"]
    for x0, y0, x1, y1 in lines:
        if x0 != x or y0 != y:
            steps.append(f"m{x0 - x} {y0 - y}l{x1 - x0} {y1 - y0}")
        elif x1 != x or y1 != y:
            steps.append(f"l{x1 - x} {y1 - y}")
        x, y = x1, y1
    return "".join(steps)


def _ring_data(points: Ints) -> str:
    return "M" + " ".join(map(str, points[:-1].ravel().tolist())) + "z"


def _box_data(box: Box, camera: Camera) -> str:
    x, y = box.width / 2, box.height / 2
    cut = min(box.rounding, x, y)
    half = np.array([x - cut + y * 1j, x + (y - cut) * 1j, x + (cut - y) * 1j, x - cut - y * 1j])
    corners = np.concatenate([half, -half]) * complex(math.cos(box.angle), math.sin(box.angle))
    points = _to_pixels((corners + complex(box.x, box.y)).view(np.float64).reshape(-1, 2), camera)
    if not (radius := round(cut * camera.zoom)):
        return _ring_data(points[[0, 2, 4, 6, 0]])
    arcs = (
        f"{x0} {y0}A{radius} {radius} 0 0 1 {x1} {y1}" for x0, y0, x1, y1 in points.reshape(4, 4).tolist()
    )
    return "M" + "L".join(arcs) + "z"


def _cell_paths(cells: Cells, camera: Camera) -> Iterator[FilledPath]:
    """One path per cell value.

    The lowest is last, so that an overlay's fog can merge with the area after it.
    """
    for value, colour in sorted(cells.colours.items(), reverse=True):
        if colour.alpha and (marked := cells.grid.cells == int(value)).any():
            yield FilledPath(_blocks_data(marked, cells.grid, camera), colour)


def _blocks_data(marked: Bools, grid: Grid, camera: Camera) -> str:
    """Path data for the marked cells, merged into rectangles: runs along a row, then equal runs above."""
    left, row, right, _ = straight_runs(marked).reshape(-1, 4).T
    order = np.lexsort((row, right, left))
    left, row, right = left[order], row[order], right[order]
    firsts = np.flatnonzero(np.r_[True, (np.diff(left) != 0) | (np.diff(right) != 0) | (np.diff(row) != 1)])
    left, right, bottom = left[firsts], right[firsts], row[firsts]
    top = bottom + np.diff(firsts, append=len(row))
    corners = np.column_stack([left, bottom, right, bottom, right, top, left, top]).reshape(-1, 4, 2)
    points = _to_pixels(grid.to_metres(corners), camera)
    moves, sides = np.diff(points[:, 0], axis=0, prepend=0), np.diff(points, axis=1).reshape(-1, 6)
    block = "m{} {}l{} {} {} {} {} {}z"
    if not grid.yaw:
        block, sides = "m{} {}h{}v{}h{}z", sides[:, [0, 3, 4]]
    return "M" + (block * len(points)).format(*np.hstack([moves, sides]).ravel().tolist())[1:]


def _path_element(path: FilledPath | StrokedPath) -> str:
    if isinstance(path, FilledPath):
        return f'<path {_paint_attributes("fill", path.colour)} d="{path.path}"/>'
    width, paint = path.width + path.pixels * _UNITS_PER_PIXEL, _paint_attributes("stroke", path.colour)
    return f'<path fill="none" {paint} stroke-width="{width:.1f}" d="{path.path}"/>'


def _paint_attributes(role: str, colour: Colour) -> str:
    """The attributes for a fill or a stroke. Opacity is separate, since SVG 1.1 colours have no alpha."""
    opacity = f' {role}-opacity="{colour.alpha / 255:.3f}"' if colour.alpha < 255 else ""
    return f'{role}="{css_colour(colour._replace(alpha=255))}"{opacity}'
