"""Seeded trees of like difficulty, as exam sheets and their keys."""

from copy import copy
from itertools import starmap
from random import Random
from typing import Any

from ..._notation import numerals
from ..._settings import require_whole
from ...games import Chance, TreeGame
from ...games.tree_nodes import Subtree
from ...search.alphabeta import alphabeta
from ...search.expectiminimax import expectiminimax
from ...search.star1 import star1
from ...tracing import trace, visits
from ...viz.pages import sheet
from ...viz.render.figure import pdf
from ..checks.stock import oracle
from ..checks.stock.corpus import check_shape

MAX_LEAVES, MAX_SHEETS, TRIES = 36, 1000, 5000
TOP = 20  # Leaves run from 0 to this.
ODDS = {2: ((0.5, 0.5), (0.25, 0.75), (0.8, 0.2)), 3: ((0.5, 0.25, 0.25), (0.2, 0.2, 0.6))}


def _searcher(chance: bool, cutoffs: int | None) -> Any:
    return alphabeta if not chance else star1 if cutoffs else expectiminimax


def exam_trees(
    count: int, branching: int, depth: int, cutoffs: int | None, deep: bool, chance: bool, seed: int
) -> list[TreeGame]:
    """Different trees, each with one best move, `cutoffs` cutoffs, and a deep one if `deep`.

    Without chance, no answer depends on whether the search cuts on equality.
    """
    check_shape(branching, depth, MAX_LEAVES)
    require_whole("the number of sheets", count, 1, MAX_SHEETS)
    require_whole("cutoffs", cutoffs or 0, 0, MAX_LEAVES)
    if deep and (depth < 4 or chance):
        raise ValueError("a deep cutoff needs a depth of at least 4, and no chance nodes")
    if chance and branching not in ODDS:
        raise ValueError("with chance nodes, branching must be 2 or 3")
    found: dict[Subtree, TreeGame] = {}
    rng, misses = Random(seed), 0

    def grow(level: int) -> Any:
        children = [grow(level + 1) for _ in range(branching)] if level < depth else []
        if chance and level == 1:
            return Chance(*zip(rng.choice(ODDS[branching]), children, strict=True))
        return children or rng.randint(0, TOP)

    while len(found) < count:
        game = TreeGame(grow(0))
        game.utility_range = (0, TOP)
        if game.initial not in found and _suits(game, cutoffs, deep, chance):
            found[game.initial], misses = game, 0
        elif (misses := misses + 1) > TRIES:
            raise ValueError(f"trees of this shape with {cutoffs} cutoffs are too rare: change one")
    return list(found.values())


def _visits(searcher: Any, game: TreeGame, slack: float) -> set[tuple[int, ...]]:
    """The nodes visited with the leaves' bounds loosened by `slack`, which decides Star1's ties."""
    loose = copy(game)
    loose.utility_range = (-slack, TOP + slack)
    return visits(searcher, loose)


def _suits(game: TreeGame, cutoffs: int | None, deep: bool, chance: bool) -> bool:
    top = game.initial
    searcher = _searcher(chance, cutoffs)
    visited = _visits(searcher, game, 1e-6)
    if oracle.cutoffs(top, visited) != (cutoffs or 0) or visited != _visits(searcher, game, -1e-6):
        return False
    *_, second, best = sorted(map(oracle.value, top.children))
    return best - second > 0.01 and (
        chance
        or visited == oracle.pruned_search(top, equality=False).keys()
        and deep == (visited != oracle.pruned_search(top, lost="deep").keys())
    )


def exam_pdfs(games: list[TreeGame], cutoffs: int | None, chance: bool) -> tuple[bytes, bytes]:
    """The blank sheets, and their keys."""
    searcher = _searcher(chance, cutoffs)
    task = {
        alphabeta: "Run alpha-beta from left to right, cutting on equality.",
        expectiminimax: "Run expectiminimax. Circles are chance nodes.",
        star1: f"Run Star1 from left to right, cutting on equality. Leaves lie from 0 to {TOP}.",
    }[searcher] + " Write what each node returns"
    task += "." if searcher is expectiminimax else ", and cross out each branch that is pruned."
    task += " Count moves from 1, at the left."
    blanks = "Name: ______________________     Value of the root: ______     Best move: ______"
    papers, keys = [], []
    for number, game in enumerate(games, 1):
        run = trace(searcher, game)
        value, move = numerals()(run.result.value), run.result.action + 1
        answer = f"Value of the root: {value}. Best move: child {move} from the left."
        seen = f"{len(run.leaves)} of {len(game.initial.leaves())} leaves are examined"
        papers.append((f"Sheet {number}", f"{task}\n\n{blanks}", game))
        keys.append((f"Key to sheet {number}", f"{answer}\n{seen}.", run))
    return pdf(starmap(sheet, papers)), pdf(starmap(sheet, keys))
