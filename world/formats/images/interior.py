"""Finding the interior of a drawn plan or track, as opposed to the margin round it and hollow obstacles.

These are heuristics on the shapes of the free cells. They decide only where runs start, never what is wall.
"""

import numpy as np

from world.core.arrays import Bools
from world.formats.images import masks

_DOORS = 0.2, 0.45  # the widths of gap that are tried as doors, as shares of the drawing's shorter side
_BOLD_LINE, _THICKEST_WALL = 0.005, 0.04  # as shares of its longer side
_DIVIDED = 1.2  # inner walls make the outline of a floor at least this much longer than that of its building


def interior(free: Bools, known: tuple[int, int] | None = None) -> Bools | None:
    """The free cells on which runs should start, or None if the largest connected floor will do.

    `known` is the row and column of a cell on which a robot probably stood.
    """
    if free.all() or not free.any():
        return None
    box = masks.bounding_box(~free)
    blocks, stride = masks.downsampled(free[box])
    if np.count_nonzero(blocks) * stride**2 < 0.7 * np.count_nonzero(free[box]):
        return None  # its passages are too fine to survive shrinking
    around = np.pad(blocks, 1, constant_values=True)
    has_margin = blocks.shape != masks.downsampled(free)[0].shape or masks.border_of(blocks).any()
    robot_cell = np.zeros(free.shape, bool)
    if known:
        robot_cell[known] = True
    robot_block = np.pad(~masks.downsampled(~robot_cell[box])[0], 1)
    chosen = next(
        (found for door in _DOORS if (found := _find_interior(around, robot_block, door)) is not None), None
    )
    if chosen is None or not (has_margin or (chosen[1:-1, 1:-1] != masks.largest_component(blocks)).any()):
        return None
    area = np.zeros(free.shape, bool)
    rows, columns = area[box].shape
    area[box] = chosen[1:-1, 1:-1].repeat(stride, 0).repeat(stride, 1)[:rows, :columns]
    area &= free
    if known and not area[known] and _is_beside_obstacle(known, area):
        return None
    return area


def _is_beside_obstacle(place: tuple[int, int], area: Bools) -> bool:
    """Whether a robot stood well within the map, and `area` is no more than a small, compact outline."""
    is_within = all(0.1 < index / side < 0.9 for index, side in zip(place, area.shape, strict=True))
    return bool(is_within and area.mean() < 0.15 and area[masks.bounding_box(area)].mean() > 0.5)


def _find_interior(free: Bools, robot_cell: Bools, door: float) -> Bools | None:
    """The interior if gaps of the width `door` are doors, or None if the floor is the open paper.

    `free` must have free cells all along its border.
    """
    outside = masks.touching_border(free)
    envelope = _enclosed_with_doors_shut(free, door)
    labels, areas = masks.labelled(free & envelope)
    if not areas.any():
        return None
    main: Bools = labels == areas.argmax()
    if (own := labels[robot_cell].max(initial=0)) and areas[own] >= 0.02 * areas.max():
        room: Bools = labels == own
        return room
    building = _within_bold_walls(free)
    if building is not None and building[main].mean() < 0.5:  # it lies between the plan and a thin frame
        return masks.largest_component(free & building)
    if (main & outside).any():
        return main if _is_open_plan(main, envelope, free) else None
    if not _is_main_subject(main, ~outside, free):
        return None
    if (framed := _within_frame(main, free, door)) is not None:
        return framed
    return _surrounding_passage(main, labels * ~outside)


def _enclosed_with_doors_shut(free: Bools, door: float) -> Bools:
    """All that is enclosed, or would be if gaps of `door` times the shorter side were shut."""
    radius = int(door * min(free.shape) / 2) + 1
    return free & ~masks.touching_border(free) | _envelope(_without_lettering(~free), radius)


def _within_bold_walls(free: Bools) -> Bools | None:
    """The hull of a building whose walls are bolder than the frame and notes round it, or None."""
    ink = ~free[1:-1, 1:-1]
    side = max(3, round(_BOLD_LINE * max(ink.shape)))
    bold = masks.opened(ink, side)
    walls = bold & ~masks.touching_border(bold)
    if walls.sum() < max(0.2 * ink.sum(), 0.5 * bold.sum()):
        return None
    walls = np.pad(_without_lettering(walls), 1)
    hull = masks.convex_hull(walls)
    is_walled = (masks.distances_to(walls)[masks.boundary_of(hull)] <= side).mean() >= 0.3
    is_plan = masks.typical_width(walls) <= _THICKEST_WALL * max(ink.shape) and (hull & free).mean() >= 0.2
    return hull if is_walled and is_plan else None


