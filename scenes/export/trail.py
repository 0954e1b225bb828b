"""Where the animats have just been, as a recording is played forwards."""

import numpy as np

from scenes.picture.composition import trail_ticks
from scenes.recording.reader import Recording
from world.arrays import Floats


class Trail:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._length = recording, trail_ticks(recording.animats)
        self._drags = {event.tick for event in recording.events if event.kind == "drag"}
        self._points = np.empty((0, recording.animats, 2))
        self._tick = recording.first - 1

    def breaks_at(self, tick: int) -> bool:
        """Whether a body was set down at this tick, so that no line and no easing leads there."""
        fields = self._recording.fields(tick)
        in_another_room = self._recording.billing.abstract and fields["rooms"]
        return bool(fields["carried"] or tick in self._drags or in_another_room)

    def up_to(self, tick: int) -> Floats:
        """x and y by [tick, animat], ending with this tick, which must be no earlier than the last one."""
        parts = [self._points]
        for passed in range(max(self._tick, tick - self._length) + 1, tick + 1):
            if self.breaks_at(passed):
                parts.clear()
            parts.append(self._recording.fields(passed)["poses"][None, :, :2])
        self._points, self._tick = np.concatenate(parts)[-self._length :], tick
        return self._points
