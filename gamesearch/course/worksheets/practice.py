"""Set a problem, and open it as a worksheet."""

from functools import partial
from random import Random
from typing import Any

from ..._settings import require_one_of
from ...games import Chance, TreeGame
from ...textbook.iteration import random_iteration
from ..checks.stock.corpus import check_shape
from ..checks.stock.oracle import cutoffs, pruned_search
from .backing_up import Exact, Pruning
from .iteration import Counting

KINDS = "alphabeta", "minimax", "expectiminimax", "mcts"
TENTHS = range(1, 10)


def practice(
    branching: int = 2,
    depth: int = 3,
    *,
    seed: int = 0,
    cut_on_equality: bool = True,
    kind: str = "alphabeta",
) -> Any:
    """A view that sets random trees, and marks your answers node by node.

    `kind` is "alphabeta", "minimax", "expectiminimax", or "mcts" for one iteration from counts.
    """
    from ...viz.widgets.sheets import IterationSheet, SearchSheet  # Checks start without these.

    if isinstance(branching, str):
        raise TypeError(f"branching is a number: did you mean practice(kind={branching!r})?")
    require_one_of("kind", kind, KINDS)
    check_shape(branching, depth, 27)
    if kind == "mcts":
        return IterationSheet(partial(_counting, branching, depth), seed)
    if kind == "alphabeta":
        return SearchSheet(partial(_pruning, branching, depth), seed, equality=cut_on_equality)
    grow = _plain_tree if kind == "minimax" else _chance_tree
    return SearchSheet(lambda seed: Exact(grow(Random(seed), branching, depth)), seed)


def _counting(branching: int, depth: int, seed: int) -> Counting:
    return Counting(random_iteration(Random(seed), branching, depth))


def _pruning(branching: int, depth: int, seed: int, equality: bool) -> Pruning:
    rng, wanted = Random(seed), 2 if depth > 2 else 1
    for _ in range(100):  # Prefer a tree with something to prune.
        game = _plain_tree(rng, branching, depth)
        if cutoffs(game.initial, pruned_search(game.initial)) >= wanted:
            break
    return Pruning(game, equality)


def _plain_tree(rng: Random, branching: int, depth: int) -> TreeGame:
    return TreeGame.uniform(rng.choices(range(10), k=branching**depth), branching)


def _chance_tree(rng: Random, branching: int, depth: int) -> TreeGame:
    """Chance nodes below the root, with probabilities in tenths."""

    def grow(level: int) -> Any:
        if level == depth:
            return rng.randrange(10)
        children = [grow(level + 1) for _ in range(branching)]
        if level != 1:
            return children
        cuts = [0, *sorted(rng.sample(TENTHS, branching - 1)), 10]
        return Chance(*(((cuts[i + 1] - cuts[i]) / 10, c) for i, c in enumerate(children)))

    return TreeGame(grow(0))
