"""Alpha-beta as different students would correctly write it."""

from math import inf

from gamesearch import MAX, Result


def pair(game, state):
    def next_value(s, alpha, beta):
        if game.is_terminal(s):
            return None, game.utility(s, MAX)
        return (max_value if game.player(s) is MAX else min_value)(s, alpha, beta)

    def max_value(s, alpha, beta):
        best, move = -inf, None
        for a in game.actions(s):
            _, value = next_value(game.result(s, a), alpha, beta)
            if value > best:
                best, move = value, a
            if best >= beta:
                return move, best
            alpha = max(alpha, best)
        return move, best

    def min_value(s, alpha, beta):
        best, move = inf, None
        for a in game.actions(s):
            _, value = next_value(game.result(s, a), alpha, beta)
            if value < best:
                best, move = value, a
            if best <= alpha:
                return move, best
            beta = min(beta, best)
        return move, best

    action, value = next_value(state, -inf, inf)
    return Result(action=action, value=value)


def one_function(game, state, alpha=-inf, beta=inf):
    if game.is_terminal(state):
        return Result(action=None, value=game.utility(state, MAX))
    maximising = game.player(state) is MAX
    v, best = -inf if maximising else inf, None
    for action in game.actions(state):
        score = one_function(game, game.result(state, action), alpha, beta).value
        if score > v if maximising else score < v:
            v, best = score, action
        alpha, beta = (max(alpha, v), beta) if maximising else (alpha, min(beta, v))
        if alpha >= beta:
            break
    return Result(action=best, value=v)


def nega(game, state):
    def search(s, lo, hi):
        me = game.player(s)
        if game.is_terminal(s):
            return game.utility(s, me), None
        top, move = -999999999, None
        for a in game.actions(s):
            child = game.result(s, a)
            same = game.player(child) is me
            score = search(child, lo, hi)[0] if same else -search(child, -hi, -lo)[0]
            if score > top:
                top, move = score, a
            lo = max(lo, top)
            if lo >= hi:
                break
        return top, move

    value, move = search(state, -inf, inf)
    return Result(action=move, value=value if game.player(state) is MAX else -value)


def children_first(game, state, alpha=-inf, beta=inf):
    if game.is_terminal(state):
        return Result(action=None, value=game.utility(state, MAX))
    children = [(action, game.result(state, action)) for action in game.actions(state)]
    results = []
    for action, child in children:
        results.append(Result(action=action, value=children_first(game, child, alpha, beta).value))
        if game.player(state) is MAX:
            alpha = max(alpha, results[-1].value)
        else:
            beta = min(beta, results[-1].value)
        if alpha >= beta:
            break
    return (max if game.player(state) is MAX else min)(results, key=lambda result: result.value)
