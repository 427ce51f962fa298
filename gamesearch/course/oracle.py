"""Searches of a written-out tree that can be told to make a known mistake.

A student's function is diagnosed by finding the mistake that behaves as it does.
"""

from collections.abc import Container, Mapping
from math import inf

from ..game import CHANCE, MAX, MIN, Game, Player
from ..games.tree_nodes import Subtree

Path = tuple[int, ...]
FROM_ZERO = "the best value so far starts at 0: start it at −∞ for MAX and +∞ for MIN"
NO_SWITCH = "the player never switches: maximise where game.player(state) is MAX, else minimise"
WRONG_VALUES = {
    "always max": NO_SWITCH,
    "always min": "it always minimises: test `game.player(state) is MAX`, with no quotes on MAX",
    "first child": "only the first child counts: look for a `return` inside the loop",
    "root's player": NO_SWITCH,
    "second player": NO_SWITCH,
    "mover's utility": "utility is taken from the mover's side: ask for game.utility(state, MAX)",
    "root's utility": "the value is from the mover's side, but a Result's value is always MAX's",
    "one": "the best value so far starts at ±1, but utilities may be any size: start at ±∞",
    "zero": FROM_ZERO,
    "zero for MAX": FROM_ZERO,
    "zero for MIN": FROM_ZERO,
    "alternation": "it assumes that turns alternate: ask game.player(state) at every node",
    "alternation from MAX": "it assumes that turns alternate from MAX: ask game.player(state)",
    "MAX at the root": "it assumes that MAX moves at the root: ask game.player(state)",
    "unweighted": "the chance mean is unweighted: multiply each value by its probability",
    "plain sum": "the outcomes are just added up: multiply each value by its probability",
    "chance as MIN": "a chance node is treated as MIN's: test for CHANCE, and take the average",
    "twice divided": "the chance mean is divided twice: the probabilities already sum to 1",
    "too deep": "the depth is off by one: it looks one move too far (depth 1 sees the children)",
    "too shallow": "the depth is off by one: it stops one move short (depth 1 sees the children)",
    "no limit": "the depth never runs out: pass depth - 1 to each child",
    "guess at the end": "a finished game is evaluated: test is_terminal first, and use its utility",
    "no standing pat": "the mover is forced to play an unquiet move: let it stand pat instead",
    "all moves": "it follows quiet moves too: search only unquiet(game, state)",
    "no extension": "it evaluates at once, without following the unquiet moves",
}
LOST_PRUNING = {
    "deep": "deep cutoffs are lost: pass both α and β all the way down, and never widen them",
    "fresh": "each root child gets a fresh window: carry α (or β) from one to the next",
    "beta": "β is never updated: after each child of a MIN node, set β = min(β, v)",
    "alpha": "α is never updated: after each child of a MAX node, set α = max(α, v)",
    "all": "nothing is pruned: update α and β, pass both down, and stop when v ≥ β or v ≤ α",
}
GUESS = "In this check, evaluate gives a node's last leaf plus 0.5."
UNQUIET = "A move is unquiet unless the first leaf below it is a multiple of 3."


def guess(game: Game | None, state: Subtree) -> float:
    """The exercises' evaluation: arbitrary, and never equal to a leaf."""
    return state.leaves()[-1] + 0.5


def unquiet(game: Game | None, state: Subtree) -> list[int]:
    """The exercises' unquiet moves: an arbitrary part of them."""
    return [i for i, child in enumerate(state.children) if child.leaves()[0] % 3]


def value(top: Subtree, mistake: str = "", depth: float = inf, quiet: bool = False) -> float:
    """The tree's value, searched to `depth`; with `quiet`, by quiescence search alone."""
    limit = depth + {"too deep": 1, "too shallow": -1, "no limit": inf}.get(mistake, 0)

    def mover(node: Subtree, ply: int) -> Player:
        first = MAX if mistake == "alternation from MAX" or top.player is CHANCE else top.player
        return {
            "always max": MAX,
            "always min": MIN,
            "root's player": first,
            "second player": first.opponent if ply else first,
            "MAX at the root": node.player if ply else MAX,
        }.get(mistake) or (
            (first, first.opponent)[ply % 2] if "alternation" in mistake else node.player
        )

    def search(node: Subtree, ply: int) -> float:
        if not node.children and not (mistake == "guess at the end" and (quiet or ply >= limit)):
            flipped = mistake == "mover's utility" and node.player is MIN
            return -node.value if flipped else node.value
        if ply >= limit or not node.children:
            return guess(None, node)
        scores = [search(child, ply + (node.player is not CHANCE)) for child in node.children]
        if mistake == "first child":
            return scores[0]
        if node.player is CHANCE and mistake != "chance as MIN":
            odds = [1] * len(scores) if mistake in ("unweighted", "plain sum") else node.odds
            mean = sum(p * score for p, score in zip(odds, scores, strict=True))
            return mean / len(scores) if mistake in ("unweighted", "twice divided") else mean
        if quiet and mistake != "all moves":
            scores = [] if mistake == "no extension" else [scores[i] for i in unquiet(None, node)]
        if quiet and not (scores and mistake == "no standing pat"):
            scores.append(guess(None, node))
        player = mover(node, ply)
        scores += [0] * (mistake in ("zero", f"zero for {player}"))
        scores += [-1 if player is MAX else 1] * (mistake == "one")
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
        v = node.value if not node.children else -inf if maximising else inf
        for i in sorted(range(len(node.children)), key=lambda i: rank.get((*path, i), inf)):
            window = alpha, beta
            if lost == "all" or (lost == "fresh" and not path):
                window = -inf, inf
            elif lost == "deep":  # Only the parent's own best is passed down.
                window = (v, inf) if maximising else (-inf, v)
            v = (max if maximising else min)(v, search(node.children[i], (*path, i), *window))
            margin = v - beta if maximising else alpha - v
            if margin > 0 or (margin == 0 and equality):
                break
            alpha = max(alpha, v) if maximising and lost != "alpha" else alpha
            beta = min(beta, v) if not maximising and lost != "beta" else beta
        returned[path] = min(max(v, alpha), beta) if hard and node.children else v
        return returned[path]

    search(top, (), -inf, inf)
    return returned


def cutoffs(node: Subtree, visited: Container[Path], path: Path = ()) -> int:
    """How many nodes stop before their last child."""
    seen = [(child, (*path, i)) for i, child in enumerate(node.children) if (*path, i) in visited]
    return (len(seen) < len(node.children)) + sum(cutoffs(c, visited, p) for c, p in seen)
