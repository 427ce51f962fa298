"""What some searchers take for granted about a game, tested before they lean on it."""

from math import isfinite, isnan
from random import Random
from reprlib import repr as brief

from ..game import MAX, Game, State, branches

PROBE = 400  # Random moves, in all.


def stray_utility(game: Game, state: State) -> float | None:
    """A utility outside the default `utility_range`, if random play from here finds one.

    A game that states its range is believed: `check_game` is the test of that.
    """
    if "utility_range" in vars(game) or game.utility_range is not Game.utility_range:
        return None
    rng, here, (low, high) = Random(0), state, game.utility_range
    for _ in range(PROBE):
        if actions := branches(game, here):
            here = game.result(here, rng.choice(list(actions)))
        elif not game.is_terminal(here) or low <= (utility := game.utility(here, MAX)) <= high:
            here = state
        else:
            return utility
    return None


def require_true_range(game: Game, state: State, user: str) -> None:
    if (utility := stray_utility(game, state)) is not None:
        raise ValueError(
            f"{user} relies on utility_range, which this game leaves at {game.utility_range}, "
            f"yet it can score {utility}: set utility_range to its lowest and highest scores"
        )


def require_finite_range(game: Game, user: str) -> tuple[float, float]:
    low, high = game.utility_range
    if not isfinite(high - low) or low >= high:
        raise ValueError(f"{user} needs a finite utility_range, not {game.utility_range}")
    return low, high


def require_bounds(game: Game, state: State) -> tuple[float, float]:
    """The range that Star1 prunes against."""
    low, high = game.utility_range
    if not isfinite(high - low):
        raise ValueError("star1 needs a finite utility_range: use expectiminimax")
    require_true_range(game, state, "star1")
    return low, high


def require_provable(game: Game, state: State) -> None:
    """Proofs are filed under states, and a win is the end of `utility_range`."""
    for action in list(branches(game, state))[:1]:
        if game.result(state, action) != game.result(state, action):
            raise ValueError(
                f"prove=True needs equal moves to give equal states, unlike {brief(state)}: "
                "use tuples, or a frozen dataclass, which has __eq__ and __hash__"
            )
    require_true_range(game, state, "prove=True")


def defined(value: float) -> float:
    """A value that has come up through chance nodes."""
    if isnan(value):
        raise ValueError("a chance node averages +∞ with −∞, which has no value: use finite scores")
    return value
