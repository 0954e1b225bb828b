"""Export the still figure as a PNG, by default large enough for print."""

from pathlib import Path

from scenes.export.clip import Clip
from scenes.export.figure import paint_figure
from scenes.picture.canvas import Canvas, as_png

_SIDE = 1600


def write(clip: Clip, path: Path) -> None:
    path.write_bytes(as_png([paint_figure(clip, Canvas, _SIDE)]))
