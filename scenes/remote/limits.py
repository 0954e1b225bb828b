"""The limits that each end of a connection sets on the other."""

from dataclasses import dataclass

MAX_HELLO_BYTES = 4096
MAX_TOKEN_BYTES = 512
MAX_PENDING = 64
"""The most connections that may be waiting for their hello to be accepted, or closing."""
MAX_SERVER_MESSAGE_BYTES = 64_000_000
CLIENT_TIMEOUT = 600.0
"""In seconds. It is long because a spectator can pause the run."""


@dataclass(frozen=True)
class Limits:
    """A server's adjustable limits: agents at once, seconds to wait for a message, and its size."""

    connections: int = 64
    idle_seconds: float = 60.0
    hello_seconds: float = 5.0
    message_bytes: int = 1_000_000


def max_cells(message_bytes: int) -> int:
    """The most cells that a grid of marks may have after decompression."""
    return 4 * message_bytes
