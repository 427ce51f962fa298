"""The checks that all searchers share, kept here so that the algorithms read cleanly."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from math import inf, isclose
from numbers import Real
from random import Random
from reprlib import repr as brief
from time import perf_counter
from typing import Any, ParamSpec, TypeVar

from ..game import CHANCE, NO_ACTIONS, UNHASHABLE, Action, Evaluate, Game, Order, State, whole

P = ParamSpec("P")
T = TypeVar("T")
Choice = tuple[float, Action]  # A value, and the action that earns it.


def searcher(search: Callable[P, T]) -> Callable[P, T]:
    """Turn two puzzling failures of a search into advice."""

    @wraps(search)
    def explained(*args: P.args, **options: P.kwargs) -> T:
        try:
            return search(*args, **options)
        except RecursionError:
            raise ValueError(
                "this game is too deep for a recursive search, or its states repeat: "
                "search it with depth= and evaluate=, or use uct"
            ) from None
        except TypeError as error:
            if "unhashable" in str(error):
                raise ValueError(f"{UNHASHABLE} ({error})") from error
            raise

    return explained


def root(game: Game, state: State) -> State:
    """The state to search from."""
    if isinstance(game, type) or not hasattr(game, "is_terminal"):
        raise TypeError(f"expected an instance of a Game, like Nim(), not {brief(game)}")
    state = game.initial if state is None else state
    try:
        hash(state)
    except TypeError:
        raise ValueError(f"{UNHASHABLE} (got {brief(state)})") from None
    return state


def horizon(game: Game, depth: int | None, evaluate: Evaluate | None) -> tuple[float, Evaluate]:
    """The depth (infinite for None), and `evaluate` with a check on each of its guesses."""
    if depth is not None and evaluate is None:
        raise ValueError("depth= needs evaluate=, to guess the value where the search stops")
    low, high = game.utility_range
    dice = getattr(type(game), "chances", None) is not Game.chances

    def guess(game: Game, state: State) -> float:
        if dice and game.player(state) is CHANCE:
            raise wrong_player(CHANCE)
        value: Any = evaluate and evaluate(game, state)
        if value is None or not low < value < high:
            raise ValueError(
                f"evaluate returned {value!r}, but a guess must lie strictly between {low} and "
                f"{high} so that it never outranks a win: return squash(score, scale=...)"
                + ("" if low <= -1 and high >= 1 else ", moved and scaled into that range")
            )
        return value

    return inf if depth is None else whole("depth", depth, 1), guess


def moves(game: Game, state: State, order: Order | None = None) -> Sequence[Action]:
    """The actions of a live state, in the order to try them."""
    actions = game.actions(state)
    if not actions:
        raise ValueError(f"{NO_ACTIONS}, but {brief(state)} has none")
    if order is None:
        return actions
    ordered = order(game, state)
    ordered = list(ordered) if isinstance(ordered, Iterable) else []
    if len(ordered) != len(actions) or set(ordered) != set(actions):
        raise ValueError(f"order must return each of {brief(actions)} once, not {brief(ordered)}")
    return ordered


def outcomes(game: Game, state: State) -> list[tuple[Action, float]]:
    """The (outcome, probability) pairs of a chance state, without those that cannot happen."""
    pairs = list(game.chances(state))
    possible = [(outcome, p) for outcome, p in pairs if p > 0]
    if not isclose(sum(p for _, p in possible), 1) or any(p < 0 for _, p in pairs):
        raise ValueError(f"probabilities must not be negative and must sum to 1: {brief(pairs)}")
    return possible


def roll(game: Game, state: State, rng: Random) -> Action:
    """One outcome of a chance state, drawn with its probability."""
    faces, odds = zip(*outcomes(game, state), strict=True)
    return rng.choices(faces, odds)[0]


def wrong_player(player: object) -> ValueError:
    """The error for a state at which neither MAX nor MIN is to move."""
    if player is CHANCE:
        return ValueError("this game has chance nodes: use expectiminimax or uct")
    return ValueError(f"player must return MAX, MIN or CHANCE, not {player!r}")


def budget(iterations: int | None, seconds: float | None, most: float = inf) -> float:
    """How many iterations a Monte Carlo search may run."""
    if iterations is None and seconds is None:
        raise ValueError("give the search a budget: iterations=, seconds= or both")
    return most if iterations is None else whole("iterations", iterations, 1, most)


def deadline(seconds: float | None) -> float:
    """When to stop, on `perf_counter`'s clock: a little early, to leave time to answer."""
    return inf if seconds is None else perf_counter() + 0.96 * amount("seconds", seconds)


def amount(name: str, number: Any) -> float:
    """`number` as a float, or an error unless it is finite and not negative."""
    if isinstance(number, bool) or not isinstance(number, Real):
        raise TypeError(f"{name} must be a number, not {brief(number)}")
    if not 0 <= float(number) < inf:
        raise ValueError(f"{name} must be finite and not negative, not {number}")
    return float(number)
