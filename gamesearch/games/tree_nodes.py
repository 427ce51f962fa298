"""How a written-out game tree is described, checked and stored."""

from collections.abc import Iterator
from itertools import count
from math import isclose
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, NamedTuple

from ..game import CHANCE, MAX, MIN, Player

MAX_NODES = 500_000
MAX_NESTING = 100


class Branch:
    """Children, and the player who chooses among them."""

    player: Player

    def __init__(self, *children: Any) -> None:
        self.children = children


class Max(Branch):
    """`Max(a, b, ...)`: a node where MAX chooses, whoever moved last."""

    player = MAX


class Min(Branch):
    """`Min(a, b, ...)`: a node where MIN chooses, whoever moved last."""

    player = MIN


class Chance(Branch):
    """`Chance((p, a), (q, b), ...)`: a with probability p, b with probability q, and so on."""

    player = CHANCE


class Subtree(NamedTuple):
    """A state of a TreeGame. Equal subtrees are equal states, so transpositions exist."""

    player: Player
    children: tuple["Subtree", ...] = ()
    odds: tuple[float, ...] = ()
    value: float = 0
    name: str = ""

    def text(self, turn: Player | None = None) -> str:
        """The text that `TreeGame.parse` reads. Nodes of the player in `turn` go unnamed."""
        if not self.children:
            return repr(self.value)
        if self.player is CHANCE:
            pairs = zip(self.odds, self.children, strict=True)
            return f"Chance({', '.join(f'({p!r}, {child.text(turn)})' for p, child in pairs)})"
        inside = ", ".join(child.text(self.player.opponent) for child in self.children)
        return f"[{inside}]" if self.player is turn else f"{self.player.name.title()}({inside})"

    def leaves(self) -> list[float]:
        return [value for child in self.children for value in child.leaves()] or [self.value]

    def nodes(self, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], "Subtree"]]:
        """Each node with the actions that lead to it, parents first."""
        yield path, self
        for i, child in enumerate(self.children):
            yield from child.nodes((*path, i))

    def has_chance(self) -> bool:
        return self.player is CHANCE or any(child.has_chance() for child in self.children)

    def __deepcopy__(self, memo: object) -> "Subtree":
        return self  # Nothing in it can change.

    def __repr__(self) -> str:
        return self.text(MAX)


def build(nested: Any, first: Player) -> Subtree:
    """Check nested lists, Max, Min, Chance and numbers, and freeze them."""
    counter = count(1)

    def node(item: Any, turn: Player, path: tuple[int, ...]) -> Subtree:
        if next(counter) > MAX_NODES or len(path) > MAX_NESTING:
            raise ValueError(f"a tree is limited to {MAX_NODES:,} nodes and {MAX_NESTING} levels")
        if isinstance(item, Subtree):
            return item
        if not isinstance(item, Branch | list | tuple):
            return Subtree(turn, value=_number(item, path))
        player, items = (item.player, item.children) if isinstance(item, Branch) else (turn, item)
        if not items:
            raise ValueError(f"{_place(path)} has no children")
        odds = _odds(items, path) if player is CHANCE else ()
        below = [pair[1] for pair in items] if odds else items
        turn = turn if odds else player.opponent
        children = [node(child, turn, (*path, i)) for i, child in enumerate(below)]
        return Subtree(player, tuple(children), odds)

    return node(nested, first, ())


def _place(path: tuple[int, ...]) -> str:
    return f"the node at {list(path)}" if path else "the root"


def _number(item: Any, path: tuple[int, ...]) -> float:
    if isinstance(item, bool) or not isinstance(item, Real):
        hint = "; for text, use TreeGame.parse" if isinstance(item, str) else ""
        raise TypeError(f"{_place(path)} is {brief(item)}, not a number or a list{hint}")
    if item != item:
        raise ValueError(f"{_place(path)} is NaN, which cannot be compared")
    return int(item) if isinstance(item, Integral) else float(item)


def _odds(pairs: Any, path: tuple[int, ...]) -> tuple[float, ...]:
    for pair in pairs:
        if not (isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], Real)):
            raise ValueError(f"{_place(path)} is a chance node: give (probability, child) pairs")
    odds = tuple(_number(p, path) for p, _ in pairs)
    if min(odds) < 0:
        raise ValueError(f"{_place(path)} has a negative probability, {min(odds):g}")
    if not isclose(sum(odds), 1):
        raise ValueError(
            f"the probabilities of {_place(path)} sum to {sum(odds):.10g}, not 1 "
            "(write a third as 1/3)"
        )
    return odds
