"""A navigator for bodies that are sent from one spot to the next, and must get there."""

from animats.planned.navigator import Mode, Navigator
from animats.planned.pilot import Senses
from planners.frontier.planner import Goal, Strategy
from world.parameters import Settings


class Courier:
    def __init__(self, settings: Settings, senses: Senses, goal: Goal) -> None:
        self._settings, self._goal = settings, goal
        self._forget_map(senses)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self.navigator.pilot.configure(settings)

    def send(self, goal: Goal) -> None:
        self._goal = goal
        self.navigator.head_for(goal)

    def drive(self, senses: Senses) -> tuple[float, float]:
        """The request, once `navigator` has observed."""
        request = self.navigator.decide(senses)
        if self.navigator.mode == Mode.DONE:  # the game says that there is a way, so the map is wrong
            self._forget_map(senses)
        return request

    def _forget_map(self, senses: Senses) -> None:
        self.navigator = Navigator(self._settings, Strategy(), senses, self._goal, seed=0)
