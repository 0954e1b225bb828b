"""Learn to follow walls by the cross-entropy method: each environment tries one linear policy."""

import gymnasium
import numpy as np

import scenes.gym  # noqa: F401

POLICIES, ELITE, STEPS, GENERATIONS, WHISKERS = 128, 12, 200, 20, 8

envs = gymnasium.make_vec("animats/Arena-v0", POLICIES, steps=STEPS)
random = np.random.default_rng(0)


def returns_of(weights, seed):
    """`weights[policy, action, input]`. The inputs are how near each whisker's wall is, and a constant."""
    observations, _ = envs.reset(seed=seed)
    returns = np.zeros(POLICIES)
    for _ in range(STEPS):
        inputs = np.column_stack([(1 - observations[:, :WHISKERS]) ** 3, np.ones(POLICIES)])
        observations, rewards, *_ = envs.step(np.einsum("pai,pi->pa", weights, inputs))
        returns += rewards
    return returns


mean, spread = np.zeros((2, WHISKERS + 1)), np.ones((2, WHISKERS + 1))
for generation in range(GENERATIONS):
    weights = random.normal(mean, spread, (POLICIES, *mean.shape))
    returns = returns_of(weights, seed=generation * POLICIES)
    elite = weights[np.argsort(returns)[-ELITE:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.05
    print(f"generation {generation}: mean return {returns.mean():.2f}")

learned = np.broadcast_to(mean, weights.shape)
print(f"on new starts: mean return {returns_of(learned, seed=10_000).mean():.2f}")
