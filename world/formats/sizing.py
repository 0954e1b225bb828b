"""How large a map may be, and how large its cells are taken to be."""

from dataclasses import dataclass

from world.core.errors import UserError

MAX_SIDE = 8192


@dataclass(frozen=True)
class Scale:
    chosen: float
    """Metres a cell, or 0 if the user left it open."""
    radius: float

    def for_passages(self, cells: float, radii: float = 5) -> float:
        """Metres a cell, such that a passage `cells` wide measures `radii` body radii."""
        return self.chosen or radii * self.radius / cells


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise UserError(f"the map is {width:,} × {height:,} cells; the limit is {MAX_SIDE:,} a side")
