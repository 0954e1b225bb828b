"""Running a user's file as a module. Like a script, it can import the modules that lie beside it."""

import importlib.util
import sys
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType

from animats.custom.blame import raised
from world.errors import UserError

_NOT_NEIGHBOURS = ("__main__", "world", "planners", "animats", "scenes")

_neighbours_loaded: set[str] = set()


def module_in(file: Path, name: str) -> ModuleType:
    """It is run once, and again if it has been saved since. `name` is what messages call it."""
    return _run(file, file.stat().st_mtime_ns, name)


def neighbours_of(file: Path) -> dict[str, Path]:
    """The files of the imported modules that lie beside it, or in packages that do, by module name."""
    neighbours = {}
    for name, module in list(sys.modules.items()):
        path, parts = getattr(module, "__file__", None), name.split(".")
        if path and parts[0] not in _NOT_NEIGHBOURS:
            stem = file.parent.joinpath(*parts)
            if Path(path) in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
                neighbours[name] = Path(path)
    return neighbours


@lru_cache(maxsize=32)
def _run(file: Path, version: int, name: str) -> ModuleType:
    key = f"animats_brain_{blake2b(bytes(file), digest_size=6).hexdigest()}"
    spec = importlib.util.spec_from_file_location(key, file)
    if not (spec and spec.loader):
        raise UserError(f"{name}: a Python file's name should end in .py, in lower case")
    while _neighbours_loaded:  # two brains, or two versions of one, may each have a neighbour of one name
        sys.modules.pop(_neighbours_loaded.pop(), None)
    sys.path.insert(0, str(file.parent))
    known = set(sys.modules)
    module = sys.modules[key] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise raised(name, "to load", error) from None
    finally:
        sys.path.remove(str(file.parent))
        if str(file.parent) not in sys.path:  # for what it imports later; at the end it shadows nothing
            sys.path.append(str(file.parent))
        _neighbours_loaded.update(neighbours_of(file).keys() - known)
    return module
