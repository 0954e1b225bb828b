"""Whiskers: rays from the body's centre, with Gaussian noise and dropout."""

from collections.abc import Mapping, Sequence

import numpy as np

from animats.body import DROPOUT, NOISE
from world.arrays import Bools, Bytes, Floats, Ints, Words
from world.draws import normal_pair, uniform
from world.errors import UserError
from world.kernels import kernel
from world.parameters import MAX_LIST_LENGTH, Numbers, Parameter, Settings, Value, column
from world.physics.bodies import Bodies
from world.physics.rays import LENGTH as RAY_LENGTH
from world.physics.rays import Fans, RayCaster

COUNT = Parameter("whiskers.count", 13, "Whiskers, evenly spaced over the spread", "", 1, MAX_LIST_LENGTH)
SPREAD = Parameter("whiskers.spread", 270.0, "The fan's width, centred on the heading", "°", 0, 360)
ANGLES: Parameter[Numbers] = Parameter(
    "whiskers.angles", (), "Each whisker's angle, anticlockwise, in place of count and spread", "°", -360, 360
)
LENGTH: Parameter[Numbers] = Parameter(
    "whiskers.length", (1.0,), "Reach from the body's centre: one for all, or one each", "m", 0.25, 10
)
PARAMETERS = (COUNT, SPREAD, ANGLES, LENGTH, NOISE, DROPOUT)


def apply_changes(settings: Settings, changes: Mapping[str, Value]) -> Settings:
    """Whiskers are laid out by a list of angles or by count and spread: whichever was set last."""
    settings |= changes
    if ANGLES.key not in changes and (COUNT.key in changes or SPREAD.key in changes):
        return settings | {ANGLES.key: ()}
    if ANGLES.key in changes and (angles := settings[ANGLES]):
        if changes.get(COUNT.key, len(angles)) != len(angles):
            raise UserError(f"{COUNT.key} is {settings[COUNT]}, but {ANGLES.key} lists {len(angles)}")
        return settings | {COUNT.key: len(angles)}
    return settings


def layout(settings: Settings) -> tuple[Floats, Floats]:
    """Each whisker's angle, in radians from -pi to pi, and its length."""
    count, spread, lengths = settings[COUNT], settings[SPREAD], settings[LENGTH]
    if len(lengths) not in (1, count):
        raise UserError(f"{LENGTH.key}: gives {len(lengths)} lengths for {count} whiskers")
    if settings[ANGLES]:
        degrees = np.array(settings[ANGLES])
    elif spread == 360 or count == 1:
        degrees = np.arange(count) * 360.0 / count
    else:
        degrees = np.linspace(-spread / 2, spread / 2, count)
    return np.radians(180 - (180 - degrees) % 360), np.broadcast_to(lengths, count)


class Whiskers:
    """The whiskers of a population. `fans` and `reaches` tell more than the percept does, for onlookers."""

    def __init__(self, bodies: Bodies, streams: Words) -> None:
        self._caster = RayCaster(bodies)
        self._streams = streams

    def configure(self, settings: Sequence[Settings]) -> None:
        layouts = {key: layout(row) for key, row in {id(row): row for row in settings}.items()}
        angles, lengths = np.zeros((2, len(settings), max(row[COUNT] for row in settings)))
        for number, row in enumerate(settings):
            angles[number, : row[COUNT]], lengths[number, : row[COUNT]] = layouts[id(row)]
        self.fans = Fans.of(angles, lengths)
        self.angles, self.feels = angles, np.zeros(angles.shape, bool)
        self.reaches = lengths.copy()
        """How far each whisker truly gets, without blur, noise or dropout."""
        self._flaws = np.column_stack([column(settings, NOISE), column(settings, DROPOUT)])

    def adopt(self, rows: Ints, fresh: "Whiskers") -> None:
        self.fans.ranges[rows], self.fans.touched[rows] = fresh.fans.ranges, fresh.fans.touched
        self.feels[rows], self.reaches[rows], self._streams[rows] = fresh.feels, fresh.reaches, fresh._streams

    def sense(self) -> None:
        self._caster.cast(self.fans)
        _add_flaws(*self.fans, self._flaws, self._streams, self.feels, self.reaches)


@kernel
def _add_flaws(
    rays: Floats, ranges: Floats, touched: Bytes, flaws: Floats, streams: Words, feels: Bools, reaches: Floats
) -> None:
    """Only a whisker that touches something is noisy, and its reading stays within its length."""
    for row in range(len(feels)):
        noise, dropout = flaws[row, 0], flaws[row, 1]
        spare, has_spare = 0.0, False
        for ray in range(feels.shape[1]):
            reaches[row, ray], length = ranges[row, ray], rays[row, ray, RAY_LENGTH]
            if dropout > 0 and touched[row, ray] and uniform(streams, row) < dropout:
                touched[row, ray] = 0
            if noise > 0 and touched[row, ray]:
                error, spare = (spare, 0.0) if has_spare else normal_pair(streams, row)
                has_spare = not has_spare
                ranges[row, ray] = min(max(ranges[row, ray] + noise * error, 0.0), length)
            feels[row, ray] = touched[row, ray] != 0
            ranges[row, ray] = ranges[row, ray] if touched[row, ray] else length
