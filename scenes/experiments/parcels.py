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
from scenes.experiments.jobs import ERROR, Report, work
from scenes.experiments.populations import Order, rehearse
from scenes.scene import Scene
from world.errors import UserError

_PACKAGES = ("world", "planners", "animats", "scenes")


@dataclass(frozen=True)
class Parcel:
    digest: str
    """It changes with anything that could change a result."""
    program: str
    abstract: bool
    names: tuple[str, ...]
    files: Bundle = field(compare=False, repr=False)


def pack(scene: Scene) -> Parcel:
    files = bundle_of(scene)
    contents = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    digest = digest_of([program_digest(), np.__version__, scipy.__version__, scene.abstract, contents])
    return Parcel(digest, program_digest(), scene.abstract, _names(scene), files)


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
    if parcel.program != program_digest():
        raise UserError("a worker has another version of animats; install the same one, and start it again")
    folder = tempfile.TemporaryDirectory(prefix="animats-")
    scene = scene_from(parcel.files, Path(folder.name), parcel.abstract)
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
