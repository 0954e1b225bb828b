"""Where a user's brain comes from, and the parameters that it declares."""

import importlib.util
import inspect
import math
import re
import sys
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType

from animats.custom.activity import ACTIVITY, LOADING
from animats.custom.base import Brain, Player, PopulationBrain, UserBrain
from animats.custom.errors import raised
from world.core.errors import UserError, located, unknown
from world.core.files import is_file
from world.parameters import Parameter, Value

_SPEC = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w*))?", re.IGNORECASE)
_KINDS = Brain, PopulationBrain, Player
_TAKEN = {name for kind in _KINDS for name in (*dir(kind), *inspect.get_annotations(kind))}


def names_code(name: str) -> bool:
    return _SPEC.fullmatch(name) is not None


@dataclass(frozen=True)
class BrainSource:
    """A class in a file, which each process loads for itself, or else one that a program has handed in."""

    name: str
    """As users type it."""
    file: Path | None = None
    class_name: str = ""
    given: type[UserBrain] | None = None

    @classmethod
    def named(cls, name: str) -> "BrainSource":
        if not (match := _SPEC.fullmatch(name)):
            raise UserError(f"{name}: a Python brain is named as file.py:Class")
        return cls(name, Path(match["file"]).absolute(), match["name"] or "")

    @classmethod
    def of(cls, given: object) -> "BrainSource":
        if not (isinstance(given, type) and issubclass(given, _KINDS)):
            raise UserError(
                f"a brain is a name, or a subclass of Brain, PopulationBrain or Player, not {given!r:.60}"
            )
        return cls(given.__name__, None, given.__name__, given)

    def load(self) -> type[UserBrain]:
        if self.given:
            return self.given
        assert self.file
        if not is_file(self.file):
            raise UserError(f"{self.name}: there is no file {self.file}")
        module = module_in(self.file, self.name.removesuffix(f":{self.class_name}"))
        classes = {name: each for name, each in vars(module).items() if isinstance(each, type)}
        brains = {
            name: each for name, each in classes.items() if issubclass(each, _KINDS) and each not in _KINDS
        }
        with located(self.name):
            if not brains:
                raise UserError("the file has no class derived from scenes.Brain, PopulationBrain or Player")
            if not self.class_name:
                raise UserError(f"name a class too, as in {self.name.rstrip(':')}:{next(iter(brains))}")
            if self.class_name not in brains:
                raise unknown("brain class", self.class_name, brains)
        return brains[self.class_name]


def declared_by(mind: type[UserBrain]) -> dict[str, Parameter[Value]]:
    """By attribute. A key is its attribute's name in lower case, as all keys are."""
    if inspect.isabstract(mind):
        raise UserError("the class needs a method `decide`")
    found: dict[str, Parameter[Value]] = {}
    for name in dict.fromkeys(name for base in reversed(mind.__mro__) for name in vars(base)):
        if isinstance(declared := inspect.getattr_static(mind, name), Parameter):
            with located(f"parameter {name}"):
                found[name] = _checked(replace(declared, key=name.lower()), name)
    return found


def _checked(parameter: Parameter[Value], attribute: str) -> Parameter[Value]:
    default = parameter.default
    if attribute in _TAKEN:
        raise UserError("brains use this name themselves; pick another")
    if isinstance(default, str):
        if not parameter.choices or any(choice != choice.lower() for choice in parameter.choices):
            raise UserError("text needs its choices, in lower case")
    elif not isinstance(default, int | float):
        raise UserError(f"the default should be a number, a switch or text, not {default!r:.40}")
    elif not isinstance(default, bool) and not (
        parameter.low < parameter.high and math.isfinite(parameter.high - parameter.low)
    ):
        raise UserError("a number needs its range, as in parameter(0.5, 0, 1)")
    if type(default) is int and isinstance(parameter.low + parameter.high, float):
        parameter = replace(parameter, default=float(default))  # as in parameter(1, 0.5, 2.0)
    try:
        parameter.check(default)
    except UserError as error:
        raise UserError(f"the default {str(error).partition(': ')[2]}") from None
    return parameter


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
