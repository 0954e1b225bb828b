"""Compiling hot loops with numba.

There is no fast-math here: reordered arithmetic could make a run differ between batches.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: bool) -> Function:
    return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))


def kernel(function: Function) -> Function:
    """Compile on the first call and cache on disk. Division by zero gives inf or NaN, as in numpy.

    It cannot make arrays or lists: numba's reference counting is off, since it takes much of an inner loop.
    """
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """A kernel that can make arrays and lists."""
    return _compile(function)


def inlined(function: Function) -> Function:
    """A kernel that is copied into the kernels that call it."""
    return _compile(function, _nrt=False, forceinline=True)


def on_first_compilation(notify: Callable[[], None]) -> None:
    """Call `notify` once if a kernel has to be compiled. Loading one from the cache does not count."""
    pending = [notify]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())


class _CompilerClock(event.Listener):  # type: ignore[misc]
    """The CPU time that each thread has spent compiling kernels or loading them."""

    def __init__(self) -> None:
        self._own = threading.local()

    def on_start(self, _: object) -> None:
        self._own.depth = getattr(self._own, "depth", 0) + 1
        if self._own.depth == 1:
            self._own.seconds = self.seconds - time.thread_time()

    def on_end(self, _: object) -> None:
        self._own.depth -= 1
        if not self._own.depth:
            self._own.seconds += time.thread_time()

    @property
    def seconds(self) -> float:
        return float(getattr(self._own, "seconds", 0))


_COMPILER_CLOCK = _CompilerClock()
event.register("numba:compiler_lock", _COMPILER_CLOCK)


def working_seconds() -> float:
    """This thread's CPU time, less what it has spent getting kernels ready."""
    return time.thread_time() - _COMPILER_CLOCK.seconds
