"""Painting shapes as SVG, with vector paths and real text."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np

from scenes.picture.camera import Bounds, Camera
from scenes.picture.lettering import BASELINE, FONT_FAMILIES, printable
from scenes.picture.outlines import FilledPath, StrokedPath, css_colour, svg_paths
from scenes.picture.shapes import Colour, Shape, Text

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


def _path_element(path: FilledPath | StrokedPath) -> str:
    if isinstance(path, FilledPath):
        return f'<path {_paint_attributes("fill", path.colour)} d="{path.path}"/>'
    width, paint = path.width + path.pixels * _UNITS_PER_PIXEL, _paint_attributes("stroke", path.colour)
    return f'<path fill="none" {paint} stroke-width="{width:.1f}" d="{path.path}"/>'


def _paint_attributes(role: str, colour: Colour) -> str:
    """The attributes for a fill or a stroke. Opacity is separate, since SVG 1.1 colours have no alpha."""
    opacity = f' {role}-opacity="{colour.alpha / 255:.3f}"' if colour.alpha < 255 else ""
    return f'{role}="{css_colour(colour._replace(alpha=255))}"{opacity}'
