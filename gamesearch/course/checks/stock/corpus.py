"""The fixed trees that searchers are checked on, and how a failing one is made smaller."""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import Any

from ...._settings import require_whole
from ....game import CHANCE, MAX, MIN, Player
from ....games import Chance, Max, Min, TreeGame
from ....games.tree_nodes import Subtree
from .oracle import value

ODDS = ((0.9, 0.1), (0.25, 0.75), (0.5, 0.5), (0.2, 0.3, 0.5))
BRANCHES = {MAX: Max, MIN: Min}
CLOSE = (-1, -0.5, 0, 0.25, 1)  # Few enough to tie, and near enough to catch rounding.
TWICE = Min(Max(8, 1), Max(7, 2))
KNOWN: dict[str, list[Any]] = {  # Faults that random trees might miss.
    "shared": [  # One state under two windows, and one at two depths.
        Max(Min(3, Max(4, 8)), Min(Max(4, 8), 9)),
        Max(Max(TWICE, -9), TWICE),
        Max(TWICE, Min(TWICE, 9)),
        Min(Min(TWICE, 9), TWICE),
        Min(TWICE, Max(TWICE, -9)),
    ],
    "ties": [[[3, 5], [3, 1]]],
    "plain": [[0, -1], [-1, 0], [[-2, -0.5], -4], [0.25, 0.5], [1, [4, 1.25]]],
    "min": [7, 0, -3, Min(0, 1), Min(1, 0), Min([1, -0.5], 4), Min(0.5, 0.25)],
    "chance": [
        Max(5, Chance((0.5, Min(4, 0)), (0.5, 8))),
        Chance((0.25, 4), (0.5, 4), (0.25, 8)),
        Min(Chance((0.5, -2), (0.5, 2)), 1),
        Max(0.25, Chance((0.5, 0), (0.5, 1))),
        Chance((0.5, Chance((0.01, 90), (0.99, 1))), (0.5, 3)),
    ],
}


@cache
def trees(kind: str, count: int = 24) -> list[Subtree]:
    """Trees with one feature, smallest first. Leaves differ, unless `kind` is ties or shared."""
    rng, found = Random(kind), []
    for number in range(count * (3 if kind in ("shared", "ties") else 1)):
        first = MIN if kind == "min" or (kind != "plain" and number % 3 == 2) else MAX
        depth = 3 + number % 2 if kind in ("shared", "deep") else 1 + number % 4
        found.append(_tree(kind, depth, first, rng))
    for _ in range(2 * count if kind == "chance" else 0):
        found.append(_coin_tosses(rng))
    found += [TreeGame(tree).initial for tree in KNOWN.get(kind, ())]
    return sorted(found, key=lambda tree: len(tree.leaves()))


def _coin_tosses(rng: Random) -> Subtree:
    """A choice between a sure thing and dice, with a choice after them that tempts a cutoff."""
    mover, other = rng.sample([Max, Min], 2)
    outcomes = [(0.5, other(*rng.sample(range(-9, 10), 2))) for _ in range(2)]
    return TreeGame(mover(rng.randint(-3, 3), Chance(*outcomes))).initial


def _tree(kind: str, depth: int, first: Player, rng: Random) -> Subtree:
    pool = rng.sample(range(-60, 61), 121)
    made: dict[Player, list[Any]] = {MAX: [], MIN: []}

    def grow(depth: int, player: Player, top: bool = False) -> Any:
        if depth == 0 or (kind in ("turns", "chance") and not top and rng.random() < 0.15):
            return rng.choice(CLOSE) if kind == "ties" else pool.pop()
        if kind == "shared" and made[player] and rng.random() < 0.4:
            return rng.choice(made[player])
        if kind == "chance" and rng.random() < (0.15 if top else 0.5):
            return Chance(*((p, grow(depth - 1, player)) for p in rng.choice(ODDS)))
        turns = [rng.choice((MAX, MIN)) for _ in range(rng.randint(2, 3))]
        below = [grow(depth - 1, t if kind == "turns" else player.opponent) for t in turns]
        node = BRANCHES[player](*below)
        made[player].append(node)
        return node

    return TreeGame(grow(depth, first, top=True)).initial


def check_shape(branching: int, depth: int, most: int) -> None:
    if require_whole("branching", branching, 2, 6) ** require_whole("depth", depth, 2, 5) > most:
        raise ValueError(f"{branching}^{depth} leaves do not fit on a sheet: the limit is {most}")


def smaller(tree: Subtree) -> Iterator[Subtree]:
    """Trees a little simpler than this one, each exactly as its printed form would be read."""
    for simpler in _cut_down(tree):
        yield _rebuilt(simpler, {})
    ranks = {leaf: rank for rank, leaf in enumerate(sorted(set(tree.leaves())), 1)}
    # The smallest numbers in the same order: positive, or negative.
    for shift in 0, len(ranks) + 1:
        numbers = {leaf: rank - shift for leaf, rank in ranks.items()}
        if sum(map(abs, numbers.values())) < sum(map(abs, numbers)):
            yield _rebuilt(tree, numbers)


def _rebuilt(tree: Subtree, numbers: dict[float, int]) -> Subtree:
    def nested(node: Subtree) -> Any:
        children = [nested(child) for child in node.children]
        if node.player is CHANCE:
            return Chance(*zip(node.odds, children, strict=True))
        if children:
            return BRANCHES[node.player](*children)
        return numbers.get(node.value, node.value)

    return TreeGame(nested(tree)).initial


def _cut_down(node: Subtree) -> Iterator[Subtree]:
    children = node.children
    yield from (child for child in children if child.children)
    for i, child in enumerate(children):
        before, after = children[:i], children[i + 1 :]
        if len(children) > 2 and node.player is not CHANCE:
            yield node._replace(children=before + after)
        if child.children:
            leaf = Subtree(MAX, value=round(value(child)))
            yield node._replace(children=(*before, leaf, *after))
        yield from (node._replace(children=(*before, new, *after)) for new in _cut_down(child))
