"""What a hunter with a body knows of where the rooms lie. Lengths are in body radii."""

ROOM = 14
WALL = 1
PITCH = ROOM + WALL


def centre_of(room: int, columns: int) -> tuple[float, float]:
    row, column = divmod(room, columns)
    return WALL + column * PITCH + ROOM / 2, WALL + row * PITCH + ROOM / 2
