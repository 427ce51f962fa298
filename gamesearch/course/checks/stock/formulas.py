"""Cases for the two selection formulas."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import signature
from itertools import product
from math import inf, log, sqrt
from typing import Any

from ...._notation import numerals
from ..exercise import Case, Wrong
from .likeness import only
from .oracle import close
from .trees import number

Formula = Callable[..., float]


def ucb1(mean: float, parent_visits: float, visits: int, c: float) -> float:
    return mean + c * sqrt(log(parent_visits) / visits) if visits else inf


def puct(mean: float, prior: float, parent_visits: float, visits: int, c: float) -> float:
    return mean + c * prior * sqrt(parent_visits) / (1 + visits)


MISTAKES: dict[Formula, dict[str, Formula]] = {
    ucb1: {
        "the child's count were under the log": lambda q, p, n, c: ucb1(q, n, n, c),
        "the two counts were swapped": lambda q, p, n, c: ucb1(q, n, p, c),
        "there were no logarithm": lambda q, p, n, c: q + c * sqrt(p / n),
        "the log were to base 2": lambda q, p, n, c: q + c * sqrt(log(p, 2) / n),
        "the log were to base 10": lambda q, p, n, c: q + c * sqrt(log(p, 10) / n),
        "there were no square root": lambda q, p, n, c: q + c * log(p) / n,
        "c were inside the root": lambda q, p, n, c: q + sqrt(c * log(p) / n),
        "c were multiplied by a further √2": lambda q, p, n, c: ucb1(q, p, n, c * sqrt(2)),
        "`mean` were a total, to be divided again": lambda q, p, n, c: ucb1(q / n, p, n, c),
    },
    puct: {
        "the prior were left out": lambda q, p, m, n, c: puct(q, 1, m, n, c),
        "the denominator had no 1 +": lambda q, p, m, n, c: puct(q, p, m, n - 1, c),
        "it had UCB1's logarithm": lambda q, p, m, n, c: puct(q, p, log(m), n, c),
    },
}


@dataclass
class FormulaCase(Case):
    right: Formula
    arguments: tuple[float, ...]

    def code(self, name: str) -> str:
        names = ", ".join(signature(self.right).parameters)
        return f"{name}({', '.join(map(str, self.arguments))})  # {names}"

    def test(self, answer: Any) -> None:
        given, due = number(answer(*self.arguments)), self.right(*self.arguments)
        if not close(given, due):
            write = numerals([given, due])
            raise Wrong(f"The score should be {write(due)}, but it is {write(given)}.")

    def likeness(self, kind: str, attempt: Callable[..., Any]) -> str:
        cases = [case.arguments for case in formula_cases(self.right, tried=True)]
        scores = attempt(lambda answer: [number(answer(*case)) for case in cases], self)
        return only(
            words
            for words, slip in (MISTAKES[self.right].items() if scores else ())
            if all(close(score, slip(*case)) for score, case in zip(scores, cases, strict=True))
        )


def formula_cases(right: Formula, tried: bool) -> Iterator[FormulaCase]:
    counts = (
        [(100, 4), (30, 9), (8, 7), (2, 1), (1, 1)] if tried else [(9, 0), (5, 0), (1, 0), (0, 0)]
    )
    priors = [(0.2,), (0.6,), (1,), (0,)] if right is puct else [()]
    for (parent, visits), c, mean, prior in product(counts, (1, 1.5, 0), (0.5, 0, 1), priors):
        if parent or right is ucb1:
            yield FormulaCase(right, (mean, *prior, parent, visits, c))
