"""A plain pymunk loop: Space.step, and segment_query_first for each ray.

Install: pip install pymunk==7.4.0
All robots share one Space. As in a parameter sweep they neither see nor hit
each other, unless --interact is given.
"""

import math

import arena
import pymunk


def build(n, substeps=1, interact=False):
    space = pymunk.Space()
    for a, b in arena.SEGMENTS:
        space.add(pymunk.Segment(space.static_body, a, b, 0.0))
    space.collision_slop = 0.005  # the default, 0.1, is meant for pixels
    robots = []
    for i, (x, y, heading) in enumerate(arena.starts(n)):
        body = pymunk.Body(1.0, pymunk.moment_for_circle(1.0, 0.0, arena.RADIUS))
        body.position, body.angle = (x, y), heading
        shape = pymunk.Circle(body, arena.RADIUS)
        shape.filter = pymunk.ShapeFilter(group=i + 1 if interact else 1)
        space.add(body, shape)
        robots.append((body, shape.filter))

    def sense(body, ignore):
        (x, y), heading = body.position, body.angle
        rays = []
        for offset in arena.ANGLES:
            a = heading + offset
            end = (x + arena.RANGE * math.cos(a), y + arena.RANGE * math.sin(a))
            hit = space.segment_query_first((x, y), end, 0.0, ignore)
            rays.append(hit.alpha * arena.RANGE if hit else arena.RANGE)
        return rays

    def advance():
        for body, ignore in robots:
            speed, turn = arena.control(sense(body, ignore))
            heading = body.angle
            body.velocity = (speed * math.cos(heading), speed * math.sin(heading))
            body.angular_velocity = turn
        for _ in range(substeps):
            space.step(arena.TICK / substeps)
        return 1

    def observe():
        return [(*b.position, b.angle, sense(b, ignore)) for b, ignore in robots]

    return advance, observe


if __name__ == "__main__":
    parser = arena.parser(__doc__)
    parser.add_argument("--substeps", type=int, default=1, help="physics steps per tick")
    parser.add_argument("--interact", action="store_true")
    args = parser.parse_args()
    advance, _ = build(args.agents, args.substeps, args.interact)
    name = f"pymunk-{args.substeps}step" + ("-interact" if args.interact else "")
    arena.report(name, pymunk.version, args, advance)
