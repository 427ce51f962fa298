"""A written tree, with the conventions that a course searches it by."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import Any

from .._notation import numerals
from ..games import TreeGame
from ..games.tree_nodes import Subtree
from ..search.alphabeta import alphabeta
from ..search.expectiminimax import expectiminimax
from ..search.star1 import star1
from ..search.strict import strict_alphabeta

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Conventions:
    """`bounds` are what is known of the leaves beforehand. Only chance trees use them."""

    right_to_left: bool = False
    cut_on_equality: bool = True
    bounds: Bounds | None = None

    @property
    def direction(self) -> str:
        return "right to left" if self.right_to_left else "left to right"

    @property
    def ties(self) -> str:
        return "cutting on equality" if self.cut_on_equality else "not cutting on equality"


class Problem(TreeGame):
    """A tree whose moves come in the course's order. An action is still a place from the left.

    `searcher` prunes as the conventions say, and `statement` puts them in words.
    """

    hidden: tuple[int, ...] | None = None  # A leaf that a blank picture shows as unknown.

    def __init__(self, top: Subtree, conventions: Conventions) -> None:
        super().__init__(top)
        self.conventions = conventions
        self.prunes = not top.has_chance() or conventions.bounds is not None
        if top.has_chance() and conventions.bounds:
            self.utility_range = _checked(conventions.bounds, top)

    def actions(self, state: Subtree) -> list[int]:
        return self._in_order(super().actions(state))

    def chances(self, state: Subtree) -> list[tuple[int, float]]:
        return self._in_order(super().chances(state))

    def _in_order(self, branches: list[Any]) -> list[Any]:
        return branches[::-1] if self.conventions.right_to_left else branches

    @property
    def searcher(self) -> Callable[..., Any]:
        if not self.prunes:
            return expectiminimax
        if not self.conventions.cut_on_equality:
            return strict_alphabeta
        return star1 if self.initial.has_chance() else alphabeta

    @property
    def statement(self) -> str:
        if not self.prunes:
            return f"{self.conventions.direction}; with no bounds on the leaves, nothing is pruned"
        rules = f"{self.conventions.direction}, {self.conventions.ties}"
        return f"{rules}; {assumed(self)}" if self.initial.has_chance() else rules


def assumed(game: TreeGame) -> str:
    """What pruning at a chance node rests on."""
    low, high = map(numerals(game.utility_range), game.utility_range)
    return f"leaves are taken to lie from {low} to {high}"


def read_bounds(text: str) -> Bounds | None:
    """The two numbers in "0 10", "[-1, 1]" or "0 to 10". A blank gives none."""
    if not text.strip():
        return None
    ends = TreeGame.parse(text.replace(" to ", ", ")).initial.leaves()
    if len(ends) != 2:
        raise ValueError("bounds are two numbers, the lowest and the highest, such as 0, 10")
    return ends[0], ends[1]


def _checked(bounds: Bounds, top: Subtree) -> Bounds:
    low, high = bounds
    if not (low < high and isfinite(high - low)):
        raise ValueError(f"bounds must be finite, and the lower must come first, unlike {bounds}")
    for leaf in top.leaves():
        if not low <= leaf <= high:
            raise ValueError(f"the leaf {leaf:g} lies outside the bounds, {low:g} to {high:g}")
    return low, high
