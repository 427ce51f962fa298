"""The first wrong step of a search: the earliest node whose answer the true value belies."""

import re
from contextlib import suppress
from math import inf
from typing import Any

from ...._notation import action_name, numerals, plural
from ...._whose import is_users
from ....arena.thinking import seed_globals
from ....game import CHANCE, MAX, State, branches
from ....tracing import Event, Trace, source, trace
from ..findings import Step, quote
from .oracle import close

num = numerals()
GIVEN = "It was given"


def first_wrong_step(case: Any, sample: Any, answer: Any, kind: str) -> Step | None:
    """None if tracing cannot see one. `sample` is a case large enough to show a negamax by."""
    larger = _traced(sample, answer, None)
    run = _traced(case, answer, larger.negamax if larger else None)
    if run is None:
        return None
    finder = {"value": _wrong_value, "action": _wrong_action, "pruning": _missed_cutoff}[kind]
    found = finder(case, run)
    event = run.events[found[0]] if found else None
    if not (found and event and event.code and is_users(event.code.co_filename)):
        return None
    run.result = run.result if hasattr(run.result, "value") else None
    text, state = f"The first wrong step: {found[1]}", _state_at(case, event.path)
    return Step(
        text, quote(event.code, event.line), found[0], run, state=state, misinformed=GIVEN in text
    )


def _traced(case: Any, answer: Any, negamax: bool | None) -> Trace | None:
    tools = dict(zip(("evaluate", "unquiet"), case.tools, strict=False))
    if case.depth < inf:
        tools["depth"] = case.depth

    def search(game: Any, state: State, depth: Any = None, **given: Any) -> Any:
        return case.call(answer, game, state, *given.values())

    seed_globals(0)
    with suppress(Exception):
        run = trace(search, case.game, case.state, negamax=negamax, max_nodes=2000, **tools)
        return run if run.events else None
    return None


def _state_at(case: Any, path: tuple[Any, ...]) -> State:
    state = case.state
    for action in path:
        state = case.game.result(state, action)
    return state


def _node(case: Any, event: Event) -> str:
    state = _state_at(case, event.path)
    who = "leaf" if case.game.is_terminal(state) else f"{case.game.player(state)} node"
    moves = " → ".join(map(action_name, event.path))
    which = f"the {who} after move{'s' if len(event.path) > 1 else ''} {moves}"
    return which if event.path else f"the root, a {who},"


def _agree(a: float, b: float, window: tuple[float, float]) -> bool:
    """Whether two values are the same, or lie beyond the same end of the window."""
    a, b = (max(window[0], min(x, window[1])) for x in (a, b))
    return close(a, b)


def _wrong_value(case: Any, run: Trace) -> tuple[int, str] | None:
    events = run.events
    last = {event.path: i for i, event in enumerate(events) if event.kind in ("leaf", "return")}
    for index in sorted(last.values()):
        event = events[index]
        true = case.truth(_state_at(case, event.path), len(event.path))
        seen = event.v is not None and len(event.path) <= case.depth
        if seen and not _agree(event.v or 0, true, event.earned):
            return _account(case, run, index, true)
    return None


def _account(case: Any, run: Trace, index: int, true: float) -> tuple[int, str]:
    """What a node was told, what it did, and what it should have returned."""
    event, state = run.events[index], _state_at(case, run.events[index].path)
    own = [(i, e) for i, e in enumerate(run.events[: index + 1]) if e.path == event.path]
    begun = max((i for i, e in own if e.kind == "enter"), default=0)
    updates = [(i, e) for i, e in own if e.kind == "update" and i >= begun]
    cuts = [(i, e) for i, e in own if e.kind == "cut" and i >= begun]
    side = " for MAX" if run.negamax and event.path else ""
    text = f"{_node(case, event)} returns {num(event.v)}{side}, and should return {num(true)}"
    if updates:
        answers = ", ".join(num(e.score) for _, e in updates)
        text += f". Its {'children' if updates[1:] else 'child'} answered {answers}"
    elif not case.game.is_terminal(state) and len(event.path) < case.depth:
        text += ". It made no call for a child"
    if cuts:
        text += f", and {plural(cuts[0][1].skipped, 'other was', 'others were')} not searched"
        return cuts[0][0], text + _window(run.events[begun])
    best = max if case.game.player(state) is MAX else min
    if case.game.player(state) is not CHANCE:
        for i, update in updates:
            was, score = update.was[2], update.score
            decided = update.v != was or re.match(
                "(el)?if .*[<>]", source(update.code, update.line)
            )
            if was is not None and score is not None and update.v != best(was, score) and decided:
                return i, text
    return index, text


def _window(entry: Event) -> str:
    if entry.alpha is None or entry.beta is None or (entry.alpha, entry.beta) == entry.earned:
        return ""
    alpha, beta = map(num, entry.earned)
    given = f"{GIVEN} α = {num(entry.alpha)} and β = {num(entry.beta)}"
    return f". {given}, where the answers so far make them {alpha} and {beta}"


def _wrong_action(case: Any, run: Trace) -> tuple[int, str] | None:
    ends = [i for i, e in enumerate(run.events) if not e.path and e.kind in ("leaf", "return")]
    updates = {
        e.child: e.score for e in run.events if not e.path and e.kind == "update" and e.child
    }
    bounds = {e.path: e.bound.strip("=") for e in run.events if e.kind == "return"}
    if not ends or not updates:
        return None
    answers = [
        f"{action_name(child[-1])} gave {bounds.get(child, '')}{num(score)}"
        for child, score in updates.items()
    ]
    chosen = getattr(run.result, "action", None)
    return ends[-1], f"at the root, move {', move '.join(answers)}, and the code chose {chosen!r}"


def _missed_cutoff(case: Any, run: Trace) -> tuple[int, str] | None:
    """The first node that goes on to another child although it has already been refuted."""
    answers: dict[tuple[Any, ...], list[float]] = {}
    entries = {event.path: event for event in run.events if event.kind == "enter"}
    for index, event in enumerate(run.events):
        if event.kind != "update" or event.score is None:
            continue
        answers.setdefault(event.path, []).append(event.score)
        state, (alpha, beta) = _state_at(case, event.path), event.earned
        maximising = case.game.player(state) is MAX
        best = max(answers[event.path]) if maximising else min(answers[event.path])
        refuted = best > beta if maximising else best < alpha
        more = any(e.kind == "update" and e.path == event.path for e in run.events[index + 1 :])
        if refuted and more and len(answers[event.path]) < len(branches(case.game, state)):
            rival = (
                f"MIN already has {num(beta)}" if maximising else f"MAX already has {num(alpha)}"
            )
            text = f"{_node(case, event)} has found {num(best)}, and {rival} elsewhere, "
            return index, text + "yet it searches another child" + _window(
                entries.get(event.path, event)
            )
    return None
