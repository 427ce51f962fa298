"""Alpha-beta: minimax without the work that cannot change the answer."""

from math import inf

from ..game import MAX, MIN, Choice, Evaluate, Game, Order, Result, State
from ..guards.limits import checked_guess, depth_limit
from ..guards.rules import checked_start, explains_errors, moves, wrong_player


@explains_errors
def alphabeta(
    game: Game,
    state: State = None,
    *,
    depth: int | None = None,
    evaluate: Evaluate | None = None,
    order: Order | None = None,
) -> Result:
    """Minimax's value, and the first best action in the order of `order(game, state)`.

    Below the root a value is exact only if alpha < v < beta. If v <= alpha the true value is
    at most v, and if v >= beta it is at least v (fail-soft, cutting on equality).
    """
    limit = depth_limit(depth, evaluate)
    guess = checked_guess(game, evaluate)

    def value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        if depth == 0:
            return guess(game, state), None
        player = game.player(state)
        if player is MAX:
            return max_value(state, alpha, beta, depth)
        if player is MIN:
            return min_value(state, alpha, beta, depth)
        raise wrong_player(player)

    def max_value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        actions = moves(game, state, order)
        v, best = -inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), alpha, beta, depth - 1)
            if score > v:
                v, best = score, action
            if v >= beta:
                break  # MIN has something at least as good elsewhere.
            alpha = max(alpha, v)
        return v, best

    def min_value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        actions = moves(game, state, order)
        v, best = inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), alpha, beta, depth - 1)
            if score < v:
                v, best = score, action
            if v <= alpha:
                break  # MAX has something at least as good elsewhere.
            beta = min(beta, v)
        return v, best

    v, best = value(checked_start(game, state), -inf, inf, limit)
    return Result(action=best, value=v)
