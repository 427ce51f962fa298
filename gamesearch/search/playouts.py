"""A game played to its end outside the tree, with and without proofs."""

from random import Random

from ..game import MAX, Action, Game, State
from ..guards.rules import outcomes
from .proofs import Proofs

LONGEST_PLAYOUT = 1_000_000


def roll(game: Game, state: State, rng: Random) -> Action:
    """One outcome of a chance state, drawn with its probability."""
    faces, odds = zip(*outcomes(game, state), strict=True)
    return rng.choices(faces, odds)[0]


class Playout:
    """Holds the current `state`, and whether the playout is `over`."""

    def __init__(self, game: Game, state: State) -> None:
        self.game, self.state, self.length = game, state, 0
        self.over = game.is_terminal(state)

    def play(self, action: Action) -> None:
        self.state = self.game.result(self.state, action)
        self.over = self.game.is_terminal(self.state)
        self.length += 1
        if self.length > LONGEST_PLAYOUT:
            raise ValueError(f"a playout passed {LONGEST_PLAYOUT:,} moves: the game must end")

    def utility(self) -> float:
        """MAX's result, once the playout is over."""
        return self.game.utility(self.state, MAX)


class ProvingPlayout(Playout):
    """Stops early at a proven state, and then proves what it can of its own line."""

    def __init__(self, game: Game, state: State, proofs: Proofs) -> None:
        super().__init__(game, state)
        self.proofs, self.line = proofs, [state]
        self.over = self.over or state in proofs

    def play(self, action: Action) -> None:
        super().play(action)
        self.line.append(self.state)
        self.over = self.over or self.state in self.proofs

    def utility(self) -> float:
        if unproven := self.proofs.learn(self.line):
            self.proofs.dig(unproven[-1])
        value, _ = self.proofs[self.state]
        return value
