"""Solve a whole game: minimax that remembers."""

from ..game import MAX, MIN, Game, State, whole
from .contract import moves, root, searcher, wrong_player


@searcher
def solve(game: Game, *, limit: int = 1_000_000) -> dict[State, float]:
    """MAX's exact value of every state that play can reach, up to `limit` states."""
    whole("limit", limit, 1)
    table: dict[State, float] = {}

    def value(state: State) -> float:
        if state not in table:
            table[state] = game.utility(state, MAX) if game.is_terminal(state) else best(state)
            if len(table) > limit:
                raise ValueError(
                    f"this game has more than {limit:,} states: search it with alphabeta, "
                    "or raise limit= (allow 150 bytes a state)"
                )
        return table[state]

    def best(state: State) -> float:
        player = game.player(state)
        if player not in (MAX, MIN):
            raise wrong_player(player)
        values = [value(game.result(state, action)) for action in moves(game, state)]
        return max(values) if player is MAX else min(values)

    value(root(game, None))
    return table
