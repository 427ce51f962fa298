"""Follow a searcher's own code with `sys.settrace`, to show its variables and its lines.

Nothing here decides what was visited or pruned: `watch` does. Events are made at points of
the search, not at lines, so they are the same on every version of Python.
"""

import linecache
import sys
from dataclasses import dataclass, field, replace
from functools import reduce
from inspect import CO_GENERATOR
from numbers import Real
from types import CodeType, FrameType
from typing import Any

from ..game import CHANCE, MAX, Action, Game, Result
from ..search import contract
from . import watch
from .watch import Handle, OverBudget

HIDDEN = {watch.__file__, contract.__file__, __file__}


@dataclass(frozen=True)
class Event:
    """One moment of a search. All numbers are MAX's, and None means unknown."""

    kind: str  # enter, leaf, update, cut or return
    path: tuple[Action, ...]
    code: CodeType | None = None
    line: int = 0
    alpha: float | None = None
    beta: float | None = None
    v: float | None = None
    child: tuple[Action, ...] | None = None  # For an update: the child that has just answered.


@dataclass
class Call:
    """A node whose search is under way, in one frame or several."""

    node: Handle
    now: Event
    frames: int = 0
    answer: float | None = None  # What its last frame returned.
    v_name: str = ""  # Its running value: a variable that is set before any child is searched.
    update: Event | None = None  # Held back until the code has reacted to the child's answer.
    resumed: Event | None = None  # The line that the child returned to.
    last_line: Event | None = None  # Where its loop over children ended.
    searched: dict[int, float | None] = field(default_factory=dict)  # Answers, by child's id.


def number(thing: Any) -> Any:
    return thing if isinstance(thing, Real) and not isinstance(thing, bool) else None


def source(event: Event, line: int = 0) -> str:
    """The event's line of code, or another line of the same file, without its comment."""
    text = linecache.getline(event.code.co_filename, line or event.line) if event.code else ""
    return text.split("#")[0].strip()


