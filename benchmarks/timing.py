"""Time rivals in turn, so that a slow spell of the machine falls on all of them."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

SOLVED = Path(__file__).resolve().parents[2] / "shared" / "data" / "connect-four"


def seconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def race(*rivals: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each rival's median time."""
    times = [[seconds(work) for work in rivals] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def share(score: tuple[float, float, float]) -> str:
    return "{:.1%} ({:.0%} to {:.0%})".format(*score)
