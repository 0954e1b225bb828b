"""Named variables with named values, and what chance does to them."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, NamedTuple

from world.beliefs.model import MAX_ROWS, Names, check_chances
from world.errors import UserError, located, unknown

Domains = Mapping[str, Sequence[Any]]
"""Each variable's values: words, whole numbers or booleans."""
Changes = Mapping[str, Any]
"""For some variables: a value, a list of equally likely values, or a mapping from values to probabilities."""
Code = tuple[int, ...]
"""For each variable, the index of its value."""


class Effect(NamedTuple):
    """One way in which an action can turn out. Its variables change independently of each other."""

    then: Changes
    payoff: float = 0.0
    chance: float = 1.0


class Variables:
    def __init__(self, domains: Domains, what: str = "variable") -> None:
        self._what = what
        self._domains = {name: tuple(values) for name, values in domains.items()}
        self._places = {name: place for place, name in enumerate(domains)}
        self._values: dict[str, Names] = {}
        for name, values in domains.items():
            with located(name):
                self._values[name] = Names("value", values)
        self.first: Code = (0,) * len(domains)

    def values(self, name: str) -> Names:
        if not self._values:
            raise UserError(f"unknown {self._what} '{name}'; the model has none")
        if name not in self._values:
            raise unknown(self._what, name, self._values)
        return self._values[name]

    def decode(self, code: Code) -> dict[str, Any]:
        """The values of as many variables as `code` covers."""
        return {
            name: values[index] for (name, values), index in zip(self._domains.items(), code, strict=False)
        }

    def label(self, code: Code) -> str:
        return " ".join(f"{name}={value}" for name, value in self.decode(code).items())

    def draws(self, name: str, change: Any) -> list[tuple[int, float]]:
        """The indices of the values that a change can give, with their probabilities."""
        values = self.values(name)
        if isinstance(change, str) or not isinstance(change, Sized):
            change = {change: 1.0}
        with located(name):
            if isinstance(change, Mapping):
                total = check_chances(list(change.values()))
                pairs = [(values.index(value), chance / total) for value, chance in change.items()]
                return [pair for pair in pairs if pair[1]]
            if not len(change):
                raise UserError("the list of values is empty")
            return [(values.index(value), 1 / len(change)) for value in change]

    def spread(self, before: Code, changes: Changes) -> Iterable[tuple[Code, float]]:
        """All that `changes` can make of `before`, with the probabilities."""
        draws = [[(index, 1.0)] for index in before]
        for name, change in changes.items():
            draws[self._places[name]] = self.draws(name, change)
        if math.prod(map(len, draws)) > MAX_ROWS:
            raise UserError(f"the variables can turn out in more than the limit of {MAX_ROWS:,} ways")
        for drawn in itertools.product(*draws):
            yield tuple(index for index, _ in drawn), math.prod(chance for _, chance in drawn)

    def outcomes(self, before: Code, effects: Sequence[Effect]) -> dict[Code, tuple[float, float]]:
        """Each state that can follow, with its probability and mean payoff."""
        total = check_chances([effect.chance for effect in effects])
        found: dict[Code, tuple[float, float]] = {}
        for effect in effects:
            for after, share in self.spread(before, effect.then):
                if chance := share * effect.chance / total:
                    earlier, payoff = found.get(after, (0.0, effect.payoff))
                    both = earlier + chance
                    found[after] = both, payoff + (effect.payoff - payoff) * chance / both
        return found


def values_in(label: str) -> dict[str, str]:
    """The variables and values in the name of a state, if none of them holds a space."""
    return dict(pair.split("=", 1) for pair in label.split())
