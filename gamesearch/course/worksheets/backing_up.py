"""Random alpha-beta problems for the worksheet, and how an answer is marked."""

import re
from math import inf
from random import Random
from typing import Any

from .._notation import num
from ..game import MAX
from ..games import TreeGame
from ..games.reading.text import clean
from ..games.tree_nodes import Subtree
from .checks.stock.corpus import check_shape
from .checks.stock.oracle import Path, cutoffs, pruned_search

SIGNS = {"<=": "≤", "=<": "≤", "⩽": "≤", "≦": "≤", ">=": "≥", "=>": "≥", "⩾": "≥", "≧": "≥"}
ANSWER = re.compile(r"(?:v *(?=[<>=≤≥⩽⩾≦≧]))?([<>=≤≥⩽⩾≦≧]*) *(.*)", re.DOTALL)


def practice(
    branching: int = 2, depth: int = 3, *, seed: int = 0, cut_on_equality: bool = True
) -> Any:
    """A view that sets random alpha-beta trees and marks your answers node by node."""
    from ..viz.widgets.practice import Worksheet  # Checks should start without matplotlib.

    check_shape(branching, depth, 27)

    def problem(seed: int, equality: bool) -> Pruning:
        rng = Random(seed)
        for _ in range(100):  # Prefer a tree with something to prune.
            game = TreeGame.uniform(rng.choices(range(10), k=branching**depth), branching)
            if cutoffs(game.initial, pruned_search(game.initial)) > (depth > 2):
                break
        return Pruning(game, equality)

    return Worksheet(problem, seed, cut_on_equality)


class Pruning:
    """A tree to search by alpha-beta, with what each visited node returns and what that means."""

    def __init__(self, game: TreeGame, equality: bool) -> None:
        self.game, self.returned = game, pruned_search(game.initial, equality=equality)
        self.answers: dict[Path, str] = {}
        self._signs: dict[Path, set[str]] = {}  # Those that may stand before the value.
        self._explain(game.initial, (), -inf, inf)

    def _explain(self, node: Subtree, path: Path, alpha: float, beta: float) -> tuple[float, float]:
        """Note which bounds are justified, and return the range that the visited leaves allow."""
        if path not in self.returned:
            return -inf, inf
        v, ranges, window = self.returned[path], [], [alpha, beta]
        best, side = (max, 0) if node.player is MAX else (min, 1)
        for i, child in enumerate(node.children):
            ranges.append(self._explain(child, (*path, i), *window))
            window[side] = best(window[side], self.returned.get((*path, i), window[side]))
        low, high = (best(ends) for ends in zip(*ranges or [(v, v)], strict=True))
        sign = "=" if low == high else "≤" if high == v else "≥"
        self.answers[path] = sign.strip("=") + num(v)
        by_window = {"≤": v <= alpha and high == v, "≥": v >= beta and low == v}
        self._signs[path] = {"", sign, *filter(by_window.get, by_window)}
        return low, high

    def mark_value(self, path: Path, typed: str) -> str:
        """A bare number is what the node returns. A sign before it must be justified too."""
        sign, text = ANSWER.findall(clean(typed[:50]).strip())[0]
        sign = SIGNS.get(sign, sign)
        try:
            value = TreeGame.parse(text).initial
        except ValueError:
            return "needs a number."
        if value.children:
            return "needs one number."
        if value.value != self.returned[path]:
            return "returns something else: take the best of the children that are visited."
        if sign in self._signs[path]:
            return ""
        if sign not in ("=", "≤", "≥"):
            return "has the right number, but a bound may be reached: write ≤ or ≥."
        if "=" in self._signs[path]:
            return f"has the right number, but nothing makes it {sign}: its value is known exactly."
        if sign == "=":
            return "has the right number, but a skipped branch leaves it only a bound."
        return "has the right number, but the bound points the wrong way."
