"""A replay's timeline, and its panel of events and settings."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scenes.picture import palette
from scenes.picture.shapes import Shape, Strokes, Text, discs, panel
from scenes.recording.layout import Event
from scenes.recording.reader import Recording
from scenes.viewer.column import PADDING, Column, shorten
from scenes.viewer.replay import Replay, ReplayLineup
from world.parameters import show

HEIGHT = 40
_EVENTS_LISTED = 8
_COLOURS = {"collision": palette.ALARM, "action": palette.ITEM, "end": palette.GOAL}
_INPUT_COLOUR = palette.BLUR


@dataclass(frozen=True)
class Timeline:
    """It spans the window's width. A first recording's events are above the track, and a second's below."""

    lineup: ReplayLineup
    width: float
    bottom: float

    def holds(self, y: float) -> bool:
        return self.bottom <= y <= self.bottom + HEIGHT

    def tick_at(self, x: float) -> int:
        return round(float(np.interp(x, self._ends, (self.lineup.first, self.lineup.last))))

    def x_of(self, tick: int) -> float:
        return float(np.interp(tick, (self.lineup.first, self.lineup.last), self._ends))

    def describe(self, x: float) -> str:
        """The event under the pointer, or else the time there."""
        near = range(self.tick_at(x - 4), self.tick_at(x + 4) + 1)
        events = (event for replay in self.lineup.playbacks for event in replay.recording.events)
        event = next((event for event in events if event.tick in near), None)
        replay = self.lineup.focused
        return (
            f"{replay.billing.clock(event.tick)}: {_what(replay, event)}"
            if event
            else replay.billing.clock(self.tick_at(x))
        )

    def shapes(self) -> list[Shape]:
        (left, right), y, now = self._ends, self.bottom + HEIGHT / 2, self.x_of(self.lineup.tick)
        shapes: list[Shape] = [
            panel(0, self.bottom, self.width, self.bottom + HEIGHT, palette.PANEL),
            panel(left, y - 2, right, y + 2, palette.WELL, 2),
            panel(left, y - 2, now, y + 2, palette.ACCENT, 2),
        ]
        for replay, side in zip(self.lineup.playbacks, (1, -1), strict=False):
            shapes += _marks(self, replay.recording, y, side)
        return [*shapes, discs(np.array([now, y]), palette.INK, 13)]

    @property
    def _ends(self) -> tuple[float, float]:
        return PADDING + 6, self.width - PADDING - 6


@lru_cache(maxsize=2)
def _marks(timeline: Timeline, recording: Recording, y: float, side: int) -> list[Shape]:
    """At most one of each kind a pixel."""
    places: dict[str, set[int]] = {}
    for event in recording.events:
        places.setdefault(event.kind, set()).add(round(timeline.x_of(event.tick)))
    return [
        Strokes(
            np.array([(x, y + 6 * side, x, y + 14 * side) for x in xs]),
            _COLOURS.get(kind, _INPUT_COLOUR),
            pixels=2,
        )
        for kind, xs in places.items()
    ]


def add_history(column: Column, replay: Replay) -> None:
    """The latest events, and the settings as they then were."""
    events = replay.recording.events
    past = bisect_right(events, replay.frame.tick, key=lambda event: event.tick)
    column.heading(f"Events: {past} of {len(events)}")
    latest = events[max(past - _EVENTS_LISTED, 0) : past][::-1]
    for number in range(min(len(events), _EVENTS_LISTED)):
        if (y := column.row(19)) and number < len(latest):
            event = latest[number]
            column.shapes += [
                discs(np.array([column.left + 4, y]), _COLOURS.get(event.kind, _INPUT_COLOUR), 8),
                Text(column.left + 14, y, shorten(_what(replay, event), 150, 11), palette.INK, 11),
                Text(
                    column.right,
                    y,
                    replay.billing.clock(event.tick).removeprefix("action "),
                    palette.DIM_INK,
                    11,
                    "right",
                ),
            ]
    column.heading("Parameters")
    for key, value in replay.settings.items():
        if y := column.row(19):
            column.shapes += [
                Text(column.left, y, shorten(key, 140, 12), palette.DIM_INK, 12),
                Text(column.right, y, shorten(show(value), 70, 12), palette.INK, 12, "right"),
            ]


def _what(replay: Replay, event: Event) -> str:
    is_personal = replay.recording.animats > 1 and event.kind in ("collision", "drag")
    return f"{event.text} (animat {event.animat + 1})" if is_personal else event.text
