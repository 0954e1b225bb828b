"""The one place where a scene is packed for a worker, which may not share a disk, and unpacked there."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import scipy

from scenes.bundle import Bundle, bundle_of, scene_from
from scenes.experiments.code import Code
from scenes.experiments.jobs import ERROR, Report, work
from scenes.experiments.populations import Order, rehearse
from scenes.scene import Scene

_PACKAGES = ("world", "planners", "animats", "scenes")


@dataclass(frozen=True)
class Parcel:
    digest: str
    """It changes with anything that could change a result."""
    abstract: bool
    names: tuple[str, ...]
    files: Bundle = field(compare=False, repr=False)
    code: Code | None = field(compare=False)


def pack(scene: Scene) -> Parcel:
    files, code = bundle_of(scene), Code.of(scene.brain)
    contents = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    versions = program_digest(), np.__version__, scipy.__version__, code and code.version()
    digest = digest_of([*versions, scene.abstract, contents])
    return Parcel(digest, scene.abstract, _names(scene), files, code)


def work_on(parcel: Parcel, orders: Sequence[Order]) -> Iterator[Report]:
    """As `work`. Messages name the user's files, and not the unpacked copies."""
    scene, _ = _unpack(parcel)
    for report in work(scene, orders):
        for _, result in report.ended:
            if ERROR in result:
                for copy, original in zip(_names(scene), parcel.names, strict=True):
                    result[ERROR] = str(result[ERROR]).replace(copy, original)
        yield report


@lru_cache(maxsize=16)
def _unpack(parcel: Parcel) -> tuple[Scene, object]:
    """The scene, and its folder, which is removed when nothing refers to it."""
    folder = tempfile.TemporaryDirectory(prefix="animats-")
    brain = parcel.code.brain_in(parcel.files, Path(folder.name)) if parcel.code else None
    scene = scene_from(parcel.files, Path(folder.name), parcel.abstract, brain)
    with suppress(Exception):  # it only keeps loading out of the CPU cost; the runs will report any fault
        rehearse(scene, 0)
    return scene, folder


def _names(scene: Scene) -> tuple[str, ...]:
    return scene.name, str(scene.map), scene.brain.name


def digest_of(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()[:16]


@cache
def program_digest() -> str:
    """Of all our code and built-in rules, since a version number does not change with every edit."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for package in _PACKAGES:
        for folder, subfolders, names in os.walk(root / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith((".py", ".toml"))):
                digest.update(Path(folder, name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
