"""The reasoner's probabilities and proofs, against playing every world that the rules allow."""

import itertools
import math
import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from planners.wumpus import CAVE_PLANNERS, posterior
from planners.wumpus.model_counting import components, count_models
from world.overlays import Mark, Thing
from world.parameters import Settings
from world.tiles.board import Board
from world.tiles.cave_games import CAVE_GAMES
from world.tiles.game import TileGame
from world.tiles.moves import OFFSETS
from world.tiles.rules import PlacementPrior, Room

WUMPUS, BOARD = (CAVE_GAMES[name].rules(Settings()) for name in ("wumpus", "board"))
NO_PITS = replace(WUMPUS, pits=PlacementPrior(0.0), room=Room.sized(3, 3))

RULES = {
    "independent pits": replace(WUMPUS, room=Room.sized(3, 3), enemies=PlacementPrior(count=0)),
    "pits and a wumpus": replace(WUMPUS, room=Room.sized(4, 2)),
    "unknown width": replace(WUMPUS, room=Room(range(2, 4), range(2, 3))),
    "unknown size": replace(NO_PITS, room=Room(range(2, 5), range(2, 4)), pits=PlacementPrior(count=1)),
    "three wumpuses that stink on": replace(NO_PITS, enemies=PlacementPrior(count=3), arrows=3),
    "three whose stench vanishes": replace(
        NO_PITS, enemies=PlacementPrior(count=3), arrows=3, dead_stink=False
    ),
    "enemies by chance": replace(
        NO_PITS, enemies=PlacementPrior(0.2), arrows=2, arrow_range=2, dead_stink=False
    ),
    "enemies by chance, part by part": replace(
        NO_PITS, room=Room.sized(5, 2), enemies=PlacementPrior(0.25), arrows=3, dead_stink=False
    ),
    "a count of pits, and glimmer": replace(BOARD, room=Room.sized(3, 3), solvable=False),
    "the board's promises": replace(BOARD, room=Room.sized(4, 3)),
}


def placements(spread, shape, barred):
    """Each as an array, with its chance."""
    places = [place for place in np.ndindex(shape) if place not in barred]
    for count in range(len(places) + 1) if spread.count is None else [spread.count]:
        chance = spread.chance**count * (1 - spread.chance) ** (len(places) - count)
        chance = chance if spread.count is None else 1 / math.comb(len(places), count)
        for chosen in itertools.combinations(places, count) if chance else ():
            marks = np.zeros(shape, bool)
            for place in chosen:
                marks[place] = True
            yield marks, chance


def every_game(rules):
    safe = [(0, 0), *rules.safe]
    for shape in itertools.product(rules.room.heights, rules.room.widths):
        walls, home = np.zeros(shape, bool), np.zeros(shape, bool)
        home[0, 0] = True
        golds = list(placements(rules.items, shape, [(0, 0)]))
        dangers = itertools.product(
            placements(rules.pits, shape, safe), placements(rules.enemies, shape, safe)
        )
        for (pits, of_pits), (enemies, of_enemies) in dangers:
            regions = ndimage.label(~(pits | enemies))[0] if rules.solvable else walls
            for gold, of_gold in golds:
                if regions[gold] == regions[0, 0]:
                    board = Board(walls, gold, home, (0, 0), pits, enemies, rules.heading)
                    yield TileGame(board, rules), of_pits * of_enemies * of_gold


def histories(rules):
    """Every history of percepts, with a player that has seen it and the games that are still in it."""
    pending = [((), list(every_game(rules)))]
    while pending:
        history, games = pending.pop()
        by_percept = defaultdict(list)
        for game, chance in games:
            if not game.outcome:
                by_percept[game.percept].append((game, chance))
        for percept, alike in by_percept.items():
            player = CAVE_PLANNERS["reasoner"].build(rules, Settings(), 0)
            *_, action = map(player.decide, (*history, percept))
            yield player, alike
            for game, _ in alike:
                game.act(action)
            if not alike[0][0].items_grabbed:
                pending.append(((*history, percept), alike))


def marked(overlay, mark):
    left, bottom = overlay.origin
    return {(round(y + bottom + 0.5), round(x + left + 0.5)) for y, x in np.argwhere(overlay.marks == mark)}


