"""The search methods (grid, Sobol sequence and differential evolution), and how they spend a budget."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from scenes.experiments.search.evaluator import Candidate, Evaluator
from scenes.experiments.search.space import Level, Space
from world.core.arrays import Floats
from world.core.errors import UserError, unknown

_MIN_MEMBERS = 5  # scipy's differential evolution needs as many
_FINALISTS = 4
_MAX_CANDIDATES = 100_000
_MAX_GRID_POINTS = 21  # on a range; past that, more seeds say more


@dataclass(frozen=True)
class SearchPlan:
    """How a budget is spent. No seed is used for both picking and reporting."""

    method: str
    candidates: int
    training: range
    playoff: range
    """The training seeds and as many more as the finalists run on."""
    fresh: range
    runs: int

    @classmethod
    def of(
        cls,
        method: str,
        space: Space,
        budget: int,
        maps: int,
        first_seed: int,
        seeds: int | None,
        holdout: int | None,
    ) -> "SearchPlan":
        """Divide a budget of runs. A space that is small enough to try whole is searched as a grid."""
        if method not in METHODS:
            raise unknown("method", method, METHODS)
        each = budget // maps
        holdout = holdout or min(max(each // 10, 2), 200)
        spare = each - 2 * holdout
        count = seeds or max(round(math.sqrt(each) / 6), 1)
        if method != "grid" and space.count * count <= spare:
            method = "grid"  # everything can be tried
        extra = spare // 8 // _FINALISTS if method == "evolve" else 0
        candidates = min((spare - extra * _FINALISTS) // count, _MAX_CANDIDATES)
        if method == "grid":
            candidates = math.prod(_grid_shape(space, candidates))
            count = seeds or max(spare // candidates, 1)
        if candidates < 2 or candidates * count > spare:
            wanted = (max(candidates, 2) * count + 2 * holdout) * maps
            raise UserError(
                f"--budget: {budget} runs are too few for {max(candidates, 2)} settings on {count} seeds and "
                f"{holdout} fresh seeds; give at least {wanted}, or vary less, or use fewer seeds"
            )
        last = first_seed + count + extra
        runs = (candidates * count + extra * _FINALISTS + 2 * holdout) * maps
        training, playoff = range(first_seed, last - extra), range(first_seed, last)
        return cls(method, candidates, training, playoff, range(last, last + holdout), runs)


def search(evaluator: Evaluator, plan: SearchPlan) -> tuple[list[Candidate], list[Candidate]]:
    """All candidates, and the finalists, best first. Finalists run on more seeds, to weed out the lucky."""
    candidates = METHODS[plan.method](evaluator, plan)
    finalists = sorted(candidates, key=lambda candidate: candidate.sort_key)[:_FINALISTS]
    finals = evaluator.evaluate([finalist.levels for finalist in finalists], plan.playoff)
    return candidates, sorted(finals, key=lambda candidate: candidate.sort_key)


def _grid_shape(space: Space, most: int) -> list[int]:
    """The points on each axis. Listed values are all tried; ranges get as many as fit, and at least two."""
    shape = [len(axis.levels) or 2 for axis in space.axes]
    while growing := [
        place
        for place, (axis, points) in enumerate(zip(space.axes, shape, strict=True))
        if points < (_MAX_GRID_POINTS if axis.count == math.inf else axis.count)
        and math.prod(shape) // points * (points + 1) <= most
    ]:
        shape[min(growing, key=lambda place: shape[place])] += 1
    return shape


def _grid(evaluator: Evaluator, plan: SearchPlan) -> list[Candidate]:
    space = evaluator.space
    values = [
        axis.levels
        or [axis.at(axis.share_of(value)) for value in np.linspace(axis.low, axis.high, points).tolist()]
        for axis, points in zip(space.axes, _grid_shape(space, plan.candidates), strict=True)
    ]
    return evaluator.evaluate(list(dict.fromkeys(product(*values))), plan.training)


def _sobol(evaluator: Evaluator, plan: SearchPlan) -> list[Candidate]:
    from scipy.stats import qmc  # slow to import

    sequence = qmc.Sobol(len(evaluator.space.axes), seed=plan.training.start)
    points = sequence.random_base2(math.ceil(math.log2(plan.candidates)))[: plan.candidates].tolist()
    return evaluator.evaluate(list(dict.fromkeys(map(evaluator.space.levels, points))), plan.training)


def _energy(candidate: Candidate) -> float:
    """A candidate's sort key as one number. asinh keeps the order, and brings any float within ±1,000."""
    breach = 1e4 + 1e9 * math.asinh(candidate.violation) if candidate.violation else 0
    return breach + math.asinh(candidate.loss)


def _evolve(evaluator: Evaluator, plan: SearchPlan) -> list[Candidate]:
    """Differential evolution, from the scene's own settings and others drawn at random."""
    from scipy.optimize import differential_evolution

    space = evaluator.space
    tried: dict[tuple[Level, ...], Candidate] = {}

    def energies(generation: Floats) -> Floats:
        choices = [space.levels(point) for point in generation.T.tolist()]
        new = [levels for levels in dict.fromkeys(choices) if levels not in tried]
        del new[plan.candidates - len(tried) :]
        tried.update(zip(new, evaluator.evaluate(new, plan.training), strict=True))
        return np.array([_energy(tried[levels]) if levels in tried else math.inf for levels in choices])

    members = max(round(math.sqrt(3 * plan.candidates)), _MIN_MEMBERS)
    random = np.random.default_rng(plan.training.start)
    evolution: Callable[..., object] = differential_evolution  # its stubs leave out `vectorized` functions
    evolution(
        energies,
        [(0, 1)] * len(space.axes),
        init=np.vstack([space.start, random.random((members - 1, len(space.axes)))]),
        maxiter=plan.candidates,
        callback=lambda intermediate_result: len(tried) >= plan.candidates,
        tol=0,
        seed=random,
        polish=False,
        updating="deferred",
        vectorized=True,
    )
    return list(tried.values())


METHODS: dict[str, Callable[[Evaluator, SearchPlan], list[Candidate]]] = {
    "evolve": _evolve,
    "grid": _grid,
    "sobol": _sobol,
}
