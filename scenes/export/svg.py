"""Export the still figure as SVG."""

from pathlib import Path

from scenes.export.clip import Clip
from scenes.export.figure import paint_figure
from scenes.picture.svg import Drawing

_SIDE = 640


def write(clip: Clip, path: Path) -> None:
    path.write_text(paint_figure(clip, Drawing, _SIDE).markup(), encoding="utf-8")
