"""Quiescence search: do not stop to evaluate in the middle of a fight."""

from collections.abc import Callable, Sequence
from math import inf

from ..game import MAX, MIN, Action, Evaluate, Game, Order, Result, State, whole
from .contract import Choice, horizon, moves, root, searcher, wrong_player


@searcher
def quiescence(
    game: Game,
    state: State = None,
    *,
    depth: int,
    evaluate: Evaluate,
    unquiet: Order,
    extend: Callable[[Game, State], bool] | None = None,
    order: Order | None = None,
    extra: int = 16,
) -> Result:
    """Alpha-beta to `depth`, and past it along the moves in `unquiet(game, state)`.

    Past the horizon the mover may "stand pat": decline those moves and take the evaluation.
    Where `extend(game, state)` is true, as in check, all moves are searched and use no depth.
    No line goes more than `extra` moves beyond `depth`.
    """
    limit, guess = horizon(game, depth, evaluate)
    longest = limit + whole("extra", extra, 0)

    def value(state: State, alpha: float, beta: float, depth: float, ply: int) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        if ply == longest:
            return guess(game, state), None
        player = game.player(state)
        if player not in (MAX, MIN):
            raise wrong_player(player)
        forced = extend is not None and extend(game, state)
        if depth > 0 or forced:
            v, actions = -inf if player is MAX else inf, moves(game, state, order)
        else:
            v, actions = guess(game, state), list(unquiet(game, state))  # Stand pat, or fight on.
        return improve(state, v, actions, alpha, beta, depth if forced else depth - 1, ply)

    def improve(
        state: State,
        v: float,
        actions: Sequence[Action],
        alpha: float,
        beta: float,
        depth: float,
        ply: int,
    ) -> Choice:
        maximising, best = game.player(state) is MAX, actions[0] if actions else None
        for action in actions:
            alpha, beta = (max(alpha, v), beta) if maximising else (alpha, min(beta, v))
            if alpha >= beta:
                break
            score, _ = value(game.result(state, action), alpha, beta, depth, ply + 1)
            if score > v if maximising else score < v:
                v, best = score, action
        return v, best

    v, best = value(root(game, state), -inf, inf, limit, 0)
    return Result(action=best, value=v)
