"""What each end of a connection allows the other."""

from dataclasses import dataclass

MAX_HELLO_BYTES = 4096
MAX_TOKEN_BYTES = 512
MAX_PENDING = 64
"""Connections that have yet to say hello, or are being sent away."""
MAX_SERVER_MESSAGE_BYTES = 64_000_000
CLIENT_TIMEOUT = 600.0
"""Seconds. It is long because someone who watches a run can pause it."""


@dataclass(frozen=True)
class Limits:
    connections: int = 64
    idle_seconds: float = 60.0
    hello_seconds: float = 5.0
    message_bytes: int = 1_000_000


def max_cells(message_bytes: int) -> int:
    """How large a grid of marks may be once it is inflated."""
    return 4 * message_bytes
