"""The figure in pixels, fine enough for print."""

from pathlib import Path

from scenes.export.clip import Clip
from scenes.export.figure import figure
from scenes.picture.png import Canvas, as_png

_SIDE = 1600


def write(clip: Clip, path: Path) -> None:
    path.write_bytes(as_png([figure(clip, Canvas, _SIDE)]))