class Follower:
    """Turns the wrapped game's notices and Python's trace events into `events`."""

    def __init__(self, game: Game, window: tuple[str, str], max_nodes: int) -> None:
        self.game, self.window, self.max_nodes = game, window, max_nodes
        self.lines_left = 100 * max_nodes
        self.negations = 0  # Nodes that returned minus a child's answer, less those that kept one.
        self.events: list[Event] = []
        self.stack: list[Call] = []
        self.value_at = 0  # Where the value is in a returned pair. The leaves reveal it.

    def notify(self, kind: str, node: Handle) -> None:
        top = self.stack[-1] if self.stack else None
        event = top.now if top and top.node is node else Event(kind, node._path)
        if top and top.node is not node:  # The parent looks at its child without recursing.
            event = replace(event, code=top.now.code, line=top.now.line)
        if top and top.node is node:
            top.answer = None  # Whatever came back before the node was opened was a helper's.
        previous = self.events[-1] if self.events else None
        if kind == "leaf" and previous and (previous.kind, previous.path) == ("enter", node._path):
            self.events.pop()
        self.events.append(replace(event, kind=kind, v=node._score))

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        code = frame.f_code
        if code.co_filename in HIDDEN or code.co_name[0] == "<" or code.co_flags & CO_GENERATOR:
            return None
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        handles = [value for name in names if type(value := frame.f_locals.get(name)) is Handle]
        if not handles:
            return None
        node = max(handles, key=lambda handle: len(handle._path))
        if not self.stack or self.stack[-1].node is not node:
            if self.stack:
                self.flush(self.stack[-1])
            self.stack.append(Call(node, Event("enter", node._path)))
        self.stack[-1].frames += 1
        return self.on_event

    def on_event(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.lines_left -= 1
        if self.lines_left < 0:
            raise OverBudget
        call = self.stack[-1]
        if event == "exception":
            call.answer = call.update = None
            call.now = replace(call.now, kind="failed")
        else:
            self.read(call, frame, event)
        if event == "return":
            self.leave(call, arg)
        return self.on_event

    def read(self, call: Call, frame: FrameType, event: str) -> None:
        """Note the frame's line and variables, and which line changed them."""
        local, before = frame.f_locals, call.now
        names = self.window if self.window[0] in local else ("α", "β")
        alpha, beta = (number(local.get(name)) for name in names)
        if call.v_name not in local and not call.searched:  # It is v, or it starts at infinity.
            code = frame.f_code
            own = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :]
            huge = [n for n in own if n not in names and abs(number(local.get(n)) or 0) >= 1e6]
            call.v_name = "v" if "v" in local else huge[0] if huge else call.v_name
        v = number(local.get(call.v_name))
        if alpha is None and beta is None:  # A helper that was not handed the window.
            alpha, beta = before.alpha, before.beta
        kind = before.kind if event == "return" else "line"
        call.now = Event(kind, before.path, frame.f_code, frame.f_lineno, alpha, beta, v)
        if not call.update:
            return
        if (alpha, beta, v) != (before.alpha, before.beta, before.v):
            call.update = replace(
                call.now, kind="update", line=before.line, child=call.update.child
            )
        elif before is call.resumed and source(call.now).startswith("if "):
            call.update = replace(call.update, line=frame.f_lineno)  # The test that will fail.
        if source(before).endswith("break"):
            call.last_line = before

    def leave(self, call: Call, returned: Any) -> None:
        call.frames -= 1
        if call.update:
            call.last_line = call.last_line or call.now
        self.flush(call)
        answer = self.value_of(returned, call.node)
        if answer is not None and self.is_answer(call, returned):
            call.answer = answer
        if call.frames:
            return
        self.stack.pop()
        node = call.node
        if call.now.kind == "failed" or not (node._visited or call.answer is not None):
            return
        if call.answer:
            answers = call.searched.values()
            self.negations += (-call.answer in answers) - (call.answer in answers)
        where = call.last_line or call.now
        if call.searched and len(call.searched) < len(node._moves):
            self.events.append(replace(where, kind="cut"))
        if node._score is None or node._children:
            self.events.append(replace(where, kind="return", line=self.end(call), v=call.answer))
        if self.stack:
            parent = self.stack[-1]
            parent.searched[id(node)] = call.answer
            parent.update = replace(parent.now, kind="update", child=node._path)
            parent.resumed, parent.last_line = parent.now, None

    def is_answer(self, call: Call, returned: Any) -> bool:
        """A helper's number, or the bare action that some searchers return, is not a value."""
        if call.frames:
            return bool(call.searched) or call.node._score is not None or not call.node._visited
        return len(self.stack) > 1 or number(returned) is None or returned not in call.node._moves

    def restart(self, top: Handle) -> None:
        """Forget the passes so far of a search that begins again from the root."""
        top._children, top._visited = {}, False
        self.events.clear()
        self.stack[0].searched.clear()

    def end(self, call: Call) -> int:
        """The line of the `return` that follows the node's loop."""
        where = call.last_line or call.now
        lines = sorted({n for *_, n in where.code.co_lines() if n}) if where.code else []
        later = (n for n in lines if n >= where.line and "return" in source(where, n))
        return next(later, where.line)

    def flush(self, call: Call) -> None:
        if call.update:
            self.events.append(call.update)
            call.update = None

    def value_of(self, returned: Any, node: Handle) -> float | None:
        """The value in a number, a Result, or a pair of a value and an action."""
        if isinstance(returned, tuple | list) and len(returned) == 2:
            if node._score is not None and not node._children:
                fits = [number(x) in (node._score, -node._score) for x in returned]
                self.value_at = fits.index(True) if sum(fits) == 1 else self.value_at
            returned = returned[self.value_at]
        return number(returned.value if isinstance(returned, Result) else returned)

    def flip(self, top: Handle, result: Any) -> None:
        """Turn a negamax's numbers, which are the mover's, into MAX's."""
        for i, event in enumerate(self.events):
            node = reduce(lambda node, action: node._children[action], event.path, top)
            if self.game.player(node._state) in (MAX, CHANCE):
                continue
            alpha, beta, v = (x and -x for x in (event.beta, event.alpha, event.v))
            final = event.kind == "return" and node is top and isinstance(result, Result)
            v = event.v if final or event.kind in ("enter", "leaf") else v  # These are MAX's.
            self.events[i] = replace(event, alpha=alpha, beta=beta, v=v)

    def run(self, search: Any, *args: Any, **options: Any) -> Any:
        earlier = sys.gettrace()
        sys.settrace(self.on_call)
        try:
            return search(*args, **options)
        except OverBudget:
            raise ValueError(
                f"the search outgrew max_nodes={self.max_nodes:,}, or is stuck in a loop: give it "
                "a depth=, start from a later state, or use count_nodes"
            ) from None
        finally:
            sys.settrace(earlier)
