"""The TOML format of POMDP models: named variables, and rules that change them."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from world.beliefs.model import MAX_ENTRIES, MAX_ROWS, Model, Names, check_chances
from world.beliefs.modelling import Changes, Description, Effect, Ending, State, Variables
from world.core.errors import UserError, located
from world.core.files import read_toml, to_nfc
from world.core.schema import Schema

FORMAT = 1


def _word(given: object) -> str:
    """A value as a word in lower case, since it may also be used as a key, and keys are read so."""
    if not isinstance(given, str | int | float):
        raise ValueError("should be a word or a number")
    return to_nfc(str(given).strip().lower())


def _listed(given: object) -> object:
    return given if isinstance(given, list) else [given]


def _change(given: object) -> object:
    """A change as a distribution over values. A list means each of its items with equal chance."""
    if isinstance(given, dict):
        return given
    words = [_word(item) for item in (given if isinstance(given, list) else [given])]
    return {word: words.count(word) / len(words) for word in words}


_WordList = Annotated[list[Annotated[str, BeforeValidator(_word)]], BeforeValidator(_listed)]
_Changes = dict[str, Annotated[dict[str, float], BeforeValidator(_change)]]


class _Case(Schema):
    """A condition: one of the actions is taken, and each variable of `if` has one of its listed values."""

    action: _WordList | None = None
    condition: dict[str, _WordList] = Field({}, alias="if")


class _Branch(Schema):
    """Changes that happen together, with a probability."""

    chance: float
    then: _Changes = {}


class _Outcome(_Branch):
    """One of a rule's random outcomes."""

    payoff: float = 0


class _Rule(_Case):
    """An entry of [[rules]]: the changes and payoff of a step."""

    then: _Changes = {}
    payoff: float = 0
    outcomes: list[_Outcome] = Field(default_factory=lambda: [_Outcome(chance=1)])


class _Sense(_Case):
    """An entry of [[senses]]: the cues that are observed after a step."""

    then: _Changes


class _Ending(Schema):
    """An entry of [[endings]]: visible states in which the game is over."""

    condition: dict[str, _WordList] = Field(alias="if")
    goal: bool = False


class _File(Schema):
    """The structure of a whole file."""

    about: str = ""
    discount: float = 1
    actions: _WordList
    visible: dict[str, _WordList] = {}
    hidden: dict[str, _WordList] = {}
    cues: dict[str, _WordList] = {}
    start: _Changes = {}
    starts: list[_Branch] = []
    rules: list[_Rule] = []
    senses: list[_Sense] = []
    forbidden: list[_Case] = []
    endings: list[_Ending] = []


class _Matcher:
    """An index of the cases that apply to a state: each value has a bit set of the cases that allow it."""

    def __init__(
        self, key: str, cases: Sequence[_Case | _Ending], actions: Names, variables: Variables
    ) -> None:
        self._all = (1 << len(cases)) - 1
        self._unconstrained: dict[str | None, int] = {}
        self._allowing: dict[tuple[str | None, str], int] = {}
        for number, case in enumerate(cases):
            with located(f"{key}, item {number + 1}"):
                for name, words in case.condition.items():
                    values = variables.values(name)
                    with located(name):
                        self._require(number, name, words, values)
                if isinstance(case, _Case) and case.action is not None:
                    self._require(number, None, case.action, actions)

    def _require(self, number: int, name: str | None, words: list[str], known: Names) -> None:
        """Restrict a case to these values of a variable. The name None stands for the action."""
        self._unconstrained[name] = self._unconstrained.get(name, self._all) & ~(1 << number)
        for word in words:
            known.index(word)
            self._allowing[name, word] = self._allowing.get((name, word), 0) | 1 << number

    def matches(self, state: State, action: str = "") -> Iterator[int]:
        """The indices of the cases that apply, in order."""
        bits = self._all
        for name, unconstrained in self._unconstrained.items():
            bits &= unconstrained | self._allowing.get((name, action if name is None else state[name]), 0)
        while bits:
            yield (bits & -bits).bit_length() - 1
            bits &= bits - 1


