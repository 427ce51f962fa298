"""Exact values that a Monte Carlo search has come across, shared between equal states."""

from collections.abc import Iterable

from ..game import CHANCE, MAX, Action, Game, State, branches
from .contract import Choice, moves, outcomes


class Proofs(dict[State, Choice]):
    """For each proven state, MAX's exact value and an action that earns it."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def learn(self, line: list[State]) -> list[State]:
        """Prove a line of play from its end backwards. Return the part that is left unproven."""
        while line and self.settle(line[-1]):
            line.pop()
        return line

    def dig(self, state: State) -> None:
        """Follow unproven moves down to a state that can be proven, and prove back from there.

        Unless states repeat or lines pass 1,000 moves, this always adds a proof.
        """
        line: dict[State, None] = {}  # An ordered set.
        while state not in line and len(line) < 1000 and not self.settle(state):
            line[state] = None
            children = (self.game.result(state, action) for action in branches(self.game, state))
            state = next(child for child in children if child not in self)
        self.learn(list(line))

    def settle(self, state: State) -> bool:
        """Prove the state from what is known of its children, if possible. Is it proven?"""
        if state not in self and (proof := self.deduce(state)):
            self[state] = proof
        return state in self

    def deduce(self, state: State) -> Choice | None:
        game = self.game
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        if game.player(state) is CHANCE:
            odds = dict(outcomes(game, state))
            known = self.known(state, odds)
            return (sum(v * odds[o] for v, o in known), None) if len(known) == len(odds) else None
        better, actions = max if game.player(state) is MAX else min, moves(game, state)
        known = self.known(state, actions)
        best = better(known, key=lambda choice: choice[0], default=None)
        # One winning move proves a win. Anything less needs every move proven.
        won = best and best[0] == better(game.utility_range)
        return best if won or len(known) == len(actions) else None

    def known(self, state: State, actions: Iterable[Action]) -> list[Choice]:
        """The value of each of these actions that leads to a proven or finished state."""
        children = [(self.game.result(state, action), action) for action in actions]
        return [
            (self[child][0], action)
            for child, action in children
            if child in self or (self.game.is_terminal(child) and self.settle(child))
        ]
