"""Check one setting, and name it in the error."""

from collections.abc import Collection
from math import inf
from numbers import Real
from reprlib import repr as brief
from typing import Any, TypeVar

T = TypeVar("T")


def require_whole(name: str, number: Any, low: int, high: float = inf) -> int:
    """`number` as an int, or an error unless it is a whole number from `low` to `high`."""
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {brief(number)}")
    if not low <= number <= high:
        allowed = f"at least {low}" if high == inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {allowed}, not {brief(number)}")
    return int(number)


def require_amount(name: str, number: Any) -> float:
    """`number` as a float, or an error unless it is finite and not negative."""
    if isinstance(number, bool) or not isinstance(number, Real):
        raise TypeError(f"{name} must be a number, not {brief(number)}")
    if not 0 <= float(number) < inf:
        raise ValueError(f"{name} must be finite and not negative, not {number}")
    return float(number)


def require_one_of(name: str, choice: T, allowed: Collection[T]) -> T:
    """`choice`, or an error that lists what is allowed."""
    if choice not in list(allowed):
        *others, last = map(repr, allowed)
        raise ValueError(f"{name} must be {', '.join(others)} or {last}, not {brief(choice)}")
    return choice
