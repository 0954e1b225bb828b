"""A record of whether this process is inside a user's code.

A study's worker keeps the record in shared memory. Its parent can then time a call that never returns,
even one that holds the interpreter's lock.
"""

from mmap import mmap

OUTSIDE, LOADING, CALLING = range(3)
NO_RUN = -1

_STATE, _CALLS, _RUN = range(3)


class Activity:
    """Three 64-bit numbers: the state, the count of calls begun, and the run that is being made."""

    SIZE = 24

    def __init__(self) -> None:
        self.keep_in(bytearray(self.SIZE))

    def keep_in(self, memory: bytearray | mmap) -> None:
        self._numbers = memoryview(memory).cast("q")

    def enter(self, state: int = CALLING) -> None:
        """Note that a call into a user's code begins, which also ends the one before."""
        self._numbers[_CALLS] += 1
        self._numbers[_STATE] = state

    def leave(self) -> None:
        self._numbers[_STATE] = OUTSIDE

    def set_run(self, place: int) -> None:
        """Note which of a job's runs is being made, or NO_RUN if several are made together."""
        self._numbers[_RUN] = place

    def read(self) -> list[int]:
        """The state, the count of calls and the run."""
        return self._numbers.tolist()


ACTIVITY = Activity()
"""That of this process."""
