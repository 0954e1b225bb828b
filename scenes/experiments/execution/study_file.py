"""The file in which a study's results are saved.

It is JSON Lines. A line is appended by one write and stands by itself, so a kill can spoil only the last,
and two processes can share a file. Format 2 has a header line, failed runs, and a line that marks the end.
Format 1 has only the lines of runs that did not fail.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenes.simulation.batching import RunRequest
from scenes.simulation.results import Result
from world.core.errors import UserError, located
from world.core.files import check_version, reading

FORMAT = 2

STUDY_FILES = "study-" + "[0-9a-f]" * 16 + ".jsonl"
"""Their names, as a pattern for `glob`."""


@dataclass
class StudyFile:
    """What one file holds. Scenes are known by their numbers, and a later line replaces an earlier one."""

    path: Path
    header: dict[str, Any] | None = None
    results: dict[int, dict[RunRequest, Result]] = field(default_factory=dict)
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    ending: dict[str, Any] | None = None
    """If the study is finished, what its analysis needs besides the results, such as a search's path."""

    @classmethod
    def read(cls, path: Path) -> "StudyFile":
        """Read a study file, skipping lines that are torn or make no sense. A newer format is refused."""
        file = cls(path)
        with located(path), reading(), path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    file._add(json.loads(line))
        return file

    def _add(self, line: dict[str, Any]) -> None:
        check_version(line["format"], FORMAT)
        if "study" in line:
            self.header = dict(line["study"])
        elif "finished" in line:
            self.ending = dict(line["finished"])
        else:
            runs, scene = {_request_of(run): run for run in line["runs"]}, int(line["scene"])
            results = self.results.setdefault(scene, {})
            if not runs.keys() <= results.keys():  # two copies of a command may save the same runs
                self.cpu_seconds[scene] = self.cpu_seconds.get(scene, 0) + float(line["cpu_seconds"])
            if any(results.get(request) != run for request, run in runs.items()):
                self.ending = None
            results.update(runs)


def file_in(folder: Path) -> Path | None:
    """The folder's study file, if it has one."""
    paths = sorted(folder.glob(STUDY_FILES))
    if len(paths) > 1:
        raise UserError(f"{folder} holds {len(paths)} studies; give each study-*.jsonl a folder of its own")
    return paths[0] if paths else None


def header_line(header: Mapping[str, object]) -> bytes:
    return _line(study=header)


def runs_line(scene: int, ended: Sequence[tuple[RunRequest, Result]], cpu_seconds: float) -> bytes:
    runs = [{**run, "set": dict(request.changes)} if request.changes else run for request, run in ended]
    return _line(scene=scene, cpu_seconds=cpu_seconds, runs=runs)


def finished_line(ending: Mapping[str, object]) -> bytes:
    return _line(finished=ending)


def _line(**content: object) -> bytes:
    """One line of the file. It starts with a line break, which ends any torn line before it."""
    return ("\n" + json.dumps({"format": FORMAT, **content}, separators=(",", ":"))).encode()


def tupled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Values as they were before JSON turned their tuples into lists."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}


def _request_of(run: dict[str, Any]) -> RunRequest:
    if not {"outcome", "ticks"} <= run.keys():
        raise KeyError
    return RunRequest(tuple(tupled(run.pop("set", {})).items()), int(run["seed"]))
