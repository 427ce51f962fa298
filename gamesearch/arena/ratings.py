"""Elo ratings, with their uncertainty, from a Bradley-Terry fit."""

from collections.abc import Mapping, Sequence
from math import log, sqrt
from typing import NamedTuple

ELO = 400 / log(10)  # Points for each unit of log odds.
Z = 1.959964
SPREAD = 400.0  # Points: the standard deviation that is assumed of a field before it has played.
Points = Mapping[tuple[str, str], float]


class Rating(NamedTuple):
    """`low` and `high` bound it at 95%, measured from the field's average."""

    elo: float
    low: float
    high: float


def rate(names: Sequence[str], points: Points, swiss: bool) -> dict[str, Rating]:
    """`points[a, b]` is what a took from b. The average rating is 1500.

    Something must keep a perfect score's rating finite. Outside Swiss, each pairing gets one
    imaginary draw. That squeezes the ratings together, so intervals come from a normal prior.
    """
    spread = SPREAD
    for _ in range(6):  # The prior takes the field's own spread, with two agents' worth of SPREAD.
        ratings = _fit(names, points, draw=0, prior=(ELO / spread) ** 2)
        squares = [(r.elo - 1500) ** 2 + ((r.high - r.elo) / Z) ** 2 for r in ratings.values()]
        spread = sqrt((sum(squares) + 2 * SPREAD**2) / (len(names) + 2))
    if swiss:
        return ratings
    for name, (elo, _, _) in _fit(names, points, draw=0.5, prior=0).items():
        ratings[name] = Rating(elo, min(elo, ratings[name].low), max(elo, ratings[name].high))
    return ratings


def _fit(names: Sequence[str], points: Points, draw: float, prior: float) -> dict[str, Rating]:
    import numpy as np

    place = {name: i for i, name in enumerate(names)}
    won = np.zeros((len(names), len(names)))
    for (name, other), share in points.items():
        won[place[name], place[other]] = share + draw
    played, strength = won + won.T, np.zeros(len(names))
    for _ in range(100):  # Newton's method.
        expected = 1 / (1 + np.exp(strength - strength[:, None]))
        weights = played * expected * expected.T
        information = np.diag(weights.sum(axis=1) + prior) - weights
        covariance = np.linalg.pinv(information, 1e-10, hermitian=True)
        step = covariance @ ((won - played * expected).sum(axis=1) - prior * strength)
        strength += step / max(1, abs(step).max())
        if abs(step).max() < 1e-9:
            break
    centring = np.eye(len(names)) - 1 / len(names)
    errors = ELO * np.sqrt(abs(np.diag(centring @ covariance @ centring)))
    elos = 1500 + ELO * (centring @ strength)
    return {
        name: Rating(float(elo), float(elo - Z * error), float(elo + Z * error))
        for name, elo, error in zip(names, elos, errors, strict=True)
    }
