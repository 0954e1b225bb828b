"""Physics under random worlds and the ends of every allowed range: python -m benchmarks.soak [--ticks N]

It fails at the first NaN, and at the first path that crosses a wall, by shapely's reckoning and not ours.
"""

import argparse
import resource
import sys
from itertools import count

import numpy as np
import shapely

from animats import body, smoothing, whiskers
from animats.brain import PERIOD
from scenes import Percepts, PopulationBrain
from scenes.scene import Scene
from scenes.scene_file import load_scene
from scenes.simulation import Run, Simulation
from world import generators, placement
from world.errors import UserError
from world.physics.bodies import X, Y

VARIED = (*body.PARAMETERS, *smoothing.PARAMETERS, PERIOD, placement.CRATE_SIZE, whiskers.SPREAD)
WORLDS, RUNS_A_WORLD, TICKS = 8, 32, 3000


class Reckless(PopulationBrain):
    """Flat out, with a new curve now and then, and in reverse at times."""

    def start(self) -> None:
        self.levers = np.ones((len(self.randoms), 2))

    def decide(self, percepts: Percepts) -> np.ndarray:
        if percepts.tick % 20 == 0:
            self.levers = self.randoms[0].uniform((-0.3, -0.5), (1.5, 0.5), self.levers.shape)
        return self.levers * np.column_stack([self.body.speed, self.body.turn_rate])


def extreme(scene: Scene, random: np.random.Generator) -> Scene:
    """Each parameter is at its lowest, its highest or its default, and one run in 32 is a crowd."""
    values = {each.key: random.choice([each.low, each.high, each.default]) for each in VARIED}
    crowd = {placement.ANIMATS.key: 4, placement.CRATES.key: 3} if random.random() < 1 / 32 else {}
    return scene.with_values(values | crowd | {whiskers.COUNT.key: random.choice([1, 3])})


def batch(number: int) -> list[Run]:
    random, runs = np.random.default_rng(number), []
    for world in range(WORLDS):
        values = {
            generators.GENERATOR.key: random.choice(generators.GENERATOR.choices),
            generators.PASSAGE.key: random.uniform(1, 4),
        }
        scene = load_scene("stalker", Reckless, values=values, ticks=TICKS)
        for _ in range(RUNS_A_WORLD):
            try:
                runs.append(Run.of(extreme(scene, random), number * WORLDS + world))
            except UserError:  # the bodies do not fit
                continue
    return runs


def soak(runs: list[Run]) -> tuple[int, int]:
    """Returns the ticks made, and the contacts begun."""
    simulation = Simulation(runs)
    bodies, path = simulation.bodies, []
    while not simulation.finished:
        simulation.tick()
        path.append(bodies.state[:, X : Y + 1].copy())
    points = np.array(path)
    if not (np.isfinite(points).all() and np.isfinite(bodies.state).all()):
        sys.exit("a body's state is not finite")
    for row in range(len(bodies.run)):
        walls = shapely.multilinestrings(bodies.terrain_of(row).walls.reshape(-1, 2, 2))
        shapely.prepare(walls)
        if walls.intersects(shapely.linestrings(points[:, row])):
            run = runs[bodies.run[row]]
            sys.exit(f"a body has crossed a wall, with seed {run.seed} and {run.scene.settings.chosen}")
    return sum(int(result["ticks"]) for result in simulation.finish()), int(bodies.collisions.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=float, default=1e8)
    wanted, ticks, contacts = parser.parse_args().ticks, 0, 0
    for number in count():
        made, begun = soak(batch(number))
        ticks, contacts = ticks + made, contacts + begun
        usage = resource.getrusage(resource.RUSAGE_SELF)
        print(
            f"{ticks:>13,} ticks {contacts:>11,} contacts {usage.ru_utime:6.0f} CPU s "
            f"{usage.ru_maxrss / 1024:5.0f} MB at most",
            flush=True,
        )
        if ticks >= wanted:
            return


if __name__ == "__main__":
    main()
