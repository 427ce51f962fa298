"""Which move a Monte Carlo search plays when its budget is spent."""

from time import perf_counter
from typing import TYPE_CHECKING

from ..game import CHANCE, MAX, Choice, best_for
from .mcts_tree import Node

if TYPE_CHECKING:
    from .mcts import MCTS


def by_visits(node: Node) -> tuple[float, float]:
    return node.visits, node.mean


def by_mean(node: Node) -> tuple[float, float]:
    return node.visits > 0, node.mean


RANKINGS = {"visits": by_visits, "mean": by_mean, "equal": by_mean}


def final_choice(search: "MCTS") -> Choice:
    """MAX's value, in the game's own units, and the best action so far."""
    root, game = search.root, search.game
    if root.player is None:
        return game.utility(root.state, MAX), None
    if search.proven(root):
        return search.proofs[root.state]
    if root.player is CHANCE:
        return search.estimate(root), None
    choices = [best_guess(search)]
    if search.prove:  # A proven draw may beat the best guess.
        choices += search.proofs.known(root.state, game.actions(root.state))
    return best_for(root.player, choices)


def best_guess(search: "MCTS") -> Choice:
    """The highest ranked move that is not proven. Of equals, the one that was added last."""
    if children := search.candidates(search.root):
        best = max(reversed(children), key=RANKINGS[search.final])
        return search.estimate(best), best.action
    return search.estimate(search.root), search.root.untried[0]


def top_up(search: "MCTS", stop: float) -> None:
    """Give every move at the root as many visits as the most visited one has."""
    root = search.root
    while root.untried:
        search.add_child(root)
    most = max(child.visits for child in root.children)
    while not search.proven(root) and perf_counter() < stop:
        child = min(search.candidates(root), key=lambda child: child.visits)
        if child.visits >= most:
            return
        next(step for step in search.steps(child) if step.phase == "backpropagation")
