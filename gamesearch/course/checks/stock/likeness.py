"""Name a known mistake, but only if imitating it matches every case, and no other does."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from ...._whose import is_users
from ....games import TreeGame
from ..findings import quote
from . import oracle


def only(matches: Iterable[str]) -> str:
    """What the answer behaves like, if that is one thing. It need not be how the code reads."""
    found = set(matches)
    return f"On every case it behaves as if {found.pop()}." if len(found) == 1 else ""


def of_values(cases: list[Any], attempt: Callable[..., Any]) -> str:
    suspects = dict(oracle.WRONG_VALUES)

    def rule_out(answer: Any) -> bool:
        for case in cases:
            value, quiet = case.outcome(answer)[0], case.name == "quiescence"
            for mistake in list(suspects):
                imitated = oracle.value(case.state, mistake, case.depth, quiet)
                if not oracle.close(value, imitated):
                    del suspects[mistake]
            if not suspects:
                break
        return True

    return only(suspects.values()) if attempt(rule_out, cases[-1]) else ""


def of_pruning(cases: list[Any], styles: list[Any], attempt: Callable[..., Any]) -> str:
    logs = attempt(lambda answer: [case.visits(answer) for case in cases], cases[-1])
    if not logs:
        return ""

    def imitates(lost: str, style: Any) -> bool:
        return all(
            log.keys() == oracle.pruned_search(case.state, log, lost=lost, **style).keys()
            for case, log in zip(cases, logs, strict=True)
        )

    matches = [lost for lost in oracle.LOST_PRUNING if any(imitates(lost, s) for s in styles)]
    if matches == ["all"] and (early := attempt(lambda a: _builds_first(cases[-1], a), cases[-1])):
        return early
    return only(oracle.LOST_PRUNING[lost] for lost in matches)


def _builds_first(case: Any, answer: Any) -> str:
    """Whether many of the answer's calls come only after it has made the last node."""
    calls: list[Any] = []  # For each node made, the line that made it; for each other call, None.

    def note(frame: Any, event: str, arg: Any) -> None:
        if event == "call" and frame.f_code is TreeGame.result.__code__:
            calls.append((frame.f_back.f_code, frame.f_back.f_lineno))
        elif event == "call" and is_users(frame.f_code.co_filename):
            calls.append(None)

    sys.setprofile(note)
    try:
        case.outcome(answer)
    finally:
        sys.setprofile(None)
    made = [i for i, place in enumerate(calls) if place]
    if not made or len(calls) - 1 - made[-1] < len(made) / 5:
        return ""
    return (
        f"It generates every node first, and only then searches them, so pruning saves none of "
        f"that work. The nodes are made at {quote(*calls[made[-1]])}"
    )
