"""A connection that carries one JSON object a line, and whose peer is not trusted."""

import select
import socket
from collections.abc import Mapping
from contextlib import suppress
from operator import methodcaller
from time import monotonic
from typing import Any

from pydantic_core import from_json, to_json

from world.core.errors import UserError

Fields = dict[str, Any]

_from_numpy = methodcaller("tolist")
_READ_BYTES = 65536
_BYTE_ORDER_MARK = "\ufeff".encode()
_TIMEOUT_TOLERANCE = 0.01  # seconds; setting a socket's timeout costs a system call, so a near one is kept
_LINGER_SECONDS = 1.0


def encoded(message: Mapping[str, object]) -> bytes:
    """A message as one line. Floats round-trip exactly, except that NaN and infinity become null."""
    return to_json(message, inf_nan_mode="null", fallback=_from_numpy) + b"\n"


def decoded(line: bytes) -> Fields:
    """The message in a line. Raises UserError unless it is a JSON object with a `type`."""
    try:
        message = from_json(line.removeprefix(_BYTE_ORDER_MARK), allow_inf_nan=False)
    except ValueError as error:
        raise UserError(f"the line is not valid JSON: {str(error).replace('line 1 ', '')}") from None
    if not (isinstance(message, dict) and isinstance(message.get("type"), str)):
        raise UserError('a message is a JSON object with a "type"')
    return message


def sanitized(text: object, max_length: int = 200) -> str:
    """Untrusted text made safe for a terminal: truncated, with "?" for each unprintable character."""
    full = str(text)
    shown = full if len(full) <= max_length else f"{full[: max_length - 3]}..."
    return shown if shown.isprintable() else "".join(each if each.isprintable() else "?" for each in shown)


def address_text(host: str, port: int) -> str:
    """HOST:PORT, with brackets round an IPv6 host."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Connection:
    """A socket that sends and receives messages, with limits on their size and duration.

    Only one thread may use it, but any other may call `interrupt` or `shutdown`. The caller closes the
    socket.
    """

    def __init__(self, connection: socket.socket, max_bytes: int, timeout: float) -> None:
        self.max_bytes = max_bytes
        self.timeout = timeout
        """The seconds allowed for sending or receiving one whole message."""
        self.interruption = ""
        """The reason given to `interrupt`, or "" if it has not been called."""
        self._socket, self._buffer, self._timeout, self._send_timed_out = connection, b"", -1.0, False
        with suppress(OSError):  # some systems refuse this once the other end has gone
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, line: bytes) -> None:
        """Send a line. A failure is raised by a later `receive`, after the peer's last messages."""
        if self._send_timed_out:
            return
        try:
            self._set_timeout(self.timeout)
            self._socket.sendall(line)
        except OSError as error:
            self._send_timed_out = isinstance(error, TimeoutError)

    def receive(self) -> Fields:
        """The next message, skipping blank lines. Raises UserError if it is bad, late or missing."""
        if self.interruption or self._send_timed_out:
            raise UserError(self.interruption or f"a message was left unread for {self.timeout:g} s")
        deadline, parts, size = monotonic() + self.timeout, [], 0
        while True:
            data = self._buffer or self._read(deadline, size)
            part, ended, self._buffer = (data if size else data.lstrip()).partition(b"\n")
            if part:
                parts.append(part)
            if (size := size + len(part)) > self.max_bytes:
                raise UserError(f"a message is longer than the limit of {self.max_bytes:,} bytes")
            if ended:
                return decoded(b"".join(parts))

    def has_input(self) -> bool:
        """Whether the next message has begun to arrive, or the peer has disconnected."""
        return bool(self._buffer or select.select([self._socket], [], [], 0)[0])

    def interrupt(self, reason: str) -> None:
        """Make `receive` fail with `reason`, now and from now on. A last message can still be sent."""
        self.interruption = reason
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RD)

    def shutdown(self) -> None:
        """Stop both directions, which also ends a blocked `send`."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def send_last(self, last_line: bytes) -> None:
        """Send a final line, then discard input for up to a second until the peer closes.

        Closing with input unread would reset the connection, which can lose that line.
        """
        self.send(last_line)
        deadline = monotonic() + _LINGER_SECONDS
        with suppress(OSError, UserError):
            self._socket.shutdown(socket.SHUT_WR)
            while True:
                self._read(deadline, 0)

    def _read(self, deadline: float, partial_bytes: int) -> bytes:
        """The next bytes. `partial_bytes` is how much of a line has arrived, for the error message."""
        try:
            self._set_timeout(deadline - monotonic())
            if chunk := self._socket.recv(_READ_BYTES):
                return chunk
            cause = "the connection was closed"
        except TimeoutError:
            cause = f"no whole message came within {self.timeout:g} s"
        except OSError as error:
            cause = f"the connection was lost ({error.strerror})"
        raise UserError(
            self.interruption or cause + (f", {partial_bytes:,} bytes into a line" if partial_bytes else "")
        )

    def _set_timeout(self, seconds: float) -> None:
        if seconds <= 0:
            raise TimeoutError
        if abs(seconds - self._timeout) > _TIMEOUT_TOLERANCE:
            self._socket.settimeout(seconds)
            self._timeout = seconds
