"""A still of a clip, for a paper: the map, the beliefs at the end, and the whole path."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np

from scenes.export import words
from scenes.export.clip import Clip
from scenes.export.sheet import MARGIN, Sheet
from scenes.export.survey import extent_of
from scenes.frame import Frame
from scenes.picture import palette, paper
from scenes.picture.camera import Bounds, Camera
from scenes.picture.composition import (
    MOST_PATH_POINTS,
    OTHER_PATHS,
    belief_layer,
    ground_layer,
    journey_layer,
    start_marks,
)
from scenes.picture.key import key_to
from scenes.picture.legend import Entry
from scenes.picture.lettering import fitted, width_of
from scenes.picture.shapes import Colour, Shape, Strokes, Text
from scenes.picture.world_view import body_shapes
from world.arrays import Floats

_NATURAL_SIDE = 640
_HEADING = 26
_RIM = 4  # of the ground around the outermost walls


class Surface(Protocol):
    def paint(self, shapes: Sequence[Shape], camera: Camera, within: Bounds | None = None) -> None: ...


Painted = TypeVar("Painted", bound=Surface)


def figure(
    clip: Clip, surface_of: Callable[[int, int, Colour, float], Painted], default_side: int
) -> Painted:
    """`surface_of` takes a width, a height, a background and a scale."""
    scenery, frame, overlay = clip.scenery, clip.recording.frame(clip.last), clip.recording.overlay(clip.last)
    frame = replace(
        frame, angles=frame.angles[:, :0], ranges=frame.ranges[:, :0], touched=frame.touched[:, :0]
    )
    legend = [*_journey_legend(frame), *map(paper.entry_on_paper, key_to(scenery, frame, overlay))]
    sheet = Sheet.of(clip.size or default_side, _NATURAL_SIDE, _HEADING, legend, extent_of(clip), step=1)
    surface, camera = surface_of(*sheet.size, palette.WHITE, sheet.scale), sheet.camera
    world = [
        *paper.on_paper(ground_layer(scenery), paper.GROUND),
        *paper.beliefs_on_paper(belief_layer(scenery, overlay, frame.graph)),
        *paper.on_paper(journey_layer(frame, _path(clip)), {}),
    ]
    left, bottom, right, top = camera.to_screen(np.reshape(sheet.world, (2, 2))).ravel().tolist()
    surface.paint(world, camera, (left - _RIM, bottom - _RIM, right + _RIM, top + _RIM))
    labels = [*sheet.footer_shapes(), *(_caption(clip, sheet) if sheet.heading else [])]
    surface.paint(paper.on_paper(labels, paper.LABELS), Camera())
    return surface


def _path(clip: Clip) -> Floats:
    """x and y by [step, animat], with a step of NaN wherever an animat was dragged."""
    recording = clip.recording
    drags = sorted({event.tick for event in clip.events if event.kind == "drag"} - {clip.first})
    stride = (clip.last - clip.first) * recording.animats // MOST_PATH_POINTS + 1
    parts = []
    for first, end in pairwise([clip.first, *drags, clip.last + 1]):
        start, finish = (recording.fields(tick)["poses"][None, :, :2] for tick in (first, end - 1))
        between = recording.path_between(first, end - 1)
        step = max(len(between) * stride // (end - first), 1)  # a crowd's path is already thinned
        parts += [start, between[::step], finish, np.full_like(start, np.nan)]
    return np.concatenate(parts[:-1])


def _journey_legend(frame: Frame) -> list[Entry]:
    def symbol(name: str, shapes: list[Shape]) -> Entry:
        return Entry(name, palette.TRAIL, symbol=tuple(each for each in shapes if isinstance(each, Strokes)))

    if frame.graph:
        return []
    pose = np.zeros((1, 3))
    paths = [Entry("path", palette.TRAIL)]
    if len(frame.poses) > 1:
        paths = [Entry("path of animat 0", palette.TRAIL), Entry("other paths", OTHER_PATHS)]
    body = body_shapes(pose, np.zeros(1, bool), 6.5, selected=True)
    return [symbol("start", start_marks(pose)), *paths, symbol("end", body)]


def _caption(clip: Clip, sheet: Sheet) -> list[Shape]:
    recording, y = clip.recording, sheet.height - _HEADING / 2 - 2
    span = words.span(recording, clip.first, clip.last)
    if clip.last == recording.last and (ending := words.ending(recording)):
        span += f"  ·  {ending.lower()}"
    (span,) = fitted(span, sheet.width / 2, 12)
    room = sheet.width - 3 * MARGIN - width_of(span, 12)
    return [
        Text(MARGIN, y, fitted(recording.billing.caption, room, 13, bold=True)[0], paper.INK, 13, bold=True),
        Text(sheet.width - MARGIN, y, span, paper.INK, 12, "right"),
    ]
