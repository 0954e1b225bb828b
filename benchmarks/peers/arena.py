"""The workload that every peer benchmark shares (standard library only)."""

import argparse
import json
import math
import random
import time

SIZE = 20.0  # the arena is [0, SIZE] x [0, SIZE], in metres
RADIUS = 0.2
RANGE = 2.0  # measured from the robot's centre
TICK = 0.1
ANGLES = [k * math.pi / 4 for k in range(8)]  # anticlockwise from the heading

# (x0, y0, x1, y1). Drawn once with random.Random(1): sides of 0.5 to 2 m,
# at least 0.8 m from each other and from the outer wall.
BOXES = [
    (14.32, 5.04, 15.02, 6.81),
    (11.98, 14.39, 13.22, 15.56),
    (15.64, 8.53, 16.28, 9.07),
    (8.26, 13.72, 9.9, 14.22),
    (16.63, 1.3, 17.47, 3.22),
    (17.57, 7.31, 18.11, 8.62),
    (1.31, 4.63, 2.13, 5.76),
    (4.82, 4.76, 5.98, 6.0),
    (5.89, 1.17, 6.72, 2.36),
    (11.49, 3.97, 13.25, 5.3),
    (5.85, 10.72, 7.6, 12.23),
    (9.18, 10.6, 11.0, 12.37),
    (9.18, 1.31, 10.46, 2.4),
    (18.33, 10.79, 18.9, 12.35),
    (9.49, 18.12, 10.58, 18.88),
    (15.62, 13.14, 17.3, 14.87),
    (10.17, 8.09, 11.88, 9.37),
    (6.92, 6.74, 8.18, 7.97),
    (3.96, 11.06, 4.5, 11.9),
    (8.32, 4.06, 8.86, 5.14),
    (9.85, 4.26, 10.51, 6.11),
    (1.15, 1.1, 2.56, 2.83),
    (4.52, 17.46, 6.04, 18.78),
    (18.04, 16.08, 18.63, 17.03),
    (14.39, 17.97, 16.21, 18.53),
    (16.99, 4.56, 17.62, 5.31),
    (15.88, 11.35, 16.89, 12.29),
    (2.1, 16.25, 2.76, 16.81),
    (5.38, 14.34, 7.27, 15.53),
    (11.97, 2.44, 13.71, 2.96),
    (9.41, 15.21, 10.35, 16.9),
    (14.85, 2.12, 15.58, 3.37),
    (2.89, 13.27, 3.55, 14.98),
    (12.41, 11.27, 13.95, 12.37),
    (11.33, 16.64, 12.11, 17.22),
    (2.49, 7.54, 3.17, 9.08),
    (2.0, 17.85, 2.99, 18.84),
    (7.23, 9.07, 8.13, 9.89),
    (2.36, 10.24, 3.07, 11.12),
    (12.9, 18.1, 13.53, 18.94),
]


def outline(x0, y0, x1, y1):
    """The four sides of a rectangle, as pairs of points."""
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


BORDER = outline(0.0, 0.0, SIZE, SIZE)
SEGMENTS = BORDER + [side for box in BOXES for side in outline(*box)]  # 164


def starts(n):
    """n poses (x, y, heading), clear of the walls and of each other."""
    grid = [0.35 + 0.45 * i for i in range(44)]
    m = RADIUS + 0.03
    free = [
        (x, y)
        for x in grid
        for y in grid
        if not any(a - m < x < c + m and b - m < y < d + m for a, b, c, d in BOXES)
    ]
    rng = random.Random(2)
    rng.shuffle(free)
    return [(*free[i % len(free)], rng.uniform(-math.pi, math.pi)) for i in range(n)]


def control(rays):
    """Right-hand wall follower: eight distances in, (m/s, rad/s) out."""
    if rays[0] < 0.6 or rays[1] < 0.45 or rays[7] < 0.45:
        return 0.0, 1.5
    if rays[6] < 0.8:
        return 0.5, max(-1.0, 3.0 * (0.7 - rays[7]))
    return 0.5, 0.0


def control_batch(rays, where):
    """control() for an (n, 8) array; `where` is the array library's own."""
    blocked = (rays[:, 0] < 0.6) | (rays[:, 1] < 0.45) | (rays[:, 7] < 0.45)
    follow = where(rays[:, 6] < 0.8, (3.0 * (0.7 - rays[:, 7])).clip(-1.0), 0.0)
    return where(blocked, 0.0, 0.5), where(blocked, 1.5, follow)


def parser(description):
    p = argparse.ArgumentParser(description=description)
    p.add_argument("--agents", type=int, default=1)
    p.add_argument("--seconds", type=float, default=2.0, help="CPU seconds to time")
    return p


def report(peer, version, args, advance):
    """Time advance(), which returns how many ticks it gave every agent."""
    advance()  # warm-up and compilation are not timed
    ticks, calls, spent = 0, 1, 0.0
    start = time.process_time()
    while not ticks or spent < args.seconds:
        for _ in range(calls):
            ticks += advance()
        spent = time.process_time() - start
        if spent < args.seconds / 50:  # read the clock rarely: it is a system call
            calls *= 2
    rate = round(ticks * args.agents / spent, 1)
    print(json.dumps({"peer": peer, "version": version, "agents": args.agents, "ticks_per_cpu_s": rate}))
