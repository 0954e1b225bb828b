"""The TCP server: listening, checking tokens and limiting connections."""

import hashlib
import hmac
import ipaddress
import socket
import threading
import time
from typing import Self

from scenes.remote.connection import Connection, Fields, encoded, sanitized
from scenes.remote.host import Host
from scenes.remote.limits import MAX_HELLO_BYTES, MAX_PENDING, MAX_TOKEN_BYTES
from scenes.remote.messages import Hello, check_protocol
from world.core.errors import UserError

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # on closing, for clients to read their last messages


def listen(host: str, port: int, token: str) -> socket.socket:
    """A listening socket. Any address but a loopback one is refused without a token."""
    if len(token.encode(errors="replace")) > MAX_TOKEN_BYTES:
        raise UserError(f"--token: the limit is {MAX_TOKEN_BYTES} bytes")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not (token.strip() or ipaddress.ip_address(address[0]).is_loopback):
            raise UserError(
                f"--host {host}: other computers could connect, so a token is required; "
                "set ANIMATS_TOKEN, or give --token"
            )
        return socket.create_server(address, family=family, backlog=socket.SOMAXCONN)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UserError(f"cannot listen on {host}, port {port} ({cause})") from None


class Server:
    """Accepts connections and hands those that it admits to a `Host`, each on its own thread.

    It serves inside a `with` block. Leaving the block ends every run and completes its recording.

    A connection is pending until its hello is accepted, and again while it closes. Pending connections do not
    count towards the limit on agents. Beyond `MAX_PENDING` of them, the oldest is dropped.
    """

    def __init__(self, listener: socket.socket, host: Host, token: str = "") -> None:
        self.address: tuple[str, int] = listener.getsockname()[:2]
        self._listener, self._host = listener, host
        self._token = _digest(token) if token.strip() else None
        self._lock = threading.Lock()
        self._threads: dict[Connection, threading.Thread] = {}
        self._pending: dict[Connection, None] = {}  # a set, oldest first
        self._admitted: set[Connection] = set()
        self._closing = threading.Event()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self) -> Self:
        self._listener.settimeout(_POLL_SECONDS)
        self._acceptor.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._closing.set()
        self._acceptor.join()
        self._listener.close()
        with self._lock:
            threads = dict(self._threads)
        for connection in threads:
            connection.interrupt("the server is closing")
        deadline = time.monotonic() + _GRACE_SECONDS
        for connection, thread in threads.items():
            thread.join(max(deadline - time.monotonic(), 0))
            connection.shutdown()
        for thread in threads.values():
            thread.join()

    def _accept(self) -> None:
        while not self._closing.is_set():
            try:
                accepted, _ = self._listener.accept()
            except TimeoutError:
                continue
            except OSError:  # such as too many open files, which passes as connections end
                self._closing.wait(_POLL_SECONDS)
                continue
            connection = Connection(accepted, MAX_HELLO_BYTES, self._host.limits.hello_seconds)
            thread = threading.Thread(target=self._handle, args=(connection, accepted), daemon=True)
            with self._lock:
                self._threads[connection] = thread
                self._add_pending(connection)
            thread.start()

    def _handle(self, connection: Connection, accepted: socket.socket) -> None:
        """The body of a connection's thread."""
        try:
            last_line = encoded(self._run_protocol(connection))
            with self._lock:  # first, so that an agent that reconnects at once is not one too many
                self._admitted.discard(connection)
                self._add_pending(connection)
            connection.timeout = self._host.limits.hello_seconds
            connection.send_last(last_line)
        finally:
            with self._lock:
                accepted.close()
                self._admitted.discard(connection)
                self._pending.pop(connection, None)
                del self._threads[connection]

    def _run_protocol(self, connection: Connection) -> Fields:
        """Check the hello and host a run. Returns the last message to send: a result or an error."""
        try:
            check_protocol(message := connection.receive())
            token = _digest(Hello.read(message).token)
            if self._token and not hmac.compare_digest(token, self._token):
                raise UserError("the token is missing or wrong")
            self._admit(connection)
            return {"type": "result", "result": self._host.serve(connection)}
        except UserError as error:
            return {"type": "error", "message": sanitized(error)}

    def _admit(self, connection: Connection) -> None:
        limits = self._host.limits
        with self._lock:
            if len(self._admitted) >= limits.connections:
                raise UserError(f"the server is full: its limit is {limits.connections} at once")
            self._pending.pop(connection, None)
            self._admitted.add(connection)
        connection.max_bytes, connection.timeout = limits.message_bytes, limits.idle_seconds

    def _add_pending(self, connection: Connection) -> None:
        if connection.interruption:
            return
        self._pending[connection] = None
        if len(self._pending) > MAX_PENDING:
            oldest = next(iter(self._pending))
            del self._pending[oldest]
            oldest.interrupt("too many connections have yet to say hello")


def _digest(token: str) -> bytes:
    """A token's hash. Hashes have one length, so the time taken to compare them reveals nothing."""
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()
