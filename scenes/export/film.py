"""The frames of a video, which look like the viewer."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenes.export import words
from scenes.export.clip import Clip
from scenes.export.sheet import MARGIN, Sheet
from scenes.export.survey import extent_of, legend_of
from scenes.export.trail import Trail
from scenes.picture import palette
from scenes.picture.camera import Camera
from scenes.picture.composition import belief_layer, ground_layer, moving_layer
from scenes.picture.lettering import fitted, width_of
from scenes.picture.png import Canvas
from scenes.picture.raster import Pixels
from scenes.picture.shapes import Shape, Text, panel
from world.errors import UserError

MAX_FRAMES = 1_000_000
_NATURAL_SIDE = 800
_TOP_BAR, _LINE = 36, 19


class Film:
    """The ground is painted once, and the beliefs over it only when they change."""

    def __init__(self, clip: Clip, fps: float, default_side: int, step: int = 1) -> None:
        """The sides of a frame are multiples of `step`."""
        self._clip, self._recording = clip, clip.recording
        self._ticks_a_frame = clip.true_pace * clip.speed / fps
        self.count = max(round((clip.last - clip.first) / self._ticks_a_frame), 1)
        if self.count > MAX_FRAMES:
            raise UserError(
                f"the video would have {self.count:,} frames, and the limit is {MAX_FRAMES:,}; "
                "raise --speed, or pick a range with --from and --to"
            )
        self._reason_lines = 2 if clip.recording.billing.game else 1
        heading = _TOP_BAR + _LINE * self._reason_lines + 6
        sheet = Sheet.of(
            clip.size or default_side, _NATURAL_SIDE, heading, legend_of(clip), extent_of(clip), step
        )
        self._sheet, self._camera, self.size = sheet, sheet.camera, sheet.size
        self._canvas = Canvas(*sheet.size, palette.BACKDROP, sheet.scale)
        self._canvas.paint(ground_layer(clip.scenery), self._camera, sheet.view)
        self._canvas.paint([*sheet.footer_shapes(), *(self._top_bar() if sheet.heading else [])], Camera())
        self._ground, self._beliefs = self._canvas.pixels.copy(), self._canvas.pixels.copy()
        self._believed: object = None
        self._belief_texts: list[Shape] = []

    def frames(self) -> Iterator[Pixels]:
        """All of them, in one array that is painted again for each."""
        trail = Trail(self._recording)
        for number in self._clip.counted(range(self.count)):
            yield self._paint(self._time_of(number), trail)

    def samples(self, count: int) -> Iterator[Pixels]:
        """The pictures at some ticks from the first to the last."""
        trail = Trail(self._recording)
        return (self._paint(tick, trail) for tick in self._clip.spread(count))

    def _time_of(self, number: int) -> float:
        """In ticks. The last frame shows the very end."""
        if number == self.count - 1:
            return self._clip.last
        return round(self._clip.first + number * self._ticks_a_frame, 6)

    def _paint(self, time: float, trail: Trail) -> Pixels:
        recording, canvas, tick = self._recording, self._canvas, math.floor(time)
        points, frame = trail.up_to(tick), recording.frame(tick)
        if (believed := (recording.overlay(tick), frame.graph)) != self._believed:
            self._paint_beliefs(belief_layer(self._clip.scenery, *believed))
            self._believed = believed
        if time > tick and not trail.breaks_at(tick + 1):
            # Only the motion runs ahead of the tick. An item must not vanish before it is reached.
            frame = replace(frame, carried=False).eased_from(recording.frame(tick + 1), tick + 1 - time)
        np.copyto(canvas.pixels, self._beliefs)
        canvas.paint([*self._belief_texts, *moving_layer(frame, points)], self._camera, self._sheet.view)
        if self._sheet.heading:
            canvas.paint(self._commentary(tick), Camera())
        return canvas.pixels

    def _paint_beliefs(self, shapes: list[Shape]) -> None:
        canvas = self._canvas
        self._belief_texts = [
            shape for shape in shapes if isinstance(shape, Text) and shape.size_at(self._camera.zoom)
        ]
        np.copyto(canvas.pixels, self._ground)
        canvas.paint((each for each in shapes if not isinstance(each, Text)), self._camera, self._sheet.view)
        np.copyto(self._beliefs, canvas.pixels)

    @property
    def _pace(self) -> str:
        return f"{self._clip.speed:g}×"

    @property
    def _clock_end(self) -> float:
        return self._sheet.width - 2 * MARGIN - width_of(self._pace, 14, bold=True)

    def _top_bar(self) -> list[Shape]:
        clip, width, top = self._clip, self._sheet.width, self._sheet.height
        clock = width_of(words.standing(clip.recording, clip.last), 13)
        room, y = self._clock_end - clock - 3 * MARGIN, top - _TOP_BAR / 2 + 1
        (caption,) = fitted(clip.recording.billing.caption, room, 13, bold=True)
        return [
            panel(0, top - _TOP_BAR, width, top, palette.PANEL),
            panel(0, top - _TOP_BAR, width, top - _TOP_BAR + 2, palette.WELL),
            Text(MARGIN, y, caption, palette.INK, 13, bold=True),
            Text(width - MARGIN, y, self._pace, palette.ACCENT, 14, "right", bold=True),
        ]

    def _commentary(self, tick: int) -> list[Shape]:
        clip, recording, width = self._clip, self._recording, self._sheet.width
        bar = self._sheet.height - _TOP_BAR
        done = (tick - clip.first) / max(clip.last - clip.first, 1)
        lines = fitted(words.commentary(recording, tick), width - 2 * MARGIN, 14, self._reason_lines)
        y = bar - 6 - _LINE * (self._reason_lines - len(lines) + 1) / 2
        return [
            panel(0, bar, width * done, bar + 2, palette.ACCENT),
            Text(
                self._clock_end,
                bar + _TOP_BAR / 2 + 1,
                words.standing(recording, tick),
                palette.INK,
                13,
                "right",
            ),
            *(
                Text(width / 2, y - _LINE * row, line, palette.INK, 14, "center")
                for row, line in enumerate(lines)
            ),
        ]
