"""One run's own Space, with its bodies' shapes and the walls near them."""

import math

import pymunk

from world.edges import walls_within
from world.percepts import TICK
from world.physics.bodies import FORCE_X, FORCE_Y, HEADING, SPIN, VX, VY, Bodies, X, Y
from world.physics.space import MIN_STEPS, ArraySpace, Contact

_STEP_SHARE = 0.3  # no body moves farther in one step than this share of the smallest body's size
_WALL_MARGIN = 0.3  # walls are loaded this much farther out than needed, so that it is seldom done
_SAME_FACE = math.cos(math.radians(50))
_FRONT = math.cos(math.radians(85))
_FRICTION = 0.5  # between moving bodies; walls are smooth


class ContactSpace:
    """What happens here depends on this run alone, so contacts are solved alike in any batch."""

    def __init__(self, bodies: Bodies, run: int) -> None:
        self._bodies = bodies
        self._rows = rows = bodies.rows_of(run)
        self._row_list: list[int] = rows.tolist()
        self._sizes: list[float] = bodies.size[rows].tolist()
        self._masses: list[float] = bodies.mass[rows].tolist()
        self._space = ArraySpace(self._masses, bodies.moment[rows])
        self._shapes: list[pymunk.Shape] = []
        self._reaches = []
        for row, body, size in zip(rows, self._space.bodies, self._sizes, strict=True):
            is_disc = row < bodies.animats
            shape = (
                pymunk.Circle(body, size) if is_disc else pymunk.Poly.create_box(body, (2 * size, 2 * size))
            )
            shape.friction = _FRICTION
            self._shapes.append(shape)
            self._reaches.append(size if is_disc else size * math.sqrt(2))
        self._space.state[:] = bodies.before[rows]
        self._space.load()  # or the shapes would all be indexed at the origin
        self._space.space.add(*self._shapes)
        self._walls: dict[tuple[float, ...], pymunk.Segment] = {}
        self._loaded_around = [(0.0, 0.0, -1.0)] * len(rows)
        self._faces: dict[tuple[int, int], list[tuple[float, float]]] = {}

    def advance(self) -> None:
        """Move this run's bodies one tick on from `before`."""
        bodies, space, rows = self._bodies, self._space, self._rows
        bodies.before.take(rows, axis=0, out=space.state)
        bodies.push.take(rows, axis=0, out=space.push)
        states = space.state.tolist()
        travel = self._longest_travel(states)
        self._load_walls(states, travel)
        steps = max(MIN_STEPS, math.ceil(travel / (_STEP_SHARE * min(self._sizes))))
        space.load()
        for _ in range(steps):
            space.step(steps)
            self._note(space.contacts(), states)
        space.store()
        bodies.state[rows] = space.state

    def forget_contacts(self) -> None:
        """For a run that has flown clear of everything since its last tick here."""
        self._faces = {}

    def remove(self, row: int) -> None:
        self._space.space.remove(self._shapes[self._row_list.index(row)])

    def _longest_travel(self, states: list[list[float]]) -> float:
        """How far any part of a body can get this tick. A slow body may be hit by the fastest."""
        fastest = 0.0
        for number, push in enumerate(self._space.push.tolist()):
            state = states[number]
            gain = math.hypot(push[FORCE_X], push[FORCE_Y]) / self._masses[number] * TICK
            swing = abs(state[SPIN]) * (self._reaches[number] - self._sizes[number])
            fastest = max(fastest, math.hypot(state[VX], state[VY]) + gain + swing)
        return fastest * TICK

    def _load_walls(self, states: list[list[float]], travel: float) -> None:
        """Keep in the Space the walls that a body could touch this tick, and few others."""
        travel *= 2  # a glancing blow can send a light body off faster than what hit it
        if all(
            math.hypot(state[X] - x, state[Y] - y) + travel < allowance
            for state, (x, y, allowance) in zip(states, self._loaded_around, strict=True)
        ):
            return
        self._loaded_around = [(state[X], state[Y], travel + _WALL_MARGIN) for state in states]
        index, terrain = self._bodies.edges, self._bodies.terrain[self._rows[0]]
        entries = []
        for (x, y, allowance), reach in zip(self._loaded_around, self._reaches, strict=True):
            entries += walls_within(index, terrain, x, y, reach + allowance)
        wanted = dict.fromkeys(map(tuple, index.edges[entries].tolist()))
        space = self._space.space
        space.remove(*(self._walls.pop(edge) for edge in list(self._walls) if edge not in wanted))
        for edge in wanted:
            if edge not in self._walls:
                self._walls[edge] = pymunk.Segment(space.static_body, edge[:2], edge[2:], 0.0)
                space.add(self._walls[edge])

    def _note(self, contacts: list[Contact], states: list[list[float]]) -> None:
        """Count the contacts that begin. Sliding from one piece of a wall to the next begins none."""
        previous, self._faces = self._faces, {}
        for body, other, x, y in contacts:
            row = self._row_list[body]
            present = self._faces.setdefault((body, other), [])
            known = previous.get((body, other), []) + present
            if not any(x * known_x + y * known_y > _SAME_FACE for known_x, known_y in known):
                self._bodies.collisions[row] += 1
            present.append((x, y))
            heading = states[body][HEADING]
            if x * math.cos(heading) + y * math.sin(heading) > _FRONT:
                self._bodies.bumped[row] = True
