"""A study's results on disk, saved as they come.

It is JSON Lines. A line is appended by one write and stands by itself, so a kill can spoil only the last,
and two processes can share a file. The file's name holds the digest of the study.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from scenes.experiments.jobs import ERROR, Report
from scenes.experiments.populations import Order
from scenes.results import Result
from world.errors import UserError
from world.files import write_whole

FORMAT = 1

_JOURNALS = "study-" + "[0-9a-f]" * 16 + ".jsonl"
_SECONDS_KEPT = 30 * 24 * 3600


class Journal:
    """It lives in `out`, beside the study's other files, or else in the user's cache until it is complete."""

    def __init__(self, digest: str, out: Path | None, outputs: Sequence[str], overwrite: bool) -> None:
        self._out, self._overwrite, self._name = out, overwrite, f"study-{digest}.jsonl"
        self._path = (out or _cache()) / self._name
        self.saving = True
        """False if the cache cannot be written, which is no reason to stop."""
        if out:
            try:
                self._claim(out, outputs)
            except OSError as error:
                raise UserError(f"--out: {out} cannot be written ({error.strerror})") from None
        else:
            _tidy(self._path.parent)
        self._append("")

    def _claim(self, out: Path, outputs: Sequence[str]) -> None:
        """Files in `out` are this study's only if its journal is there."""
        if out.exists() and not out.is_dir():
            raise UserError(f"--out: {out} is a file, not a folder")
        if self._path.exists():
            if self._overwrite and self._is_finished([out / name for name in outputs]):
                self._path.unlink(missing_ok=True)
            return
        others = [path for path in out.glob(_JOURNALS) if path != self._path]
        taken = [out / name for name in outputs if (out / name).exists()]
        if (others or taken) and not self._overwrite:
            cause = (
                "holds another study: the command, one of its files or animats itself has changed"
                if others
                else f"already holds {taken[0].name}"
            )
            raise UserError(f"--out: {out} {cause}; pick another folder, or add --force to replace it")
        for path in others:
            path.unlink(missing_ok=True)

    def _is_finished(self, outputs: Sequence[Path]) -> bool:
        """Outputs are written last, so any are older than the journal of a study that was interrupted."""
        saved_at = self._path.stat().st_mtime_ns
        return all(path.exists() and path.stat().st_mtime_ns >= saved_at for path in outputs)

    def read(self) -> Iterator[tuple[int, Report]]:
        """Each scene's number with a report on it. A run may come twice."""
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError, AttributeError):
                    if (entry := json.loads(line))["format"] == FORMAT:
                        ended = [(_order_of(run), run) for run in entry["runs"]]
                        yield entry["scene"], Report(ended, 0, entry["cpu_seconds"])

    def write(self, scene: int, ended: list[tuple[Order, Result]], cpu_seconds: float) -> None:
        """Failed runs are left out, so that they are tried again."""
        runs = [
            {**result, "set": dict(order.changes)} if order.changes else result
            for order, result in ended
            if ERROR not in result
        ]
        if runs:
            entry = {"format": FORMAT, "scene": scene, "cpu_seconds": cpu_seconds, "runs": runs}
            self._append("\n" + json.dumps(entry, separators=(",", ":")))
            self._overwrite = True  # any files made from the earlier runs are now out of date

    def _append(self, text: str) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab", buffering=0) as file:
                file.write(text.encode())
        except OSError as error:
            if self._out:
                raise UserError(f"--out: {self._out} cannot be written ({error.strerror})") from None
            self.saving = False

    def wants(self, name: str) -> bool:
        """Whether to make this output. Repeating a finished study leaves its files as they are."""
        return self._out is not None and (self._overwrite or not (self._out / name).exists())

    def deliver(self, name: str, content: str) -> None:
        write_whole(self._path.with_name(name), content.encode(), overwrite=True)

    def close(self, complete: bool) -> None:
        """A study that came to nothing should not hold on to its folder."""
        with suppress(OSError):
            if (complete and not self._out) or not self._path.stat().st_size:
                self._path.unlink()


def _order_of(run: dict[str, Any]) -> Order:
    values = run.pop("set", {}).items()
    changes = tuple((key, tuple(value) if isinstance(value, list) else value) for key, value in values)
    return Order(changes, run["seed"])


def _cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(home, "animats", "studies")


def _tidy(cache: Path) -> None:
    """Remove studies that were abandoned long ago."""
    with suppress(OSError):
        for path in cache.glob(_JOURNALS):
            if time.time() - path.stat().st_mtime > _SECONDS_KEPT:
                path.unlink()
