"""Recordings in Python: as arrays, as exported files, and as an animation in a notebook."""

import html
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from scenes.api import KEYWORDS, FilePath, settled
from scenes.definition.scene import Scene
from scenes.export import export, web_page
from scenes.export.clip import Size
from scenes.export.columns import Columns, columns
from scenes.recording import recorder
from scenes.recording.reader import Recording
from scenes.simulation.session import Session
from world.core.errors import options_spelled

_NOTEBOOK_HEIGHT = 640


class RecordedRun(Recording):
    """As the last value of a notebook's cell, it shows as an animation."""

    folder: "TemporaryDirectory[str] | None" = None
    """If it was given no path, where it lies for as long as this object lasts."""

    def arrays(self, start: float | None = None, end: float | None = None) -> Columns:
        """A numpy array for each column of the exported table, with one entry for each tick and animat."""
        return columns(self, start, end)

    def export(
        self,
        out: FilePath,
        *,
        start: float | None = None,
        end: float | None = None,
        size: Size | None = None,
        fps: float | None = None,
        speed: float | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """As `animats export`. Returns the files written."""
        with options_spelled(KEYWORDS):
            return export(
                self, Path(out), start=start, end=end, size=size, fps=fps, speed=speed, overwrite=overwrite
            )

    def __repr__(self) -> str:
        return f"<RecordedRun of {self.info.caption}: ticks {self.first} to {self.last}>"

    def _repr_html_(self) -> str | None:
        if not self.scenery:
            return None
        style, page = f"width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0", html.escape(web_page(self))
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def record(
    scene: FilePath | Scene, seed: int | None = None, path: FilePath | None = None, *, overwrite: bool = False
) -> RecordedRun:
    """Run to the end, into `path` or else a temporary file."""
    session = Session.of(*settled(scene, seed))
    folder = None if path else TemporaryDirectory(prefix="animats-")
    file = Path(folder.name, "run.mcap") if folder else Path(path or "")
    with options_spelled(KEYWORDS):
        recorder.record(session, file, overwrite)
    recorded = RecordedRun(file)
    recorded.folder = folder
    return recorded


def open_recording(path: FilePath) -> RecordedRun:
    """It warns if the recording was cut short."""
    recorded = RecordedRun(Path(path))
    if recorded.note:
        warnings.warn(recorded.note, stacklevel=2)
    return recorded


def load_arrays(path: FilePath) -> Columns:
    """A recording as numpy arrays, by column name. docs/export.md gives their units."""
    return open_recording(path).arrays()
