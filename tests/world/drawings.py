"""Plans and tracks drawn as people draw, scan and save them."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

SIZE = 400, 300
OUTER = [(200, 260), (60, 260), (60, 40), (340, 40), (340, 260), (200, 260)]
INNER = [[(160, 40), (160, 260)], [(160, 150), (340, 97)]]
ROOMS = [(110, 150), (230, 80), (260, 200)]
"""A point in each of the plan's closed rooms, the largest last."""


def lines(strokes, width=4, size=SIZE):
    """How much of each pixel the antialiased strokes cover, from 0 to 1."""
    image = Image.new("L", (4 * size[0], 4 * size[1]))
    for stroke in strokes:
        points = [(4 * x, 4 * y) for x, y in stroke]
        ImageDraw.Draw(image).line(points, 255, round(4 * width), joint="curve")
    return np.asarray(image.reduce(4)) / 255


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top), (right, top)]


def plan(ink=(0, 0, 0), paper=(255, 255, 255), width=4, inner_ink=None):
    inner, outer = lines(INNER, width)[..., None], lines([OUTER], width)[..., None]
    colours = np.array(paper) * (1 - inner) + np.array(inner_ink or ink) * inner
    return colours * (1 - outer) + np.array(ink) * outer


def on_white(cover):
    return 255 * (1 - cover)


def on_clear(cover, ink):
    return np.dstack([np.broadcast_to(ink, (*cover.shape, 3)), 255 * cover])


def circuit(shrink=0):
    """A closed, winding line, `shrink` pixels nearer to the middle than the track's centre line."""
    angles = np.linspace(0, 2 * np.pi, 200)
    radii = 105 + 18 * np.sin(3 * angles) - shrink
    return list(zip(200 + 1.3 * radii * np.cos(angles), 150 + radii * np.sin(angles), strict=True))


def scanned(colours, noise=8, shade=0.35, seed=0):
    """Lit from one corner, with sensor noise."""
    rows, columns = np.indices(colours.shape[:2])
    light = 1 - shade * (np.hypot(rows, columns) / np.hypot(*colours.shape[:2])) ** 2
    return colours * light[..., None] + np.random.default_rng(seed).normal(0, noise, colours.shape)


def saved(colours, kind="PNG", mode=None, **options):
    """The content and ending of an image file."""
    if mode == "I;16":
        image = Image.fromarray((colours[..., 0] * 257).astype(np.uint16))
    else:
        image = Image.fromarray(np.clip(colours, 0, 255).round().astype(np.uint8))
        image = image.convert(mode, dither=Image.Dither.NONE) if mode else image
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue(), f".{kind.lower()}"
