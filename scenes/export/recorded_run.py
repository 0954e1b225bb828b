"""A recording in Python: as arrays, as exported files, and as an animation in a notebook."""

import html
from pathlib import Path
from tempfile import TemporaryDirectory

from scenes.export.clip import Size
from scenes.export.columns import Columns, columns
from scenes.export.formats import export, web_page
from scenes.recording.reader import Recording
from scenes.scene_file import KEYWORDS, FilePath
from world.core.errors import options_spelled

_NOTEBOOK_HEIGHT = 640


class RecordedRun(Recording):
    """A recording that can be read as arrays and exported. In a notebook it shows as an animation."""

    folder: "TemporaryDirectory[str] | None" = None
    """The temporary folder of a run recorded without a path, which lasts as long as this object."""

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