class _Dynamics:
    """A file's rules as the functions of a `Description`."""

    def __init__(self, file: _File) -> None:
        self._file = file
        self._branches_in_all = 0
        Names("variable", [*file.visible, *file.hidden])  # refuses one that is both
        actions, visible = Names("action", file.actions), Variables(file.visible, "visible variable")
        variables, cues = Variables(file.visible | file.hidden), Variables(file.cues, "cue")
        self._rules = _Matcher("rules", file.rules, actions, variables)
        self._senses = _Matcher("senses", file.senses, actions, variables)
        self._forbidden = _Matcher("forbidden", file.forbidden, actions, visible)
        self._endings = _Matcher("endings", file.endings, actions, visible)
        # A mistake is reported even in a rule that never applies.
        for number, rule in enumerate(file.rules, 1):
            with located(f"rules, item {number}"):
                _check([rule.then, *(outcome.then for outcome in rule.outcomes)], variables)
                check_chances([outcome.chance for outcome in rule.outcomes])
        for number, sense in enumerate(file.senses, 1):
            with located(f"senses, item {number}"):
                _check([sense.then], cues)

    def step(self, state: State, action: str) -> Iterator[Effect]:
        rules = [self._file.rules[number] for number in self._rules.matches(state, action)]
        branches = math.prod(len(rule.outcomes) for rule in rules)
        self._branches_in_all += branches
        if branches > MAX_ROWS or self._branches_in_all > MAX_ENTRIES:
            limit = f"{MAX_ROWS:,} ways for one action, or {MAX_ENTRIES:,} in all"
            raise UserError(f"the rules' outcomes combine in more than the limit of {limit}")
        total = math.prod(sum(outcome.chance for outcome in rule.outcomes) for rule in rules)
        for outcomes in itertools.product(*(rule.outcomes for rule in rules)):
            parts: list[_Rule | _Outcome] = [
                part for pair in zip(outcomes, rules, strict=True) for part in pair
            ]
            chance = math.prod(outcome.chance for outcome in outcomes) / total
            yield Effect(
                _first_wins([part.then for part in parts]), sum(part.payoff for part in parts), chance
            )

    def sense(self, state: State, action: str) -> Changes:
        return _first_wins([self._file.senses[number].then for number in self._senses.matches(state, action)])

    def legal(self, visible: State, action: str) -> bool:
        return next(self._forbidden.matches(visible, action), None) is None

    def ending(self, visible: State) -> Ending:
        for number in self._endings.matches(visible):
            return "goal" if self._file.endings[number].goal else "done"
        return None


def _check(all_changes: Sequence[Changes], variables: Variables) -> None:
    for changes in all_changes:
        for name, change in changes.items():
            variables.distribution(name, change)


def _first_wins(all_changes: Sequence[Changes]) -> Changes:
    """The changes merged. Where several set one variable, the first counts."""
    return {name: change for changes in reversed(all_changes) for name, change in changes.items()}


def _start(file: _File) -> list[Effect]:
    """The distribution of start states. A hidden variable that is not given is uniform over its values."""
    given: Mapping[str, Any] = file.hidden | file.start
    return [
        Effect({**given, **branch.then}, chance=branch.chance)
        for branch in file.starts or [_Branch(chance=1)]
    ]


def read(path: Path) -> Model:
    """The model in a TOML file."""
    file = _File.parse(read_toml(path, FORMAT))
    dynamics = _Dynamics(file)
    return Description(
        actions=file.actions,
        visible=file.visible,
        hidden=file.hidden,
        cues=file.cues,
        discount=file.discount,
        start=_start(file),
        step=dynamics.step,
        sense=dynamics.sense,
        legal=dynamics.legal,
        ending=dynamics.ending,
    ).build()
