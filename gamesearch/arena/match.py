"""Referee one game."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from random import Random
from reprlib import repr as brief

from .._settings import require_whole
from .._whose import Failed
from ..game import CHANCE, MAX, MIN, Action, Game, Player, State
from ..guards.limits import deadline
from ..guards.rules import checked_start, moves
from ..search.playouts import roll
from .agents import Agent
from .seats import Seat, TimedSeat


@dataclass(frozen=True, kw_only=True)
class Record:
    """One game. `actions` includes the opening and the dice, whose `times` are 0."""

    actions: tuple[Action, ...]
    times: tuple[float, ...]
    winner: Player | None
    forfeit: str | None = None


def play_game(
    game: Game,
    first: Agent,
    second: Agent,
    *,
    seconds: float | None = None,
    seed: int | None = None,
    opening: Sequence[Action] = (),
    max_moves: int = 10_000,
) -> Record:
    """Play `first` as MAX against `second`, after the actions in `opening`.

    An agent that raises, exits, moves illegally or has no move within `seconds` forfeits.
    A game that outlasts `max_moves` is a draw.
    """
    check_entry(game, [first, second], seconds)
    rng, state = Random(seed), game.play(opening)
    actions, times = list(opening), [0.0] * len(opening)
    winner = forfeit = None
    with ExitStack() as stack:
        seats: dict[Player, Seat] = {}
        for player, agent in (MAX, first), (MIN, second):
            place = agent, game, rng.getrandbits(32)
            seats[player] = Seat(*place) if seconds is None else TimedSeat(*place, seconds)
            stack.callback(seats[player].finish)
        try:
            for player in seats:
                seats[player].start()
            while not game.is_terminal(state) and len(actions) < require_whole(
                "max_moves", max_moves, 1
            ):
                player = game.player(state)
                if player is CHANCE:
                    actions.append(roll(game, state, rng))
                else:
                    actions.append(legal(moves(game, state), seats[player].move(state)))
                times.append(0.0 if player is CHANCE else seats[player].used)
                state = game.result(state, actions[-1])
            winner = winner_of(game, state)
        except Failed as failure:
            winner, forfeit = player.opponent, str(failure)
    return Record(actions=tuple(actions), times=tuple(times), winner=winner, forfeit=forfeit)


def check_entry(game: Game, agents: list[Agent], seconds: float | None) -> None:
    checked_start(game, None)
    deadline(seconds)
    if seconds == 0:
        raise ValueError("seconds must be more than 0; leave it out to play without a clock")
    for agent in agents:
        if not callable(agent):
            raise TypeError(f"an agent is a callable (game, state) -> action, not {brief(agent)}")


def legal(actions: Sequence[Action], action: Action) -> Action:
    """The game's own copy of an agent's action."""
    with suppress(ValueError):
        return actions[actions.index(action)]
    hint = ": wrap a searcher with agent(...)" if hasattr(action, "action") else ""
    raise Failed(f"made the illegal move {brief(action)}{hint}")


def winner_of(game: Game, state: State) -> Player | None:
    """The player with the higher utility, or None for a draw or an unfinished game."""
    if not game.is_terminal(state):
        return None
    mine, theirs = game.utility(state, MAX), game.utility(state, MIN)
    if mine == theirs:
        return None
    return MAX if mine > theirs else MIN


def random_opening(game: Game, plies: int, rng: Random) -> list[Action]:
    """Up to `plies` random moves, stopping short of one that would end the game."""
    state, actions = game.initial, []
    while plies and not game.is_terminal(state):
        if game.player(state) is CHANCE:
            action = roll(game, state, rng)
        else:
            action = rng.choice(moves(game, state))
            plies -= 1
        state = game.result(state, action)
        if not game.is_terminal(state):
            actions.append(action)
    return actions
