"""Expectiminimax: minimax with dice."""

from ..game import CHANCE, MAX, MIN, Evaluate, Game, Result, State
from .assumptions import defined
from .contract import Choice, horizon, moves, outcomes, root, searcher, wrong_player


@searcher
def expectiminimax(
    game: Game, state: State = None, *, depth: int | None = None, evaluate: Evaluate | None = None
) -> Result:
    """The first best action, and MAX's expected value against best play.

    Chance uses no depth: the dice are always rolled before `evaluate` is asked.
    """
    limit, guess = horizon(game, depth, evaluate)

    def value(state: State, depth: float) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        player = game.player(state)
        if player is CHANCE:
            return chance_value(state, depth)
        if depth == 0:
            return guess(game, state), None
        if player in (MAX, MIN):
            return best_value(state, depth)
        raise wrong_player(player)

    def chance_value(state: State, depth: float) -> Choice:
        v = 0.0
        for outcome, p in outcomes(game, state):
            score, _ = value(game.result(state, outcome), depth)
            v += p * score
        return v, None

    def best_value(state: State, depth: float) -> Choice:
        choices = []
        for action in moves(game, state):
            score, _ = value(game.result(state, action), depth - 1)
            choices.append((defined(score), action))
        best = max if game.player(state) is MAX else min
        return best(choices, key=lambda choice: choice[0])

    v, best = value(root(game, state), limit)
    return Result(action=best, value=defined(v))
