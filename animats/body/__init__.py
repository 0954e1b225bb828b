"""An animat's body: a disc with a force-limited drive, and the smoothing of its commands.

This module declares the body's parameters, which brains may read. Brains never import `drive`.
"""

from world.parameters import Parameter

RADIUS = Parameter("body.radius", 0.2, "The disc's radius", "m", 0.05, 1, live=False)
MASS = Parameter("body.mass", 2.0, "The disc's mass", "kg", 0.5, 50, live=False)
CRATE_MASS = Parameter("crate.mass", 2.0, "A crate's mass", "kg", 0.5, 50, live=False)
SPEED = Parameter("drive.speed", 0.5, "Top speed", "m/s", 0.05, 3)
TURN_RATE = Parameter("drive.turn_rate", 150.0, "Top rate of turn", "°/s", 10, 720)
FORCE = Parameter(
    "drive.force", 8.0, "The most force the drive gives; the most torque is this at the rim", "N", 0.5, 200
)
NOISE = Parameter("whiskers.noise", 0.0, "Standard deviation of a reading", "m", 0, 0.5)
DROPOUT = Parameter("whiskers.dropout", 0.0, "The chance that a whisker misses what it touches", "", 0, 1)
FORWARD_WEIGHT = Parameter(
    "smoothing.forward",
    0.5,
    "The old forward command's weight in each tick's average; 0 for none",
    "",
    0,
    0.98,
)
TURN_WEIGHT = Parameter("smoothing.turn", 0.2, "The same for turning", "", 0, 0.98)
SMOOTHING = (FORWARD_WEIGHT, TURN_WEIGHT)
PARAMETERS = (RADIUS, MASS, CRATE_MASS, SPEED, TURN_RATE, FORCE)
