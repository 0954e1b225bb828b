"""Servers and clients for the tests, all on loopback ports that the system picks."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from queue import Queue

from scenes.experiments.batches import run_all
from scenes.remote.host import Host
from scenes.remote.limits import Limits
from scenes.remote.server import Server, listen

PATIENCE = 120  # seconds, so that kernels can be compiled


def locally(scene, seed):
    return run_all([scene], range(seed, seed + 1), workers=1)[0]


@contextmanager
def serving(scene, token="", limits=None, share_seed=True, **options):
    """A server, with its `host` and a queue of `endings`."""
    endings = Queue()
    host = Host(scene, endings.put, limits or Limits(idle_seconds=PATIENCE), share_seed=share_seed, **options)
    with Server(listen("127.0.0.1", 0, token), host, token) as server:
        server.host, server.endings = host, endings
        yield server


def next_ending(server):
    return server.endings.get(timeout=PATIENCE)


class Raw:
    """A client that says only what it is told to."""

    def __init__(self, server):
        self.socket = socket.create_connection(server.address, PATIENCE)
        self.lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        self.lines.close()
        self.socket.close()

    def say(self, **message):
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def hear(self):
        return json.loads(self.lines.readline())

    def ask(self, **message):
        self.say(**message)
        return self.hear()

    def join(self, token="", **more):
        """The welcome, the rules and the first percept."""
        return self.ask(type="hello", protocol=1, token=token), self.ask(type="join", **more), self.hear()

    def finish(self, action):
        """Repeat an action until the result comes."""
        while (message := self.ask(type="action", action=action))["type"] == "percept":
            pass
        return message["result"]


@contextmanager
def scripted(*lines):
    """A mock server that sends these messages or bytes, whatever it is told. Gives its address."""

    def answer():
        with suppress(OSError), listener.accept()[0] as connection:
            for line in lines:
                connection.sendall(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")
            while connection.recv(65536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        thread = threading.Thread(target=answer)
        thread.start()
        yield listener.getsockname()
        thread.join()
