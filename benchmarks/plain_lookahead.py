"""Look-ahead by plain recursion, as a reference for values and for speed, and random models to try it on."""

from functools import cache

import numpy as np

from world.beliefs.model import Model
from world.beliefs.modelling import Description, Effect
from world.core.arrays import Floats


class PlainLookahead:
    """The reference search. It has a dense matrix for each branch, and does not merge equal beliefs."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.effects = cache(self._effects)

    def _effects(self, visible: int, action: int) -> tuple[Floats, dict[int, Floats]]:
        """Each hidden state's payoff and, for each next visible state, the chances of its hidden states."""
        model, (steps, sights) = self.model, (self.model.transitions, self.model.sightings)
        states = model.possible[visible]
        payoffs, matrices = np.zeros(len(states)), {}
        for hidden, state in enumerate(states):
            span = steps.span(model.row(state, action))
            payoffs[hidden] = steps.chances[span] @ model.payoffs[span]
            for after, chance in zip(steps.columns[span], steps.chances[span], strict=True):
                shown = sights.span(model.row(after, action))
                for seen, likelihood in zip(sights.columns[shown], sights.chances[shown], strict=True):
                    behind = model.possible[seen].tolist()
                    matrix = matrices.setdefault(int(seen), np.zeros((len(states), len(behind))))
                    matrix[hidden, behind.index(after)] = chance * likelihood
        return payoffs, matrices

    def value(self, visible: int, belief: Floats, depth: int) -> float:
        return max(self.action_values(visible, belief, depth), default=0.0) if depth else 0.0

    def action_values(self, visible: int, belief: Floats, depth: int) -> list[float]:
        values = []
        for action in self.model.legal[visible]:
            payoffs, matrices = self.effects(visible, action)
            value = float(belief @ payoffs)
            for seen, matrix in matrices.items() if depth > 1 else ():
                weights = belief @ matrix
                if chance := weights.sum():
                    value += self.model.discount * chance * self.value(seen, weights / chance, depth - 1)
            values.append(value)
        return values


def random_model(seed: int) -> Model:
    """A small sparse model with endings, illegal actions, and hidden states that vary by visible state."""
    random = np.random.default_rng(seed)
    places, secrets, cues, actions = (range(random.integers(2, most)) for most in (5, 6, 4, 4))
    forbidden = random.random((len(places), len(actions))) < 0.2
    forbidden[0, 0] = False

    def some_of(values: range) -> dict[int, float]:
        chosen = random.choice(values, random.integers(1, 3), replace=False).tolist()
        return dict(zip(chosen, random.dirichlet(np.ones(len(chosen))).tolist(), strict=True))

    return Description(
        actions=[str(action) for action in actions],
        visible={"place": places},
        hidden={"secret": secrets},
        cues={"cue": cues},
        discount=float(random.choice([0.5, 0.95, 1])),
        start={"place": 0, "secret": secrets},
        step=lambda state, action: [
            Effect({"place": place, "secret": some_of(secrets)}, random.normal(0, 10), chance)
            for place, chance in some_of(places).items()
        ],
        sense=lambda state, action: {"cue": some_of(cues)},
        legal=lambda seen, action: not forbidden[seen["place"], int(action)],
        ending=lambda seen: "goal" if seen["place"] == 3 else None,
    ).build()
