"""Compiling hot loops with numba.

There is no fast-math here: reordered arithmetic could make a run differ between batches.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on the first call and cache on disk. Division by zero gives inf or NaN, as in numpy."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A kernel that is copied into the kernels that call it, which spares passing its arrays."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", forceinline=True)(function))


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
