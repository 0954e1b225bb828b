"""Compiling hot loops with numba.

There is no fast-math here: reordered arithmetic could make a run differ between batches.
"""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(
    rb"^from ((?:world|planners|animats|scenes)\b[\w.]*) import (\([^)]*|.*)", re.MULTILINE
)


@cache
def _source_digest(file: Path) -> bytes:
    """A digest of a module's text and, recursively, of every module of ours that it imports at its top."""
    text = file.read_bytes()
    digest = blake2b(text)
    for module, names in _OWN_IMPORT.findall(text):
        stem = _ROOT.joinpath(*module.decode().split("."))
        files = [stem.with_suffix(".py")]
        if stem.is_dir():
            files = [stem / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names.decode()))]
        for imported in filter(Path.is_file, files):
            digest.update(_source_digest(imported) if imported != file else b"")
    return digest.digest()


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's disk cache, which also expires when an imported module changes.

    numba looks only at a kernel's own file, though the kernels and constants that it imports are compiled in.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_digest(Path(function.__code__.co_filename))


def _compile(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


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


def on_first_compilation(notify: Callable[[bool], None]) -> None:
    """Call `notify` once if a kernel has to be compiled, with whether it can be cached on disk."""
    pending = [notify]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            if pending:
                pending.pop()(isinstance(compilation.data["dispatcher"]._cache, _KernelCache))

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
