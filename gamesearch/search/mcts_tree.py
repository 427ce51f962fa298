"""The tree that Monte Carlo tree search grows, and the record of one phase."""

from typing import NamedTuple

from ..game import CHANCE, MAX, MIN, Action, Game, Player, State
from .contract import moves, outcomes, wrong_player


class Node:
    """A state, with the statistics of the playouts that passed through it.

    `total` sums rewards in [0, 1] from the point of view of `side`: the player who chose the
    move that led here. `player` is who moves next, or None if the game is over.
    """

    def __init__(
        self, game: Game, state: State, parent: "Node | None" = None, action: Action = None
    ) -> None:
        self.state, self.parent, self.action = state, parent, action
        self.visits, self.total = 0, 0.0
        self.children: list[Node] = []
        self.untried: list[Action] = []
        self.player = None if game.is_terminal(state) else game.player(state)
        if self.player is MAX or self.player is MIN:
            self.untried = list(moves(game, state))
        elif self.player is CHANCE:
            self.untried = [outcome for outcome, _ in outcomes(game, state)]
        elif not game.is_terminal(state):
            raise wrong_player(self.player)
        chooser = parent.side if parent and parent.player is CHANCE else (parent or self).player
        self.side: Player = MIN if chooser is MIN else MAX

    @property
    def mean(self) -> float:
        """Q: the average reward for `side`, or 0 before the first visit."""
        return self.total / self.visits if self.visits else 0.0

    def lineage(self) -> list["Node"]:
        """This node, its parent, and so on up to the root."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes

    def __repr__(self) -> str:
        return f"Node(action={self.action!r}, N={self.visits}, Q={self.mean:.2f} for {self.side})"


class Step(NamedTuple):
    """One phase of one iteration, which has just ended at `node`."""

    iteration: int
    phase: str  # "selection", "expansion", "simulation" or "backpropagation"
    node: Node
    utility: float | None = None  # MAX's, once the playout is over.
