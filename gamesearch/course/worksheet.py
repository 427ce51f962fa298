"""Random alpha-beta problems, for the practice widget."""

from random import Random
from typing import Any

from ..games import TreeGame
from .corpus import check_shape
from .oracle import cutoffs, pruned_search


def practice(
    branching: int = 2, depth: int = 3, *, seed: int = 0, cut_on_equality: bool = True
) -> Any:
    """A widget that sets random alpha-beta trees and marks your answers node by node."""
    from ..viz.practice import Worksheet  # Not above: checks should start without matplotlib.

    check_shape(branching, depth, 27)

    def problem(seed: int, equality: bool) -> Any:
        rng = Random(seed)
        for _ in range(100):  # Prefer a tree with something to prune.
            game = TreeGame.uniform(rng.choices(range(10), k=branching**depth), branching)
            if cutoffs(game.initial, pruned_search(game.initial)) > (depth > 2):
                break
        return game, pruned_search(game.initial, equality=equality)

    return Worksheet(problem, seed, cut_on_equality)
