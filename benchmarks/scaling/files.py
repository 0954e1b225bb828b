"""A file in each format that animats reads, of about a usual size or a multiple of it."""

import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import scenes
from benchmarks.scaling.cases import SEED
from planners.lookahead.table_file import read_table
from scenes.definition.brains import brain_for
from world.formats import read_map
from world.formats.models import read_model, write_model
from world.formats.movingai import read_scenarios
from world.formats.twisty import maze_text, read_maze
from world.formats.wumpus import read_wumpus
from world.parameters import Settings
from world.twisty.families import generate

Reader = Callable[[Path], object]


def _walls(path: Path) -> object:
    return read_map(path).walls


def _floor(side: int) -> np.ndarray:
    blocks = np.random.default_rng(SEED).random((side // 8, side // 8)) > 0.3
    return np.kron(blocks, np.ones((8, 8), bool))


def _rows(side: int, letters: str) -> list[str]:
    return ["".join(row) for row in np.array(list(letters))[_floor(side).astype(int)]]


def _micromouse(cells: int) -> str:
    random, lines = np.random.default_rng(SEED), ["o---" * cells + "o"]
    for row in range(cells):
        lines.append("|   " + "".join(random.choice(["|   ", "    "], cells - 1)) + "|")
        lines.append("".join(random.choice(["o---", "o---" if row == cells - 1 else "o   "], cells)) + "o")
    return "\n".join(lines)


def _pomdp(states: int) -> str:
    lines = [
        f"discount: 0.95\nvalues: reward\nstates: {states}\nactions: 5\nobservations: 20\nR: * : * : 0 : * 1"
    ]
    for state in range(states):
        lines.append(f"O: * : {state} : {state % 20} 0.75\nO: * : {state} : {(state + 1) % 20} 0.25")
        lines += [
            f"T: {action} : {state} : {(state + action + step) % states} 0.25"
            for action in range(5)
            for step in range(4)
        ]
    return "\n".join(lines)


def samples(folder: Path, size: int) -> Iterator[tuple[str, Path, Reader]]:
    def written(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    longer = math.sqrt(size)
    side = 8 * round(64 * longer)
    Image.fromarray(_floor(side).astype(np.uint8) * 254).save(folder / "floor.pgm")
    ros = "image: floor.pgm\nresolution: 0.05\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.2"
    yield "ROS map", written("floor.yaml", ros), _walls
    yield "image", folder / "floor.pgm", _walls
    header = f"type octile\nheight {side}\nwidth {side}\nmap\n"
    yield "Moving AI map", written("floor.map", header + "\n".join(_rows(side, "@."))), _walls
    rows = "version 1\n" + "0\tfloor.map\t64\t64\t1\t2\t30\t40\t50.01\n" * 1000 * size
    yield "Moving AI scenarios", written("floor.scen", rows), lambda path: read_scenarios(path, 64, 64)
    yield "ASCII map", written("floor.txt", "\n".join(_rows(round(80 * longer), "#."))), _walls
    yield "micromouse maze", written("mouse.txt", _micromouse(round(16 * longer))), _walls
    board = round(4 * longer)
    pits = "".join(f"pit {x} {y}\n" for x in range(2, board, 2) for y in range(2, board, 2))
    yield "wumpus world", written("world.txt", f"size {board}\nwumpus 1 3\ngold 2 3\n{pits}"), read_wumpus
    maze = generate(Settings({"maze.rooms": 100 * size}), SEED)
    yield "token maze", written("rooms.maze", maze_text(maze)), read_maze
    yield "POMDP model", written("model.pomdp", _pomdp(87 * size)), read_model
    write_model(read_model(folder / "model.pomdp"), folder / "model.json", overwrite=True)
    yield "JSON model", folder / "model.json", read_model
    hunt = "hunt" if size == 1 else "hunt-large"
    table = folder / "table.json"
    options = "--depth=2", "--granularity=2", f"--out={table}", "--force"
    subprocess.run(
        [sys.executable, "-m", "scenes", "precalculate", hunt, *options], check=True, capture_output=True
    )
    yield "table", table, read_table
    boxes = [[x, y, x + 0.5, y + 0.5] for x in range(1, 11) for y in range(1, 10 * size + 1)]
    text = f"world.width = 12\nworld.height = {10 * size + 2}\nlayout.walls = {boxes}"
    yield "scene file", written("scene.toml", text), lambda path: scenes.load(path).fixed_terrain.walls
    rules = "".join(
        f'[[rules]]\nname = "{n}"\nif = "dice < {(n + 1) / 200}"\nthen.turn = {n}\n' for n in range(10 * size)
    )
    yield (
        "rule file",
        written("rules.toml", f'sensors.dice.reads = "random"\n{rules}'),
        lambda path: brain_for(str(path)),
    )
