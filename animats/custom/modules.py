"""Running a user's file as a module. Like a script, it can import the modules that lie beside it."""

import importlib.util
import sys
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType

from animats.custom.activity import ACTIVITY, LOADING
from animats.custom.blame import raised
from world.errors import UserError

_NOT_NEIGHBOURS = ("__main__", "world", "planners", "animats", "scenes")


class _Imports:
    """What one version of a user's file has imported from its folder, as it loaded or later.

    Two brains may each have a neighbour of one name, so only one file's are in `sys.modules` at a time.
    """

    active: "_Imports | None" = None

    def __init__(self, file: Path) -> None:
        self.file = file
        self._modules: dict[str, ModuleType] = {}
        self._imported_by_others: set[str] = set()
        self.added_to_path = False

    def activate(self) -> None:
        if _Imports.active is self:
            return
        if _Imports.active:
            _Imports.active._deactivate()
        _Imports.active, self._imported_by_others = self, set(sys.modules)
        sys.modules.update(self._modules)
        self.added_to_path = str(self.file.parent) not in sys.path
        if self.added_to_path:  # for what it imports later; at the end it shadows nothing
            sys.path.append(str(self.file.parent))

    def _deactivate(self) -> None:
        own = neighbours_of(self.file).keys() - self._imported_by_others
        self._modules = {name: sys.modules.pop(name) for name in own}
        sys.path[:] = search_path()


def module_in(file: Path, name: str) -> ModuleType:
    """The file as a module. It is run once, and again if it has been saved since. Messages call it `name`."""
    module, imports = _run(file, file.stat().st_mtime_ns, name)
    imports.activate()
    return module


def search_path() -> list[str]:
    """`sys.path` without the folder that was added for a user's file."""
    added = str(active.file.parent) if (active := _Imports.active) and active.added_to_path else None
    return [folder for folder in sys.path if folder != added]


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


@lru_cache(maxsize=1024)  # enough for a tournament, so that no entry is run twice
def _run(file: Path, version: int, name: str) -> tuple[ModuleType, _Imports]:
    key = f"animats_brain_{blake2b(bytes(file), digest_size=6).hexdigest()}"
    spec = importlib.util.spec_from_file_location(key, file)
    if not (spec and spec.loader):
        raise UserError(f"{name}: a Python file's name should end in .py, in lower case")
    (imports := _Imports(file)).activate()
    sys.path.insert(0, str(file.parent))
    module = sys.modules[key] = importlib.util.module_from_spec(spec)
    # Cached bytecode would hide an edit that keeps a file's size and is made within the same second.
    wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    ACTIVITY.enter(LOADING)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        ACTIVITY.leave()
        raise raised(name, "to load", error) from None
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
        sys.path.remove(str(file.parent))
    ACTIVITY.leave()
    return module, imports
