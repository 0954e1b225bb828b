"""Stepping a simulation in a test."""

import numpy as np

from world.physics.bodies import HEADING, X, Y


def advance(simulation, ticks):
    """The poses after each of some ticks: [tick, body, x or y or heading]."""
    poses = []
    for _ in range(ticks):
        simulation.tick()
        poses.append(simulation.bodies.state[:, [X, Y, HEADING]])
    return np.array(poses)