def _is_open_plan(hall: Bools, envelope: Bools, free: Bools) -> bool:
    """Whether `hall` is behind a building's open door, and not just the floor between obstacles."""
    building = masks.largest_component(envelope, diagonals=True)
    doorways = masks.boundary_of(building) & free
    is_walled = doorways.sum() <= 0.45 * masks.boundary_of(building).sum()
    is_walled &= (doorways & hall).sum() <= 0.15 * masks.boundary_of(hall).sum()
    is_roomy = free[building].mean() >= 0.4 and hall.sum() >= 0.03 * building.sum()
    return bool(is_walled and is_roomy and building.sum() >= 0.4 * envelope.sum())


def _without_lettering(ink: Bools) -> Bools:
    """Only the strokes that are long enough to be walls."""
    from scipy import ndimage  # slow to import

    labels, _ = masks.labelled(ink, diagonals=True)
    lengths = np.array([0, *(max(labels[box].shape) for box in ndimage.find_objects(labels))])
    walls: Bools = (lengths >= 0.1 * lengths.max())[labels]
    return walls


def _envelope(ink: Bools, radius: int) -> Bools:
    """All that a disc of `radius` cannot reach from outside: a morphological closing, with holes filled."""
    padded = np.pad(ink, radius + 1)
    centres = masks.touching_border(masks.distances_to(padded) > radius)
    inner = slice(radius + 1, -radius - 1)
    envelope: Bools = masks.distances_to(centres)[inner, inner] > radius
    return envelope


def _is_main_subject(room: Bools, enclosed: Bools, free: Bools) -> bool:
    """Whether the outline round `room` is the picture's subject, and not one obstacle among others."""
    labels, areas = masks.labelled(enclosed, diagonals=True)
    number = labels[room][0]
    whole, share = labels == number, areas[number] / areas.sum()
    if (
        np.count_nonzero(whole & free) < 0.1 * areas[number]
        and np.count_nonzero(free & ~enclosed) > areas[number]
    ):
        return False  # a solid with a hole in it
    return bool(share >= 0.8 or (share >= 0.2 and _is_divided(whole, free)))


def _is_divided(whole: Bools, free: Bools) -> bool:
    """Whether an area has inner walls, judged by how much they lengthen the outline of its floor."""
    return masks.perimeter(whole & free) >= _DIVIDED * masks.perimeter(whole)


def _within_frame(main: Bools, free: Bools, door: float) -> Bools | None:
    """The interior of a plan, if `main` holds the paper between that plan and a frame drawn round it."""
    sheet = masks.filled(main)
    is_page = sheet.mean() >= 0.7 or (free & ~sheet).sum() < 0.05 * sheet.sum()  # as on a dark table
    if not is_page or not (drawn := sheet & ~main).any():
        return None
    plan = masks.largest_component(drawn, diagonals=True)
    if free[plan].mean() < 0.5:  # it encloses little, but its door may be open
        if _is_divided(masks.convex_hull(sheet), sheet):
            return None  # walls join it, so it is a building and no frame
        drawn = _enclosed_with_doors_shut(~drawn, door) & sheet
        plan = masks.largest_component(drawn, diagonals=True)
        if not _is_open_plan(masks.largest_component(free & plan), drawn, free):
            return None
    is_subject = plan.sum() >= max(0.2 * sheet.sum(), 0.8 * drawn.sum())
    if not (is_subject and free[plan].mean() >= 0.5 and _is_divided(plan, free)):
        return None
    labels, areas = masks.labelled(free & plan)
    return _surrounding_passage(np.equal(labels, areas.argmax()), labels)


def _surrounding_passage(room: Bools, labels: masks.Labels) -> Bools:
    """The passage just beyond the wall round `room`, as a track runs round its infield; else `room`."""
    from scipy import ndimage  # slow to import

    whole = masks.filled(room)
    others = (labels > 0) & ~whole
    if not others.any():
        return room
    thickest = max(4, _THICKEST_WALL * max(room.shape))
    nearest = ndimage.distance_transform_edt(~others, return_distances=False, return_indices=True)
    edge = masks.boundary_of(whole)
    rows, columns = nearest[:, edge]
    gaps = np.hypot(*(nearest[:, edge] - np.nonzero(edge)))
    near = gaps <= thickest
    votes = np.bincount(labels[rows[near], columns[near]], minlength=1)
    if votes.max() < 0.7 * np.count_nonzero(edge):
        return room
    if masks.perimeter(whole) >= _DIVIDED * masks.perimeter(_envelope(whole, int(np.median(gaps[near])) + 1)):
        return room  # it has inner walls, as an obstacle or an infield has not
    passage: Bools = labels == votes.argmax()
    width = masks.typical_width(passage)
    is_wall_cavity = width < 4 or (
        width < thickest
        and (
            masks.is_rectilinear(passage, 0.9) or masks.perimeter(whole) >= _DIVIDED * _outer_length(passage)
        )
    )
    return room if is_wall_cavity else passage


def _outer_length(ring: Bools) -> int:
    """The length of a ring's outer edge, or about that if a line cuts the ring."""
    whole = masks.filled(ring)
    return masks.perimeter(whole) if whole.sum() > 2 * ring.sum() else masks.perimeter(ring) // 2
