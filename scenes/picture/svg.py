"""Painting shapes as SVG, with vectors and real text."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np

from scenes.picture.camera import Bounds, Camera
from scenes.picture.lettering import BASELINE, FAMILIES, printable
from scenes.picture.outlines import Filled, Stroked, css, outlines
from scenes.picture.shapes import Colour, Shape, Text

_STEPS = 10  # of a path's coordinates in a pixel
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


class Drawing:
    """Like a Canvas, it is `scale` times as large as the pixels that shapes and cameras count in."""

    def __init__(self, width: int, height: int, background: Colour | None, scale: float = 1.0) -> None:
        self._size, self._width, self._height = (width, height), width / scale, height / scale
        self._elements: list[str] = []
        if background:
            self._elements.append(f'<rect width="100%" height="100%" {_paint("fill", background)}/>')

    def paint(self, shapes: Sequence[Shape], camera: Camera, within: Bounds | None = None) -> None:
        """Nothing is painted outside the part of the screen that is `within`."""
        x, y = camera.screen_x * _STEPS, (camera.screen_y - self._height) * _STEPS
        fine = replace(camera, zoom=camera.zoom * _STEPS, screen_x=x, screen_y=y)
        elements = [
            f'<g transform="scale({1 / _STEPS})" fill-rule="evenodd" stroke-linecap="round" '
            'stroke-linejoin="round">',
            *map(_path, outlines(shapes, fine)),
            "</g>",
            *(self._text(text, camera) for text in shapes if isinstance(text, Text)),
        ]
        if within:
            left, bottom, right, top = within
            box = (
                f'x="{left:g}" y="{self._height - top:g}" width="{right - left:g}" height="{top - bottom:g}"'
            )
            # Named after its place, since figures that are pasted into one page share their names.
            name = "clip-" + "-".join(f"{side:.0f}" for side in (*within, self._height))
            clip = f'<clipPath id="{name}"><rect {box}/></clipPath><g clip-path="url(#{name})">'
            elements = [clip, *elements, "</g>"]
        self._elements += filter(None, elements)

    def markup(self) -> str:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self._size[0]}" height="{self._size[1]}" '
            f'viewBox="0 0 {self._width:g} {self._height:g}" font-family="{FAMILIES}">'
        )
        return "\n".join([opening, *self._elements, "</svg>\n"])

    def _text(self, text: Text, camera: Camera) -> str:
        if not (text.text and (size := text.size_at(camera.zoom))):
            return ""
        x, y = camera.to_screen(np.array([text.x, text.y]))
        weight = ' font-weight="bold"' if text.bold else ""
        return (
            f'<text x="{x:.1f}" y="{self._height - y + BASELINE * size:.1f}" font-size="{size:g}"{weight} '
            f'text-anchor="{_ANCHORS[text.align]}" {_paint("fill", text.colour)}>'
            f"{escape(printable(text.text))}</text>"
        )


def _path(outline: Filled | Stroked) -> str:
    if isinstance(outline, Filled):
        return f'<path {_paint("fill", outline.colour)} d="{outline.path}"/>'
    width, paint = outline.width + outline.pixels * _STEPS, _paint("stroke", outline.colour)
    return f'<path fill="none" {paint} stroke-width="{width:.1f}" d="{outline.path}"/>'


def _paint(role: str, colour: Colour) -> str:
    """The opacity stands apart, since SVG 1.1 has no colours of eight digits."""
    opacity = f' {role}-opacity="{colour.alpha / 255:.3f}"' if colour.alpha < 255 else ""
    return f'{role}="{css(colour._replace(alpha=255))}"{opacity}'
