"""animats run stalker --brain examples/dodger.py:Dodger"""

from scenes import Brain, Percept, parameter


class Dodger(Brain):
    gap = parameter(0.7, 0.3, 1.0, "Turn away from anything nearer than this", unit="m")

    def decide(self, percept: Percept) -> tuple[float, float]:
        if percept.nearest(-50, 50) < self.gap:
            return 0.0, self.body.turn_rate
        return self.body.speed, -0.2
