"""An agent for `animats serve` that needs only the standard library. See docs/protocol.md.

animats serve stalker --port 7000        or: animats serve wumpus --port 7000
python examples/client.py localhost:7000
"""

import json
import os
import random
import socket
import sys


def dodger(rules, dice):
    """In a free-form world: drive on, and turn on the spot when something is close ahead."""

    def command(senses):
        whiskers = zip(rules["angles"], senses["ranges"], senses["feels"], strict=True)
        blocked = any(
            feels and abs(angle) < 0.9 and far < 3 * rules["radius"] for angle, far, feels in whiskers
        )
        return [0, rules["turn_rate"]] if blocked else [rules["speed"], dice.uniform(-0.5, 0.5)]

    return lambda percept: [command(senses) for senses in percept]


def stroller(rules, dice):
    """In a game of tiles: stroll about and grab what is there, turning back from danger."""
    planned, turns = [], iter(range(200))

    def decide(percept):
        if next(turns, None) is None:  # in a quest, stopping works only at home
            return "stop" if percept["home"] or not rules["quest"] else dice.choice(["move", "left"])
        if percept["item"]:
            return "grab"
        if percept["bump"]:
            planned[:] = [dice.choice(["left", "right"]), "move"]
        elif not planned and (percept["breeze"] or percept["stench"]):
            planned[:] = ["stop"] if percept["home"] else ["left", "left", "move"]
        return planned.pop(0) if planned else dice.choice(["move", "move", "move", "left", "right"])

    return decide


def maze_walker(rules, dice):
    """In the token maze: any exit. An ordinary room has ten, and the others have one."""
    return lambda percept: {"exit": dice.randrange(10) if percept["room"] == 0 else 0}


def hunter(rules, dice):
    """In a partly hidden world: any legal action."""
    return lambda percept: dice.choice(rules["model"]["visible"][percept]["legal"])


def main(address):
    host, _, port = address.rpartition(":")
    with socket.create_connection((host, int(port))) as connection, connection.makefile("rb") as lines:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def ask(**message):
            connection.sendall(json.dumps(message).encode() + b"\n")
            return hear()

        def hear():
            message = json.loads(lines.readline() or sys.exit("the server has gone"))
            if message["type"] == "error":
                sys.exit(json.dumps(message["message"]))
            return message

        game = ask(type="hello", protocol=1, token=os.environ.get("ANIMATS_TOKEN", ""))["game"]
        told = ask(type="join", name="example")
        agent = {"": dodger, "twisty": maze_walker, "hunt": hunter}.get(game, stroller)
        decide = agent(told["rules"], random.Random(told["seeds"][0]))
        message = hear()
        while message["type"] == "percept":
            message = ask(type="action", action=decide(message["percept"]))
        print(json.dumps(message["result"]))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit("usage: python client.py HOST:PORT"))
