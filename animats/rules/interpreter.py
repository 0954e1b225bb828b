"""A compiler from a rule set to instructions, and the kernel that runs them on working memory."""

from collections.abc import Mapping, Sequence

import numpy as np

from animats.rules.expressions import Expression, Op, Operation
from animats.rules.ruleset import RuleSet
from world.core.arrays import Bools, Floats, Ints, Words
from world.core.kernels import inlined, kernel

NO_RULE = -1

# An instruction is (op, target, left, right). Beyond the operations of expressions there are these three.
_COPY = len(Op)
_SKIP_UNLESS = _COPY + 1
"""Go on at instruction `target` if the slot `left` is false."""
_FIRED = _COPY + 2
"""End the cycle: rule number `target` has fired."""


class Program:
    """A rule set compiled to `instructions`, with the layout of its working memory in `slots`.

    Memory has a slot for each symbol, the sensors' first, and then for each constant and intermediate result.
    """

    def __init__(self, ruleset: RuleSet, parameters: Sequence[str]) -> None:
        symbols = [*ruleset.sensors, *ruleset.memory, *ruleset.defaults, *parameters]
        self.slots: dict[str | float, int] = {symbol: slot for slot, symbol in enumerate(symbols)}
        self._code: list[list[int]] = []
        self._assign(ruleset.defaults)
        for number, rule in enumerate(ruleset.rules):
            skips = []
            for clause in _clauses(rule.condition):
                skips.append([_SKIP_UNLESS, 0, self._evaluate(clause, 0), 0])
                self._code.append(skips[-1])
            self._assign(rule.actions)
            self._code.append([_FIRED, number, 0, 0])
            for skip in skips:
                skip[1] = len(self._code)
        self.instructions = np.array(self._code, np.uint64)
        self.initial_memory = np.array(
            [ruleset.memory.get(key, 0.0) if isinstance(key, str) else key for key in self.slots], np.float64
        )

    def _slot(self, key: str | float) -> int:
        return self.slots.setdefault(key, len(self.slots))

    def _assign(self, values: Mapping[str, Expression]) -> None:
        for symbol, expression in values.items():
            source = self._evaluate(expression, 0)
            if isinstance(expression, Operation):
                self._code[-1][1] = self.slots[symbol]
            else:
                self._code.append([_COPY, self.slots[symbol], source, 0])

    def _evaluate(self, expression: Expression, depth: int) -> int:
        """Emit what computes the expression, and return the slot that will hold it."""
        if not isinstance(expression, Operation):
            return self._slot(expression)
        left, right = self._evaluate(expression.left, depth), self._evaluate(expression.right, depth + 1)
        target = self._slot(f"result {depth}")
        self._code.append([expression.op, target, left, right])
        return target


def _clauses(condition: Expression) -> list[Expression]:
    """The parts that must all hold, so that matching can stop at the first that does not."""
    if isinstance(condition, Operation) and condition.op == Op.AND:
        return _clauses(condition.left) + _clauses(condition.right)
    return [condition]


@inlined
def _calculate(op: int, left: float, right: float) -> float:
    if op == _COPY:
        return left
    if op == Op.ADD:
        return left + right
    if op == Op.SUBTRACT:
        return left - right
    if op == Op.MULTIPLY:
        return left * right
    if op == Op.DIVIDE:
        return left / right
    if op == Op.MIN:
        return min(left, right)
    if op == Op.MAX:
        return max(left, right)
    if op == Op.DISTANCE:
        return abs(left - right)
    if op == Op.LESS:
        return 1.0 if left < right else 0.0
    if op == Op.AT_MOST:
        return 1.0 if left <= right else 0.0
    if op == Op.EQUAL:
        return 1.0 if left == right else 0.0
    if op == Op.AND:
        return 1.0 if (left != 0) & (right != 0) else 0.0
    return 1.0 if (left != 0) | (right != 0) else 0.0


@kernel
def run_cycle(instructions: Words, due: Bools, memory: Floats, fired: Ints) -> None:
    """For each animat that is due: apply the defaults, then fire the first rule that matches."""
    for row in range(len(due)):
        if not due[row]:
            continue
        fired[row] = NO_RULE
        at = np.uint64(0)
        while at < np.uint64(len(instructions)):
            op, target = np.int64(instructions[at, 0]), instructions[at, 1]
            left, right = memory[row, instructions[at, 2]], memory[row, instructions[at, 3]]
            at += np.uint64(1)
            if op == _SKIP_UNLESS:
                if left == 0:
                    at = target
            elif op == _FIRED:
                fired[row] = target
                break
            else:
                memory[row, target] = _calculate(int(op), left, right)
