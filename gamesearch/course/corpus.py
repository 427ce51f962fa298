"""The fixed trees that searchers are checked on, and how a failing one is made smaller."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from ..game import CHANCE, MAX, MIN, Player, whole
from ..games import Chance, Max, Min, TreeGame
from ..games.tree_nodes import Subtree
from .oracle import value

ODDS = ((0.9, 0.1), (0.25, 0.75), (0.5, 0.5), (0.2, 0.3, 0.5))
KNOWN: dict[str, list[Any]] = {  # Faults that random trees might miss.
    "shared": [Max(Min(3, Max(4, 8)), Min(Max(4, 8), 9))],
    "ties": [[[3, 5], [3, 1]]],
    "min": [7],
    "chance": [Max(5, Chance((0.5, Min(4, 0)), (0.5, 8)))],
}


def trees(kind: str, count: int = 24) -> list[Subtree]:
    """Trees with one feature, smallest first. Leaves differ, unless `kind` is ties or shared."""
    rng, found = Random(kind), []
    for number in range(count * (3 if kind in ("shared", "ties") else 1)):
        first = MIN if kind == "min" or (kind != "plain" and number % 3 == 2) else MAX
        depth = 3 + number % 2 if kind in ("shared", "deep") else 1 + number % 4
        found.append(_tree(kind, depth, first, rng))
    found += [TreeGame(tree).initial for tree in KNOWN.get(kind, ())]
    return sorted(found, key=lambda tree: len(tree.leaves()))


def _tree(kind: str, depth: int, first: Player, rng: Random) -> Subtree:
    pool = rng.sample(range(-60, 61), 121)
    made: dict[Player, list[Any]] = {MAX: [], MIN: []}

    def grow(depth: int, player: Player, top: bool = False) -> Any:
        if depth == 0 or (kind in ("turns", "chance") and not top and rng.random() < 0.15):
            return rng.randint(-2, 2) if kind == "ties" else pool.pop()
        if kind == "shared" and made[player] and rng.random() < 0.4:
            return rng.choice(made[player])
        if kind == "chance" and rng.random() < (0.15 if top else 0.5):
            return Chance(*((p, grow(depth - 1, player)) for p in rng.choice(ODDS)))
        turns = [rng.choice((MAX, MIN)) for _ in range(rng.randint(2, 3))]
        below = [grow(depth - 1, t if kind == "turns" else player.opponent) for t in turns]
        made[player].append(node := (Max if player is MAX else Min)(*below))
        return node

    return TreeGame(grow(depth, first, top=True)).initial


class Renumbered(TreeGame):
    """The same game with actions from 10 up, which cannot be mistaken for positions in a list."""

    def actions(self, state: Subtree) -> list[int]:
        return [10 + i for i in super().actions(state)]

    def chances(self, state: Subtree) -> list[tuple[int, float]]:
        return list(enumerate(state.odds, 10))

    def result(self, state: Subtree, action: int) -> Subtree:
        return state.children[action - 10]


def check_shape(branching: int, depth: int, most: int) -> None:
    if whole("branching", branching, 2, 6) ** whole("depth", depth, 2, 5) > most:
        raise ValueError(f"{branching}^{depth} leaves do not fit on a sheet: the limit is {most}")


def shrink(tree: Subtree, fails: Callable[[Subtree], bool]) -> Subtree:
    """A tree that still fails, but from which nothing more can be taken."""
    while smaller := next(filter(fails, _smaller(tree)), None):
        tree = smaller
    return tree


def _smaller(node: Subtree) -> Iterator[Subtree]:
    children = node.children
    for child in children:
        yield from (below for below in child.children if below.player is node.player)
    for i, child in enumerate(children):
        before, after = children[:i], children[i + 1 :]
        if len(children) > 2 and node.player is not CHANCE:
            yield node._replace(children=before + after)
        if child.children:
            player = child.player if child.player is not CHANCE else MAX
            yield node._replace(children=(*before, Subtree(player, value=value(child)), *after))
        yield from (node._replace(children=(*before, new, *after)) for new in _smaller(child))


def unshared(tree: Subtree) -> Subtree:
    """The same tree with each leaf nudged differently, so that no two states are equal."""
    nudges = iter(range(1, 10**6))

    def copy(node: Subtree) -> Subtree:
        if not node.children:
            return node._replace(value=node.value + next(nudges) / 10**4)
        return node._replace(children=tuple(map(copy, node.children)))

    return copy(tree)
