"""Advice on a position: each move's value, and among equals the fastest win or slowest loss."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from ..._notation import action_name, numerals, plural
from ...arena.match import winner_of
from ...game import MAX, Action, Game, Player, State, branches
from ...search.mcts import uct

PATIENCE = 40_000  # Positions to look at, in all, when timing wins and losses.
FURTHEST = 60  # Plies.


class Hint(NamedTuple):
    best: Action
    notes: dict[Action, str]
    advice: str


class Tired(Exception):
    """The look-ahead has used up its positions."""


def hint(game: Game, state: State, searcher: Callable[..., Any] | None) -> Hint:
    """Value each move with `searcher`, or else with a short `uct`, for the player to move."""
    me, actions = game.player(state), game.actions(state)
    budget = max(20, 3000 // len(actions))
    search = searcher or (lambda g, s: uct(g, s, iterations=budget, prove=True, seed=0))
    children = {action: game.result(state, action) for action in actions}
    sign = 1 if me is MAX else -1
    values = {action: sign * search(game, child).value for action, child in children.items()}
    tied = {
        action: children[action] for action in actions if values[action] == max(values.values())
    }
    wins, losses = _timings(game, tied, me)
    best = min(tied, key=lambda action: (wins.get(action, inf), -losses.get(action, inf)))
    write = numerals(round(value, 2) for value in values.values())
    notes = {action: write(round(value, 2)) for action, value in values.items()}
    advice = f"Try {action_name(best)}"
    if best in wins:
        turns = plural(wins[best], "more ply", "more plies")
        advice += f": it forces a win within {turns}" if wins[best] else ": it wins at once"
    elif len(losses) == len(actions):
        slowest = ", which holds out longest" if len(set(losses.values())) > 1 else ""
        advice = f"The game is lost against best play. {advice}{slowest}"
    elif len(tied) == len(actions) and sign * values[best] == game.utility_range[sign < 0]:
        advice = f"The hint finds the game lost after every move. {advice}"
    return Hint(best, notes, f"Each move's value, for you: higher is better. {advice}.")


def _timings(
    game: Game, children: dict[Action, State], me: Player
) -> tuple[dict[Action, int], dict[Action, int]]:
    """The plies in which each move is proven to win, and to lose, as far as patience lasts."""
    known: dict[tuple[State, Player, int], bool] = {}

    def forces(state: State, player: Player, plies: int) -> bool:
        if (state, player, plies) not in known:
            if len(known) > PATIENCE:
                raise Tired
            if plies == 0 or game.is_terminal(state):
                won = winner_of(game, state) is player
            else:
                below = (game.result(state, action) for action in branches(game, state))
                enough = any if game.player(state) is player else all
                won = enough(forces(child, player, plies - 1) for child in below)
            known[state, player, plies] = won
        return known[state, player, plies]

    wins: dict[Action, int] = {}
    losses: dict[Action, int] = {}
    try:
        for plies in range(FURTHEST):
            open_moves = {a: child for a, child in children.items() if a not in losses}
            wins |= {a: plies for a, child in open_moves.items() if forces(child, me, plies)}
            losses |= {a: plies for a, s in open_moves.items() if forces(s, me.opponent, plies)}
            if wins or not open_moves:
                break
    except Tired:
        pass
    return wins, losses
