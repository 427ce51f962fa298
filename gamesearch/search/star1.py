"""Star1 (Ballard, 1983): alpha-beta through chance nodes."""

from math import inf, isfinite

from ..game import CHANCE, MAX, MIN, Evaluate, Game, Result, State
from .assumptions import require_true_range
from .contract import Choice, horizon, moves, outcomes, root, searcher, wrong_player


@searcher
def star1(
    game: Game, state: State = None, *, depth: int | None = None, evaluate: Evaluate | None = None
) -> Result:
    """Expectiminimax's value, up to rounding, and a best action. Bounds are as in `alphabeta`.

    It needs a finite `utility_range`, and the tighter that is, the more it prunes.
    """
    limit, guess = horizon(game, depth, evaluate)
    low, high = game.utility_range
    if not isfinite(high - low):
        raise ValueError("star1 needs a finite utility_range: use expectiminimax")
    require_true_range(game, root(game, state), "star1")

    def value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        player = game.player(state)
        if player is CHANCE:
            return chance_value(state, alpha, beta, depth)
        if depth == 0:
            return guess(game, state), None
        if player in (MAX, MIN):
            return best_value(state, alpha, beta, depth)
        raise wrong_player(player)

    def chance_value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        v, unseen = 0.0, 1.0  # The weighted sum so far, and the probability still to come.
        for outcome, p in outcomes(game, state):
            unseen -= p
            floor = (alpha - v - unseen * high) / p  # At or below this, even luck cannot help.
            ceiling = (beta - v - unseen * low) / p
            score, _ = value(game.result(state, outcome), floor, ceiling, depth)
            v += p * score
            if score <= floor:
                return min(alpha, v + unseen * high), None
            if score >= ceiling:
                return max(beta, v + unseen * low), None
        return v, None

    def best_value(state: State, alpha: float, beta: float, depth: float) -> Choice:
        maximising, actions = game.player(state) is MAX, moves(game, state)
        v, best = -inf if maximising else inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), alpha, beta, depth - 1)
            if score > v if maximising else score < v:
                v, best = score, action
            if v >= beta if maximising else v <= alpha:
                break
            alpha, beta = (max(alpha, v), beta) if maximising else (alpha, min(beta, v))
        return v, best

    v, best = value(root(game, state), -inf, inf, limit)
    return Result(action=best, value=v)