@pytest.mark.parametrize("name", RULES)
def test_every_chance_and_proof_agrees_with_brute_force(name, monkeypatch):
    if name.endswith("part by part"):
        monkeypatch.setattr(posterior, "SMALL_BITBOARD", 0)
    rules, checked, last = RULES[name], 0, None
    shape = rules.room.heights[-1] + 2, rules.room.widths[-1] + 2  # with room for places off the board
    for player, games in histories(rules):
        if player.state.known == last or games[0][0].percept.item:
            continue
        last, overlay, truth = player.state.known, player.overlay(), np.zeros((3, *shape))
        for game, chance in games:
            height, width = game.items.shape
            truth[:, :height, :width] += chance * np.array([game.board.pits, game.enemies, game.items])
        truth /= sum(chance for _, chance in games)
        believed, things = np.zeros_like(truth), (Thing.PIT, Thing.ENEMY, Thing.ITEM)
        for prop in overlay.props:
            if prop.thing in things:
                believed[things.index(prop.thing), prop.y, prop.x] = prop.chance
        visited = marked(overlay, Mark.FREE)
        frontier = {(y + up, x + across) for y, x in visited for up, across in OFFSETS} - visited
        for place in np.ndindex(shape) if rules.size_is_known else frontier:
            assert believed[:, *place] == pytest.approx(truth[:, *place], abs=1e-9)
        safe = marked(overlay, Mark.SAFE)
        assert not any(truth[:2, *place].any() for place in safe)
        if rules.size_is_known:
            inside = frontier & set(np.ndindex(games[0][0].items.shape))
            assert {place for place in inside if not truth[:2, *place].any()} <= safe
        checked += 1
    assert checked > 40


def test_the_textbooks_example():
    """With breezes at (1,2) and (2,1), Russell and Norvig find about 31% for (1,3) and 86% for (2,2)."""
    pits = np.zeros((4, 4), bool)
    pits[1, 1] = True
    game = CAVE_GAMES["wumpus"].start(Settings({"cave.enemy_count": 0}), 0)
    game = TileGame(replace(game.board, pits=pits, items=pits), game.rules)
    player = CAVE_PLANNERS["reasoner"].build(game.rules, Settings({"risk.max": 0}), 0)
    while not game.outcome:
        game.act(player.decide(game.percept))
    chances = {(it.x + 1, it.y + 1): it.chance for it in player.overlay().props if it.thing is Thing.PIT}
    assert [round(chances[place], 2) for place in ((1, 3), (2, 2), (3, 1), (4, 4))] == [0.31, 0.86, 0.31, 0.2]


@pytest.mark.parametrize("seed", range(3))
def test_pits_in_a_large_cave_agree_with_brute_force_on_each_part(seed):
    settings = Settings({"cave.pits": 0.08, "cave.width": (50,), "cave.height": (40,), "risk.max": 0})
    game = CAVE_GAMES["caves"].start(settings, seed)
    player, breezes, walls = CAVE_PLANNERS["reasoner"].build(game.rules, settings, 0), {}, set()
    while not game.outcome:
        y, x = np.subtract((game.row, game.column), game.board.start).tolist()
        breezes[y, x] = game.percept.breeze
        if game.percept.bump:
            walls.add((y + OFFSETS[game.heading][0], x + OFFSETS[game.heading][1]))
        game.act(player.decide(game.percept))
    beside = {(y, x): {(y + up, x + across) for up, across in OFFSETS} for y, x in breezes}
    clear = walls.union(breezes, *(beside[place] for place in breezes if not breezes[place]))
    clauses = [beside[place] - clear for place in breezes if breezes[place]]
    believed = {(it.y, it.x): it.chance for it in player.overlay().props if it.thing is Thing.PIT}
    assert believed.keys() == set().union(*clauses)
    checked = 0
    while clauses:
        component = set(clauses[0])
        for _ in range(20):
            component = component.union(*(clause for clause in clauses if clause & component))
        own, clauses = [it for it in clauses if it & component], [it for it in clauses if not it & component]
        if len(places := sorted(component)) <= 14:
            worlds = np.arange(2 ** len(places))[:, None] >> np.arange(len(places)) & 1
            weights = np.where(worlds, 0.08, 0.92).prod(axis=1)
            for clause in own:
                weights *= worlds[:, [places.index(place) for place in clause]].any(axis=1)
            assert [believed[place] for place in places] == pytest.approx(weights @ worlds / weights.sum())
            checked += len(places)
    assert checked > 3


def test_counting_agrees_with_listing():
    draw = random.Random(0)
    for _ in range(100):
        clauses = [sum(1 << tile for tile in draw.sample(range(10), draw.randint(1, 3))) for _ in range(7)]
        for component in components(clauses):
            counts = [0] * (component.tiles.bit_count() + 1)
            for world in range(1024):
                if not world & ~component.tiles and all(world & clause for clause in component.clauses):
                    counts[world.bit_count()] += 1
            assert list(count_models(component)) == counts
