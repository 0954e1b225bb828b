"""Finding rules that can never fire.

A condition is treated as logic over quantities, each compared with constants. Trying one value from each
interval between those constants covers every case. Quantities are taken to be independent, so a rule that
can fire is never refused, although a dead one can go unnoticed.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from animats.rules.expressions import Expression, Op, Operation, is_test, negation
from animats.rules.inputs import RANGES, InputKind
from animats.rules.ruleset import Rule, RuleSet
from world.core.errors import UserError
from world.parameters import Parameter

_EFFORT = 200_000  # tests evaluated for one file; past it, rules get the benefit of the doubt
_LARGEST_INLINED = 100
_COMPARE = {Op.LESS: operator.lt, Op.AT_MOST: operator.le, Op.EQUAL: operator.eq}


@dataclass(frozen=True)
class _Test:
    """`quantity op constant`, or the other way round."""

    quantity: str
    op: Op
    constant: float
    constant_first: bool = False


@dataclass(frozen=True)
class _Logic:
    """All of the parts or, if `any_of`, one of them; `negated` turns the result over."""

    parts: tuple["_Formula", ...]
    any_of: bool = False
    negated: bool = False


_Formula = _Test | _Logic
_Domains = Mapping[str, set[float]]


def check_all_can_fire(ruleset: RuleSet, given: Sequence[Parameter[float]] = ()) -> None:
    """Chain forward from the initial memory: a symbol only holds what a rule that can fire gives it."""
    derived: dict[str, Expression] = {}
    for symbol, expression in ruleset.defaults.items():
        inlined = _inline(expression, derived)
        if sum(1 for _ in _walk(inlined)) <= _LARGEST_INLINED:
            derived[symbol] = inlined
    conditions = [_formula(_inline(rule.condition, derived)) for rule in ruleset.rules]
    domains = {symbol: {float(start)} for symbol, start in ruleset.memory.items()}
    domains |= {
        name: {0.0, 1.0} for name, sensor in ruleset.sensors.items() if sensor.reading == InputKind.BUMP
    }

    ranges = {
        name: RANGES[sensor.reading] for name, sensor in ruleset.sensors.items() if sensor.reading in RANGES
    }
    ranges |= {parameter.key: (parameter.low, parameter.high) for parameter in (*given, *ruleset.parameters)}
    search, waiting, progress = _Search(ranges), list(range(len(conditions))), True
    while waiting and progress:
        firing = [n for n in waiting if search.possible(conditions[n], conditions[:n], domains)]
        for number in firing:
            _widen(domains, ruleset.rules[number])
            waiting.remove(number)
        progress = bool(firing)
    if waiting:
        # A rule that is blocked can starve others of the symbols it sets, so name it first.
        number = next(
            (n for n in waiting if not search.possible(conditions[n], conditions[:n], {})), waiting[0]
        )
        cause = _cause(search, number, conditions, domains, ruleset.rules)
        raise UserError(f"rule {number + 1} ('{ruleset.rules[number].name}') can never fire: {cause}")


def _widen(domains: dict[str, set[float]], rule: Rule) -> None:
    for symbol, value in rule.actions.items():
        if symbol in domains and isinstance(value, float | bool):
            domains[symbol].add(float(value))
        elif symbol in domains and is_test(value):
            domains[symbol] |= {0.0, 1.0}
        else:
            domains.pop(symbol, None)


def _cause(
    search: "_Search", number: int, conditions: list[_Formula], domains: _Domains, rules: Sequence[Rule]
) -> str:
    condition = conditions[number]
    if not search.possible(condition, [], {}):
        return "its condition is never true"
    if not search.possible(condition, [], domains):
        unset = sorted({test.quantity for test in _tests(condition)} & domains.keys())
        return f"no rule that can fire gives {' and '.join(unset)} the value it needs"
    for earlier in range(number):
        if not search.possible(condition, [conditions[earlier]], domains):
            return f"rule {earlier + 1} ('{rules[earlier].name}') always matches first"
    return "whenever it matches, one of the rules above it does too"


def _walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Operation):
        yield from _walk(expression.left)
        yield from _walk(expression.right)


def _inline(expression: Expression, derived: Mapping[str, Expression]) -> Expression:
    if isinstance(expression, Operation):
        return Operation(expression.op, _inline(expression.left, derived), _inline(expression.right, derived))
    return derived.get(expression, expression) if isinstance(expression, str) else expression


def _formula(expression: Expression) -> _Formula:
    match expression:
        case Operation(Op.AND | Op.OR as op, left, right):
            return _Logic((_formula(left), _formula(right)), any_of=op == Op.OR)
        case Operation(Op.EQUAL, Operation() as test, 0) if is_test(test):
            return _Logic((_formula(test),), negated=True)
        case Operation(op, left, right) if op in _COMPARE:
            if isinstance(left, float | bool) and isinstance(right, float | bool):
                return _Logic((), negated=not _COMPARE[op](left, right))
            if isinstance(right, float | bool):
                return _Test(str(left), op, right)
            if isinstance(left, float | bool):
                return _Test(str(right), op, left, constant_first=True)
            # Two quantities are compared through their difference, always taken the same way round.
            first, second = sorted([str(left), str(right)])
            return _Test(f"{first} - {second}", op, 0.0, constant_first=first != str(left))
    return _Logic((_formula(negation(expression)),), negated=True)


def _tests(formula: _Formula) -> Iterator[_Test]:
    if isinstance(formula, _Test):
        yield formula
    else:
        for part in formula.parts:
            yield from _tests(part)


class _Search:
    def __init__(self, ranges: Mapping[str, tuple[float, float]]) -> None:
        self._ranges, self._effort = ranges, 0

    def possible(self, condition: _Formula, earlier: Sequence[_Formula], domains: _Domains) -> bool:
        """Whether some values make `condition` true and all of `earlier` false."""
        if self._effort > _EFFORT:
            return True
        goal = _Logic((condition, _Logic(tuple(earlier), any_of=True, negated=True)))
        constants = defaultdict(set)
        for test in _tests(goal):
            constants[test.quantity].add(test.constant)
        samples = {
            quantity: domains.get(quantity)
            or _samples(cuts, *self._ranges.get(quantity, (-math.inf, math.inf)))
            for quantity, cuts in constants.items()
        }
        trials: list[dict[str, float]] = [{}]
        while trials and self._effort <= _EFFORT:
            values = trials.pop()
            verdict = self._evaluate(goal, values)
            if verdict is True:
                return True
            if isinstance(verdict, str):
                trials += [values | {verdict: sample} for sample in samples[verdict]]
        return bool(trials)

    def _evaluate(self, formula: _Formula, values: Mapping[str, float]) -> bool | str:
        """The formula's truth, or the name of a quantity that it still depends on."""
        if isinstance(formula, _Test):
            self._effort += 1
            if formula.quantity not in values:
                return formula.quantity
            pair = values[formula.quantity], formula.constant
            return bool(_COMPARE[formula.op](*(reversed(pair) if formula.constant_first else pair)))
        undecided = ""
        for part in formula.parts:
            verdict = self._evaluate(part, values)
            if isinstance(verdict, str):
                undecided = undecided or verdict
            elif verdict == formula.any_of:
                return verdict != formula.negated
        return undecided or formula.any_of == formula.negated


def _samples(constants: set[float], least: float, most: float) -> set[float]:
    cuts = sorted(constant for constant in constants if least <= constant <= most)
    return {least, *cuts, *((low + high) / 2 for low, high in pairwise(cuts)), most}
