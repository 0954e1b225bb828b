"""The figure as vectors and text."""

from pathlib import Path

from scenes.export.clip import Clip
from scenes.export.figure import figure
from scenes.picture.svg import Drawing

_SIDE = 640


def write(clip: Clip, path: Path) -> None:
    path.write_text(figure(clip, Drawing, _SIDE).markup(), encoding="utf-8")
