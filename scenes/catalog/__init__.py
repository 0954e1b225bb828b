"""The scenes that ship with animats, one TOML file each."""

import tomllib
from pathlib import Path

from world.core.files import read_text

CATALOG = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def describe_scenes() -> dict[str, str]:
    return {name: tomllib.loads(read_text(path))["about"] for name, path in CATALOG.items()}
