"""Minimax: look at everything."""

from math import inf

from ..game import MAX, MIN, Choice, Evaluate, Game, Result, State
from ..guards.limits import checked_guess, depth_limit
from ..guards.rules import checked_start, explains_errors, moves, wrong_player


@explains_errors
def minimax(
    game: Game, state: State = None, *, depth: int | None = None, evaluate: Evaluate | None = None
) -> Result:
    """The first best action, and MAX's exact value against best play.

    With `depth`, stop after that many moves and trust `evaluate(game, state)` there.
    """
    limit = depth_limit(depth, evaluate)
    guess = checked_guess(game, evaluate)

    def value(state: State, depth: float) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        if depth == 0:
            return guess(game, state), None
        player = game.player(state)
        if player is MAX:
            return max_value(state, depth)
        if player is MIN:
            return min_value(state, depth)
        raise wrong_player(player)

    def max_value(state: State, depth: float) -> Choice:
        actions = moves(game, state)
        v, best = -inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), depth - 1)
            if score > v:
                v, best = score, action
        return v, best

    def min_value(state: State, depth: float) -> Choice:
        actions = moves(game, state)
        v, best = inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), depth - 1)
            if score < v:
                v, best = score, action
        return v, best

    v, best = value(checked_start(game, state), limit)
    return Result(action=best, value=v)
