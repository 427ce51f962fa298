"""Right answers by brute force, and searches that can be told to make a known mistake."""

from collections.abc import Container, Mapping
from math import inf, isclose
from typing import Any

from ....game import CHANCE, MAX, MIN, Game, Player, State
from ....games.tree_nodes import Subtree

Path = tuple[int, ...]
WRONG_VALUES = {  # Each says how a search behaves, which may not be how its code reads.
    "always max": "it took the maximum at every node",
    "always min": "it took the minimum at every node",
    "swapped": "MAX took the minimum, and MIN the maximum",
    "first child": "only each node's first child counted",
    "last child": "only each node's last child counted",
    "root's player": "the root's player chose at every node",
    "second player": "the root's opponent chose at every node below it",
    "mover's utility": "leaves were scored for the player to move, and not for MAX",
    "root's utility": "the value were for the root's player, and not for MAX",
    "one": "the best value so far started at ±1, though scores can be any size",
    "zero": "the best value so far started at 0",
    "zero for MAX": "MAX's best value so far started at 0",
    "zero for MIN": "MIN's best value so far started at 0",
    "alternation": "turns always alternated",
    "alternation from MAX": "turns always alternated, starting with MAX",
    "MAX at the root": "MAX always moved at the root",
    "unweighted": "all the outcomes of a chance node were equally likely",
    "plain sum": "the outcomes of a chance node were added up without their probabilities",
    "chance as MIN": "MIN chose at chance nodes",
    "twice divided": "the weighted sum at a chance node were also divided by its outcomes",
    "too deep": "it looked one move further than it was asked to",
    "too shallow": "it looked one move less far than it was asked to",
    "no limit": "the depth never ran out",
    "guess at the end": "a finished game were evaluated, and not given its utility",
    "no standing pat": "the mover had to play an unquiet move whenever there is one",
    "all moves": "quiet moves were followed too",
    "no extension": "no unquiet move were ever followed",
}
LOST_PRUNING = {
    "deep": "each node heard only its parent's best, so that deep cutoffs are lost",
    "fresh": "each of the root's children were given a fresh window",
    "beta": "MAX's nodes never stopped early",
    "alpha": "MIN's nodes never stopped early",
    "all": "nothing were ever pruned",
}


def close(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)


def evaluate(game: Game | None, state: Subtree) -> float:
    """The exercises' evaluation, the last leaf plus a half: arbitrary, and never equal to one."""
    while state.children:
        state = state.children[-1]
    return state.value + 0.5


def unquiet(game: Game | None, state: Subtree) -> list[int]:
    """The exercises' unquiet moves: an arbitrary part of them."""
    return [i for i, child in enumerate(state.children) if child.leaves()[0] % 3]


def true_value(game: Game, state: State, depth: float, evaluate: Any, unquiet: Any) -> float:
    """MAX's value by brute force: to `depth`, or given `unquiet`, by quiescence search alone."""
    if game.is_terminal(state):
        return game.utility(state, MAX)
    if depth <= 0:
        return evaluate(game, state)

    def below(action: Any) -> float:
        return true_value(game, game.result(state, action), depth - 1, evaluate, unquiet)

    if game.player(state) is CHANCE:
        return sum(p * below(outcome) for outcome, p in game.chances(state))
    values = [below(action) for action in (unquiet or type(game).actions)(game, state)]
    if unquiet:
        values.append(evaluate(game, state))
    return max(values) if game.player(state) is MAX else min(values)


def value(top: Subtree, mistake: str = "", depth: float = inf, quiet: bool = False) -> float:
    """The tree's value, searched to `depth`; with `quiet`, by quiescence search alone."""
    limit = depth + {"too deep": 1, "too shallow": -1, "no limit": inf}.get(mistake, 0)

    def mover(node: Subtree, ply: int) -> Player:
        first = MAX if mistake == "alternation from MAX" or top.player is CHANCE else top.player
        if "alternation" in mistake:
            return first.opponent if ply % 2 else first
        return {
            "always max": MAX,
            "always min": MIN,
            "swapped": MIN if node.player is MAX else MAX,
            "root's player": first,
            "second player": first.opponent if ply else first,
            "MAX at the root": node.player if ply else MAX,
        }.get(mistake, node.player)

    def search(node: Subtree, ply: int) -> float:
        if not node.children and not (mistake == "guess at the end" and (quiet or ply >= limit)):
            flipped = mistake == "mover's utility" and node.player is MIN
            return -node.value if flipped else node.value
        if ply >= limit or not node.children:
            return evaluate(None, node)
        below = ply if node.player is CHANCE else ply + 1
        scores = [search(child, below) for child in node.children]
        if mistake in ("first child", "last child"):
            return scores[0 if mistake == "first child" else -1]
        if node.player is CHANCE and mistake != "chance as MIN":
            odds = [1] * len(scores) if mistake in ("unweighted", "plain sum") else node.odds
            mean = sum(p * score for p, score in zip(odds, scores, strict=True))
            return mean / len(scores) if mistake in ("unweighted", "twice divided") else mean
        if quiet and mistake != "all moves":
            scores = [] if mistake == "no extension" else [scores[i] for i in unquiet(None, node)]
        if quiet and not (scores and mistake == "no standing pat"):
            scores.append(evaluate(None, node))
        player = mover(node, ply)
        if mistake in ("zero", f"zero for {player}"):
            scores.append(0)
        if mistake == "one":
            scores.append(-1 if player is MAX else 1)
        return max(scores) if player is MAX else min(scores)

    return search(top, 0) * (-1 if mistake == "root's utility" and top.player is MIN else 1)


def pruned_search(
    top: Subtree,
    order: Mapping[Path, int] | None = None,
    *,
    equality: bool = True,
    hard: bool = False,
    lost: str = "",
) -> dict[Path, float]:
    """What each node that alpha-beta visits returns. `order` ranks nodes; the rest come last."""
    returned, rank = {}, order or {}

    def search(node: Subtree, path: Path, alpha: float, beta: float) -> float:
        maximising = node.player is MAX
        best, worst = (max, -inf) if maximising else (min, inf)
        v = worst if node.children else node.value
        for i in sorted(range(len(node.children)), key=lambda i: rank.get((*path, i), inf)):
            window = alpha, beta
            if lost == "all" or (lost == "fresh" and not path):
                window = -inf, inf
            elif lost == "deep":  # Only the parent's own best is passed down.
                window = (v, inf) if maximising else (-inf, v)
            v = best(v, search(node.children[i], (*path, i), *window))
            margin = v - beta if maximising else alpha - v
            if margin > 0 or (margin == 0 and equality):
                break
            if maximising and lost != "alpha":
                alpha = max(alpha, v)
            if not maximising and lost != "beta":
                beta = min(beta, v)
        returned[path] = min(max(v, alpha), beta) if hard and node.children else v
        return returned[path]

    search(top, (), -inf, inf)
    return returned


def cutoffs(node: Subtree, visited: Container[Path], path: Path = ()) -> int:
    """How many nodes stop before their last child."""
    seen = [(child, (*path, i)) for i, child in enumerate(node.children) if (*path, i) in visited]
    below = sum(cutoffs(child, visited, place) for child, place in seen)
    return below + 1 if len(seen) < len(node.children) else below
