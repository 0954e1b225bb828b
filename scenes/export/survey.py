"""What must be known of a whole clip before its first picture is made."""

from scenes.export.clip import Clip
from scenes.picture.camera import Bounds
from scenes.picture.key import frame_legend
from scenes.picture.legend import LegendEntry
from scenes.picture.maze_cards import picture_bounds

_LEGEND_SAMPLES = 12


def clip_bounds(clip: Clip) -> Bounds:
    """The bounds, in metres, that the pictures of a clip must show."""
    return picture_bounds(clip.scenery.terrain.bounds, clip.recording.frame(clip.first).graph)


def clip_legend(clip: Clip) -> list[LegendEntry]:
    """One legend for a whole clip: all that appears at a sample of its ticks, with areas before lines."""
    recording = clip.recording
    legends = [
        frame_legend(clip.scenery, recording.frame(tick), recording.overlay(tick))
        for tick in clip.sample_ticks(_LEGEND_SAMPLES)
    ]
    entries = {entry.name: entry for each in sorted(legends, key=len, reverse=True) for entry in each}
    return sorted(entries.values(), key=lambda entry: not (entry.filled or entry.symbol))
