"""animats compare wumpus --abstract --brain examples/careful.py:Careful --brain reasoner --seeds 1000"""

from scenes import Player, TilePercept

STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1)]  # east, north, west, south


class Careful(Player):
    """Searches depth first, and goes on only from tiles with no breeze or stench."""

    games = ("wumpus",)

    def start(self) -> None:
        self.path = [(0, 0)]  # from the start to here; a player is not told where it is
        self.tried = {(0, 0)}
        self.facing = 0
        self.has_gold = False

    def decide(self, percept: TilePercept) -> str:
        if percept.bump:
            self.path.pop()
        if percept.item:
            self.has_gold = True
            return "grab"
        x, y = self.path[-1]
        around = [(x + dx, y + dy) for dx, dy in STEPS]
        new = [tile for tile in around if tile not in self.tried]
        if new and not (percept.breeze or percept.stench or self.has_gold):
            target, self.reason = new[0], "all is quiet: going on"
        elif len(self.path) > 1:
            target, self.reason = self.path[-2], "going back"
        else:
            return "stop"
        if around[self.facing] != target:
            self.facing = (self.facing + 1) % 4
            return "left"
        if target in self.tried:
            self.path.pop()
        else:
            self.tried.add(target)
            self.path.append(target)
        return "move"
