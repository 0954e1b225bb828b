"""Export the grid that a planner has learned as a ROS map: a YAML file and a PGM image."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from scenes.export.clip import Clip
from scenes.recording.foxglove import occupancy
from world.core.errors import UserError

_FREE, _OCCUPIED, _UNKNOWN = 254, 0, 205  # the greys of ROS's map_saver


def write(clip: Clip, path: Path) -> None:
    recording, image = clip.recording, path.with_suffix(".pgm")
    overlay = recording.overlay(clip.last)
    if not (overlay and overlay.marks.size):
        raise UserError(
            f"{recording.path}: the brain '{recording.info.short_brain}' has learned no grid "
            f"by {recording.info.clock(clip.last)}; an explorer learns one, as in `animats run explore`"
        )
    percent = occupancy(overlay.marks)
    greys = np.full(percent.shape, _UNKNOWN, np.uint8)
    greys[percent == 0], greys[percent == 100] = _FREE, _OCCUPIED
    Image.fromarray(greys[::-1]).save(image, "PPM")
    description = {
        "image": image.name,
        "mode": "trinary",
        "resolution": overlay.resolution,
        "origin": [*map(float, overlay.origin), 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    text = yaml.safe_dump(description, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path.write_text(text, encoding="utf-8")
