"""The rules of the tile world."""

from world.tiles.board import Board
from world.tiles.moves import OFFSETS, START_HEADING, Action, Costs, TilePercept, heading_after


class TileGame:
    """One play of a board, which it leaves unchanged. A player is shown `percept` and nothing else."""

    def __init__(self, board: Board, costs: Costs) -> None:
        self.board = board
        self.costs = costs
        self.row, self.column = board.start
        self.heading = START_HEADING
        self.items = board.items.copy()
        """The items that have not been grabbed."""
        self.actions = 0
        self.score = 0.0
        self.items_grabbed = 0
        self.stopped = False
        self.percept = self._sense(bump=False)

    @property
    def stopped_at_home(self) -> bool:
        return self.stopped and self.percept.home

    def act(self, action: Action) -> None:
        """Carry out an action and charge for it, even if it is a bump or a grab at nothing."""
        if self.stopped:
            raise RuntimeError("the game is over")
        bump = False
        match action:
            case Action.MOVE:
                bump = not self._move()
            case Action.LEFT | Action.RIGHT:
                self._turn(Action(action))
            case Action.GRAB:
                self._grab()
            case Action.STOP:
                self._stop()
            case _:
                raise ValueError(f"{action!r} is not an action")
        self.actions += 1
        self.percept = self._sense(bump)

    def _move(self) -> bool:
        """Whether the way was clear."""
        self.score -= self.costs.move
        up, across = OFFSETS[self.heading]
        if not self.board.is_clear(self.row + up, self.column + across):
            return False
        self.row += up
        self.column += across
        return True

    def _turn(self, action: Action) -> None:
        self.score -= self.costs.turn
        self.heading = heading_after(action, self.heading)

    def _grab(self) -> None:
        self.score -= self.costs.grab
        if self.percept.item:
            self.items[self.row, self.column] = False
            self.items_grabbed += 1
            self.score += self.costs.item_reward

    def _stop(self) -> None:
        self.score -= self.costs.stop
        self.stopped = True
        if self.percept.home:
            self.score += self.costs.home_reward

    def _sense(self, bump: bool) -> TilePercept:
        here = self.row, self.column
        return TilePercept(bump, bool(self.items[here]), bool(self.board.homes[here]))
