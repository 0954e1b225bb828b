"""How long a call into a user's code may take."""

from dataclasses import dataclass

from world.core.errors import UserError

_FEWEST_SECONDS = 1.0
_MARGIN = 10


@dataclass
class TimeLimit:
    """The limit on each call into one entry's code, in seconds by the clock.

    Each overrun halves it, so that an entry that hangs on many seeds costs little. It never falls below a
    second, or below ten times the longest call that the entry has completed.
    """

    full: float
    overruns: int = 0
    longest_call: float = 0
    has_stopped_a_worker: bool = False
    """Whether the entry has hung or crashed. Its runs are then made one at a time."""

    def __post_init__(self) -> None:
        if not (isinstance(self.full, int | float) and self.full > 0):
            raise UserError(f"--time-limit: should be a number of seconds above 0, not {self.full!r:.40}")

    @property
    def seconds(self) -> float:
        halved = self.full / 2 ** min(self.overruns, 64)
        return min(self.full, max(halved, _FEWEST_SECONDS, _MARGIN * self.longest_call))
