"""Pruning as some courses teach it: a tie does not cut."""

from math import inf

from ..game import CHANCE, MAX, Choice, Game, Result, State
from ..guards.rules import checked_start, moves, outcomes


def strict_alphabeta(game: Game, state: State = None) -> Result:
    """`alphabeta`, with > and < for ≥ and ≤. At chance nodes it is `star1`, changed likewise."""
    low, high = game.utility_range

    def value(state: State, alpha: float, beta: float) -> Choice:
        if game.is_terminal(state):
            return game.utility(state, MAX), None
        if game.player(state) is CHANCE:
            return chance_value(state, alpha, beta)
        if game.player(state) is MAX:
            return max_value(state, alpha, beta)
        return min_value(state, alpha, beta)

    def max_value(state: State, alpha: float, beta: float) -> Choice:
        actions = moves(game, state)
        v, best = -inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), alpha, beta)
            if score > v:
                v, best = score, action
            if v > beta:
                break  # MIN has something better elsewhere.
            alpha = max(alpha, v)
        return v, best

    def min_value(state: State, alpha: float, beta: float) -> Choice:
        actions = moves(game, state)
        v, best = inf, actions[0]
        for action in actions:
            score, _ = value(game.result(state, action), alpha, beta)
            if score < v:
                v, best = score, action
            if v < alpha:
                break  # MAX has something better elsewhere.
            beta = min(beta, v)
        return v, best

    def chance_value(state: State, alpha: float, beta: float) -> Choice:
        v, unseen = 0.0, 1.0
        for outcome, p in outcomes(game, state):
            unseen -= p
            floor = (alpha - v - unseen * high) / p
            ceiling = (beta - v - unseen * low) / p
            score, _ = value(game.result(state, outcome), floor, ceiling)
            v += p * score
            if score < floor:
                return v + unseen * high, None
            if score > ceiling:
                return v + unseen * low, None
        return v, None

    v, best = value(checked_start(game, state), -inf, inf)
    return Result(action=best, value=v)
