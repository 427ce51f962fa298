"""Run a check in a process of its own, and report on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import Any

from ..arena.process import Child, Failed
from ..games import TreeGame
from . import game_checks, mcts_checks
from .search_checks import searcher_check
from .verdict import Check, Part, Verdict, is_empty

SECONDS = 6  # For the check itself, once its process is up.
SEARCHERS = ("minimax", "alphabeta", "depth_limited", "deepening", "quiescence", "expectiminimax")
CHECKS: dict[str, Callable[[Any], Check]] = {
    "coins": game_checks.coins,
    **{name: partial(searcher_check, name) for name in SEARCHERS},
    "heuristic": game_checks.heuristic,
    "ucb1": mcts_checks.ucb1_check,
    "mcts": mcts_checks.mcts,
    "careful_agent": game_checks.careful_agent,
    "optimal_moves": game_checks.optimal_moves,
    "table": game_checks.table,
    "puct": mcts_checks.puct_check,
}


@dataclass(frozen=True)
class Report:
    """`score` is the share of the check's parts that passed."""

    passed: bool
    score: float
    message: str
    _failure: Verdict | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        from ..viz.pages import marked
        from ..viz.render.html import show_note

        failure = self._failure
        picture = marked(TreeGame(failure.tree), failure.views) if failure and failure.tree else b""
        show_note(self.message, picture)


def check(name: str, function: Any) -> Report:
    """Test your answer to the exercise `name`. Whatever the answer does, this returns."""
    if name not in CHECKS:
        near = get_close_matches(str(name), CHECKS, 1) or list(CHECKS)
        raise ValueError(f"there is no check called {name!r}: try {', '.join(near)}")
    if not callable(function):
        raise TypeError(f"pass the function itself, without calling it: got {function!r}")
    verdicts, trying, child = [], "its first case", Child()
    try:
        list(child.run(_load, function, timeout=120))
        for item in child.run(_examine, name, function, timeout=SECONDS):
            trying = item if isinstance(item, str) else trying
            verdicts += [item] if isinstance(item, Verdict) else []
        return _report(name, verdicts)
    except TimeoutError:
        problem = f"It did not finish {trying} in {SECONDS} seconds: look for an endless loop."
    except Failed as failure:
        problem = f"It {failure} on {trying}."
    finally:
        child.close()
    passes, parts = sum(not verdict.problem for verdict in verdicts), len(CHECKS[name](function))
    return Report(False, passes / parts, f"✗ {name}: {passes} of {parts} parts passed. {problem}")


def _load(function: Any) -> list[None]:
    return []  # Arriving here has imported whatever the function needs.


def _examine(name: str, function: Any) -> Part:
    try:
        for part in () if is_empty(function) else CHECKS[name](function):
            yield from part
    except NotImplementedError:
        yield Verdict("a part", "Not attempted.")


def _report(name: str, verdicts: list[Verdict]) -> Report:
    failures = [verdict for verdict in verdicts if verdict.problem]
    if all(verdict.problem == "Not attempted." for verdict in verdicts):
        return Report(False, 0, f"○ {name}: not attempted.")
    if not failures:
        return Report(True, 1, f"✓ {name}: all {len(verdicts)} parts passed.")
    passes, first = len(verdicts) - len(failures), failures[0]
    others = f"\nAlso not passed: {'; '.join(v.part for v in failures[1:])}." * bool(failures[1:])
    heading = f"✗ {name}: {passes} of {len(verdicts)} parts passed. First failure: {first.part}."
    return Report(False, passes / len(verdicts), f"{heading}\n{first.problem}{others}", first)
