"""animats compare wumpus --abstract --brain examples/timid.py:Timid --brain reasoner --seeds 2000"""

from scenes import Player
from world.tiles.moves import TilePercept


class Timid(Player):
    """Walks straight on for as long as it senses no danger, and then goes straight back."""

    games = ("wumpus",)

    def start(self) -> None:
        self.steps = 0
        self.way_back: list[str] = []

    def decide(self, percept: TilePercept) -> str:
        self.steps -= percept.bump
        if not self.way_back and any([percept.item, percept.breeze, percept.stench, percept.bump]):
            self.reason = "that is far enough"
            self.way_back = ["grab"] * percept.item + ["left", "left"] + ["move"] * self.steps + ["stop"]
        if self.way_back:
            return self.way_back.pop(0)
        self.steps += 1
        return "move"
