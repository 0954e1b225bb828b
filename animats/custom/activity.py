"""A record of whether this process is inside a user's code.

A study's worker keeps the record in shared memory. Its parent can then time a call that never returns,
even one that holds the interpreter's lock.
"""

from mmap import mmap

OUTSIDE, LOADING, CALLING = range(3)
NO_RUN = -1

_STATE, _CALLS, _RUN = range(3)


class Activity:
    """Three 64-bit numbers: the state, the count of calls begun, and the run in progress.

    The state is OUTSIDE a user's code, LOADING a user's file, or CALLING a user's brain.
    """

    SIZE = 24

    def __init__(self) -> None:
        self.keep_in(bytearray(self.SIZE))

    def keep_in(self, memory: bytearray | mmap) -> None:
        """Keep the record in `memory`, of `SIZE` bytes, from now on."""
        self._numbers = memoryview(memory).cast("q")

    def enter(self, state: int = CALLING) -> None:
        """Note that a call into a user's code begins, which also ends the one before."""
        self._numbers[_CALLS] += 1
        self._numbers[_STATE] = state

    def leave(self) -> None:
        """Note that the call has returned."""
        self._numbers[_STATE] = OUTSIDE

    def set_run(self, index: int) -> None:
        """Note the index of the job's run that is in progress, or NO_RUN if several run together."""
        self._numbers[_RUN] = index

    def read(self) -> list[int]:
        """The state, the count of calls and the run."""
        return self._numbers.tolist()


ACTIVITY = Activity()
"""The record of this process."""
