"""Iterative deepening: search one move deeper until time runs out."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import inf
from time import perf_counter

from ..game import MAX, MIN, Action, Evaluate, Game, Order, Result, State
from .assumptions import stray_utility
from .contract import Choice, deadline, horizon, moves, root, searcher, wrong_player


@searcher
def iterative_deepening(
    game: Game,
    state: State = None,
    *,
    evaluate: Evaluate,
    seconds: float | None = None,
    depth: int | None = None,
    order: Order | None = None,
    table: bool = True,
) -> Result:
    """The deepest result of `deepen`: alpha-beta's value, the fastest win, the slowest loss."""
    if seconds is None and depth is None:
        raise ValueError("iterative_deepening needs seconds=, depth= or both")
    *_, deepest = deepen(
        game, state, evaluate=evaluate, seconds=seconds, depth=depth, order=order, table=table
    )
    return deepest


def deepen(
    game: Game,
    state: State = None,
    *,
    evaluate: Evaluate,
    seconds: float | None = None,
    depth: int | None = None,
    order: Order | None = None,
    table: bool = True,
) -> Iterator[Result]:
    """Yield the result of depth 1, 2, 3, ... until a limit, or until the value is certain.

    Depth 1 always finishes. `table=False` turns the transposition table off.
    """
    stop, state = deadline(seconds), root(game, state)
    limit, guess = horizon(game, depth, evaluate)
    search = TableSearch(game, guess, order, table)
    for d in count(1):
        try:
            v, best = search.run(state, d, stop if d > 1 else inf)
        except OutOfTime:
            return  # A half-finished depth has not seen every move, so discard it.
        yield Result(action=best, value=v)
        if d == limit or is_best_possible(game, state, v) or not search.guessed:
            return


def is_best_possible(game: Game, state: State, v: float) -> bool:
    """Whether one player has been shown a result that nothing could improve on."""
    return v in game.utility_range and stray_utility(game, state) is None


class OutOfTime(Exception):
    """Unwinds the recursion when the clock runs out."""


class TableSearch:
    """Alpha-beta that remembers best moves between depths, and values within one."""

    def __init__(self, game: Game, guess: Evaluate, order: Order | None, table: bool) -> None:
        self.game, self.guess, self.order, self.use_table = game, guess, order, table
        self.best: dict[State, Action] = {}

    @searcher
    def run(self, state: State, depth: int, stop: float) -> Choice:
        self.table: dict[tuple[State, int], tuple[float, float]] = {}
        self.stop, self.guessed = stop, False
        v = self.value(state, -inf, inf, depth)
        return v, self.best.get(state)

    def value(self, state: State, alpha: float, beta: float, depth: int) -> float:
        if perf_counter() > self.stop:
            raise OutOfTime
        if self.game.is_terminal(state):
            return self.game.utility(state, MAX)
        if depth == 0:
            self.guessed = True
            return self.guess(self.game, state)
        if (state, depth) in self.table:
            lower, upper = self.table[state, depth]  # The true value lies between these.
            if lower >= beta or lower == upper:
                return lower
            if upper <= alpha:
                return upper
        v, self.best[state] = self.choose(state, alpha, beta, depth)
        if self.use_table:
            self.table[state, depth] = (v if v > alpha else -inf, v if v < beta else inf)
        return v

    def ordered(self, state: State) -> Sequence[Action]:
        actions = moves(self.game, state, self.order)
        if state not in self.best:
            return actions
        first = self.best[state]
        return [first, *(action for action in actions if action != first)]

    def choose(self, state: State, alpha: float, beta: float, depth: int) -> Choice:
        player = self.game.player(state)
        if player not in (MAX, MIN):
            raise wrong_player(player)
        actions = self.ordered(state)
        v, best = -inf if player is MAX else inf, actions[0]
        for action in actions:
            score = self.value(self.game.result(state, action), alpha, beta, depth - 1)
            if player is MAX and score > v:
                v, best, alpha = score, action, max(alpha, score)
            elif player is MIN and score < v:
                v, best, beta = score, action, min(beta, score)
            if alpha >= beta:
                break
        return v, best
