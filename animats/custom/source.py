"""Where a user's brain comes from, and the parameters that it declares."""

import inspect
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from animats.custom.base import Brain, Mind, Player, PopulationBrain
from animats.custom.modules import module_in
from world.errors import UserError, located, unknown
from world.files import is_file
from world.parameters import Parameter, Value

_SPEC = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w*))?", re.IGNORECASE)
_KINDS = Brain, PopulationBrain, Player
_TAKEN = {name for kind in _KINDS for name in (*dir(kind), *inspect.get_annotations(kind))}


def names_code(name: str) -> bool:
    return _SPEC.fullmatch(name) is not None


@dataclass(frozen=True)
class Source:
    """A class in a file, which each process loads for itself, or else one that a program has handed in."""

    name: str
    """As users type it."""
    file: Path | None = None
    class_name: str = ""
    given: type[Mind] | None = None

    @classmethod
    def named(cls, name: str) -> "Source":
        if not (match := _SPEC.fullmatch(name)):
            raise UserError(f"{name}: a Python brain is named as file.py:Class")
        return cls(name, Path(match["file"]).absolute(), match["name"] or "")

    @classmethod
    def of(cls, given: object) -> "Source":
        if not (isinstance(given, type) and issubclass(given, _KINDS)):
            raise UserError(
                f"a brain is a name, or a subclass of Brain, PopulationBrain or Player, not {given!r:.60}"
            )
        return cls(given.__name__, None, given.__name__, given)

    def load(self) -> type[Mind]:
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


def declared_by(mind: type[Mind]) -> dict[str, Parameter[Value]]:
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
