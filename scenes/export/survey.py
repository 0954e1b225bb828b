"""What must be known of a whole clip before its first picture is made."""

from scenes.export.clip import Clip
from scenes.picture.camera import Bounds
from scenes.picture.key import key_to
from scenes.picture.legend import Entry
from scenes.picture.maze_cards import extent

_SAMPLES = 12


def extent_of(clip: Clip) -> Bounds:
    return extent(clip.scenery.terrain.bounds, clip.recording.frame(clip.first).graph)


def legend_of(clip: Clip) -> list[Entry]:
    """Of all that is seen at some ticks throughout it."""
    recording = clip.recording
    keys = [
        key_to(clip.scenery, recording.frame(tick), recording.overlay(tick)) for tick in clip.spread(_SAMPLES)
    ]
    entries = {entry.name: entry for key in sorted(keys, key=len, reverse=True) for entry in key}
    return sorted(entries.values(), key=lambda entry: not (entry.filled or entry.symbol))
