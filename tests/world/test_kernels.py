import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from world.core import kernels

KERNEL = "from world.core.kernels import kernel\n@kernel\n"
OUTER = f"from world.inner import inner\n{KERNEL}def outer(): return inner()"
INNER = f"from world import numbers\n{KERNEL}def inner(): return numbers.N"
CALL = "from world.outer import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """A copy of the kernel decorators, beside a kernel that calls one that reads a constant."""
    (folder := tmp_path / "world").mkdir()
    (folder / "core").mkdir()
    shutil.copy(kernels.__file__, folder / "core")
    for name, text in {"__init__": "", "outer": OUTER, "inner": INNER, "numbers": "N = 1"}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def call(package, **variables):
    """The kernel's value, and whether it came from the cache."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", CALL]
    printed = subprocess.check_output(command, cwd=package.parent, env=environment | variables)
    return tuple(map(int, printed.split()))


def test_a_cached_kernel_expires_when_a_module_that_it_imports_changes(package):
    assert [call(package), call(package)] == [(1, False), (1, True)]
    (package / "numbers.py").write_text("N = 2")
    assert call(package) == (2, False)


def test_kernels_run_where_no_cache_can_be_written(package):
    (package / "__pycache__").touch()  # a file in a folder's place stops even root
    closed = str(Path(package, "__pycache__", "home"))
    assert call(package, HOME=closed, XDG_CACHE_HOME=closed) == (1, False)
