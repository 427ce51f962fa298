"""Negamax: minimax in which every player maximises its own score."""

from math import inf

from ..game import MAX, MIN, Evaluate, Game, Result, State
from .contract import Choice, horizon, moves, root, searcher, wrong_player


@searcher
def negamax(
    game: Game, state: State = None, *, depth: int | None = None, evaluate: Evaluate | None = None
) -> Result:
    """The same answer as `minimax`. Inside, values are the mover's; the result's is MAX's."""
    limit, guess = horizon(game, depth, evaluate)
    state = root(game, state)

    def value(state: State, depth: float) -> Choice:
        sign = 1 if game.player(state) is MAX else -1
        if game.is_terminal(state):
            return sign * game.utility(state, MAX), None
        if depth == 0:
            return sign * guess(game, state), None
        if game.player(state) not in (MAX, MIN):
            raise wrong_player(game.player(state))
        actions = moves(game, state)
        v, best = -inf, actions[0]
        for action in actions:
            child = game.result(state, action)
            score, _ = value(child, depth - 1)
            if (game.player(child) is MAX) != (sign == 1):
                score = -score  # The turn passed, so their gain is my loss.
            if score > v:
                v, best = score, action
        return v, best

    v, best = value(state, limit)
    return Result(action=best, value=v if game.player(state) is MAX else -v)
