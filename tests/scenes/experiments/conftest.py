"""Fixtures for studies: a private cache, a brain that sometimes fails, and the command."""

import pytest
from typer.testing import CliRunner

from scenes.cli.main import app
from scenes.experiments.execution.serialization import program_digest

# About one run in six divides by zero within 100 ticks.
FLAKY = """
sensors.dice = { reads = "random" }
rules = [
    { name = "trip", if = "dice < 0.002", then = { forward = "1 / (dice - dice)" } },
    { name = "go", then = { forward = "drive.speed" } },
]
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Where unfinished studies are kept. Each test also starts in an empty working folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    program_digest.cache_clear()  # other processes must agree with it, even if the source has been edited
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "cache" / "animats" / "studies"


@pytest.fixture
def flaky(brain):
    return brain(FLAKY)


@pytest.fixture
def animats():
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
