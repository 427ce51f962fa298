"""Where a line's values came from, in one run: a short dynamic slice.

The source says which variables each statement reads and writes. The run says which statement wrote
each of them last. This does not say that a line is at fault, only that it fed the wrong step.
"""

import ast
import linecache
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from ...tracing import source
from .findings import Quote, quote

MOST = 3  # Statements.
CHANGERS = {"append", "add", "extend", "update", "pop", "remove", "insert", "sort", "setdefault"}


class Ran(NamedTuple):
    """A line that ran. `call` numbers the call that it ran in, and a comprehension has no own."""

    call: int
    code: CodeType
    line: int


class Called(NamedTuple):
    by: int  # The place in the history of the line that made the call, or -1.
    arguments: tuple[Any, ...]
    fed_by: int = -1  # The line that returned one of those, if the check itself passed it on.


class Statement(NamedTuple):
    first: int
    last: int
    reads: tuple[str, ...]
    writes: frozenset[str]
    guard: int | None  # The line of the `if` or `while` that it stands under.
    is_plain: bool  # A loop's header, or a look at the game, which tells a student nothing.


@cache
def statements(file: str) -> dict[int, Statement]:
    """The statement on each line. Of a compound statement, that is only its header."""
    found: dict[int, Statement] = {}

    def visit(node: Any, guard: int | None) -> None:
        head = [getattr(node, field, None) for field in ("test", "target", "iter")]
        compound = hasattr(node, "body")
        parts = list(filter(None, head)) if compound else [node]
        if parts and isinstance(node, ast.stmt):
            last = max(part.end_lineno for part in parts)
            reads, writes = _reads_and_writes(parts)
            statement = Statement(node.lineno, last, reads, writes, guard, _is_plain(node))
            for line in range(node.lineno, last + 1):
                earlier = found.get(line)  # As in `if done: break`.
                found[line] = _merged(earlier, statement) if earlier else statement
        below = node.lineno if isinstance(node, ast.If | ast.While) else None
        if compound:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.stmt | ast.ExceptHandler):
                    visit(child, below)

    try:
        visit(ast.parse("".join(linecache.getlines(file))), None)
    except SyntaxError:
        return {}
    return found


def _merged(a: Statement, b: Statement) -> Statement:
    return a._replace(reads=a.reads + b.reads, writes=a.writes | b.writes, is_plain=False)


def _is_plain(node: Any) -> bool:
    text = ast.unparse(node.iter if isinstance(node, ast.For) else getattr(node, "test", node))
    looks = "game.actions(state)", "game.chances(state)", "game.is_terminal(state)", "True"
    return text in looks or text.endswith(("= game.player(state)", "= game.player(state) is MAX"))


def _reads_and_writes(parts: list[Any]) -> tuple[tuple[str, ...], frozenset[str]]:
    reads, writes = [], set()
    for node in (node for part in parts for node in ast.walk(part)):
        if isinstance(node, ast.Name | ast.Attribute):
            if isinstance(node.ctx, ast.Load):
                reads.append(ast.unparse(node))
            else:
                writes.add(ast.unparse(node))
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            writes.add(ast.unparse(node.value))
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in CHANGERS:
            writes.add(ast.unparse(node.func.value))  # type: ignore[attr-defined]
        if isinstance(node, ast.AugAssign):
            reads.append(ast.unparse(node.target))
    return tuple(dict.fromkeys(reads)), frozenset(writes)


def whole_quote(code: CodeType, line: int) -> Quote:
    """The whole of the statement that a line is part of."""
    statement = statements(code.co_filename).get(line)
    if statement is None or not 0 < statement.last - statement.first < 8:
        return quote(code, line)
    lines = range(statement.first, statement.last + 1)
    return quote(code, statement.first)._replace(text=" ".join(quote(code, n).text for n in lines))


class Origins:
    def __init__(self, history: list[Ran], calls: list[Called], exits: bool = True) -> None:
        """`exits` says whether it matters why a loop or a call ended when it did."""
        self.history, self.calls, self.exits = history, calls, exits

    def of(self, place: int, with_caller: bool) -> list[Quote]:
        """The nearest few statements that led to the one at this place in the history."""
        queue, found = [place], {self._key(place): place}
        plain: dict[tuple[str, int], int] = {}
        caller = self._caller_outside_the_node(place) if with_caller else None
        for at in queue:
            sources = list(self._sources(at))
            if at == place and caller is not None:
                sources.insert(1, caller)
            for origin in sources:
                if origin not in queue and len(queue) < 60:
                    queue.append(origin)
                    if statement := self._statement(origin):
                        kept = plain if statement.is_plain else found
                        kept.setdefault(self._key(origin), origin)
        return self._quoted([*found.values(), *plain.values()][1:])

    def of_arguments(self, place: int) -> list[Quote]:
        """The line that began this node's search, and the last that its caller ran before that."""
        if (caller := self._caller_outside_the_node(place)) is None:
            return []
        call, found = self.history[caller].call, dict[Any, int]()
        for at in (at for at in range(caller, -1, -1) if self.history[at].call == call):
            if not self._text(at).startswith("for "):
                found.setdefault(self._key(at), at)
        return self._quoted(list(found.values()))

    def _quoted(self, places: list[int]) -> list[Quote]:
        places = sorted(places[:MOST], key=self._key)
        return [whole_quote(self.history[at].code, self.history[at].line) for at in places]

    def _statement(self, place: int) -> Statement | None:
        ran = self.history[place]
        return statements(ran.code.co_filename).get(ran.line)

    def _key(self, place: int) -> tuple[str, int]:
        ran, statement = self.history[place], self._statement(place)
        return ran.code.co_filename, statement.first if statement else ran.line

    def _caller_outside_the_node(self, place: int) -> int | None:
        """The line that began the search of this node, past any functions that only pass it on."""
        call = self.calls[self.history[place].call]
        while call.by >= 0:
            above = self.calls[self.history[call.by].call]
            states = [a for a in call.arguments if isinstance(a, tuple | str)]
            if not any(state is other for state in states for other in above.arguments):
                return call.by
            call = above
        return None

    def _sources(self, place: int) -> Iterator[int]:
        """The test that let a statement run, the helper that it called, and what it read."""
        if (statement := self._statement(place)) is None:
            return
        call = self.history[place].call
        own = [at for at in range(place - 1, -1, -1) if self.history[at].call == call]
        if self.exits or not self._text(place).startswith("return"):
            yield from [at for at in own if self.history[at].line == statement.guard][:1]
        if self.exits and own and self._text(own[0]).endswith("break"):
            yield own[0]
        yield from self._helpers(place)
        if self.calls[call].fed_by >= 0:
            yield self.calls[call].fed_by
        for name in statement.reads:
            if name not in ("game", "self", "state") or any(self._writes(at, name) for at in own):
                yield from self._writer(place, name, own)
        yield from [at for at in own if self.exits and self._could_have_left(at)][:2]

    def _could_have_left(self, place: int) -> bool:
        """Whether this line is a test with a `return` under it."""
        ran, statement = self.history[place], self._statement(place)
        below = quote(ran.code, statement.last + 1).text if statement else ""
        text = self._text(place)
        return text.startswith("if ") and (below.startswith("return") or ": return" in text)

    def _text(self, place: int) -> str:
        return source(self.history[place].code, self.history[place].line)

    def _writes(self, place: int, name: str) -> bool:
        statement = self._statement(place)
        return statement is not None and name in statement.writes

    def _writer(self, place: int, name: str, own: list[int]) -> list[int]:
        ran = self.history[place]
        local = name in (*ran.code.co_varnames, *ran.code.co_cellvars)
        earlier = own if local else range(place - 1, -1, -1)
        same = self._key(place)
        writers = (at for at in earlier if self._writes(at, name) and self._key(at) != same)
        if (writer := next(writers, None)) is not None:
            return [writer]
        caller = self.calls[ran.call].by
        return (
            [caller] if caller >= 0 and name in ran.code.co_varnames[: ran.code.co_argcount] else []
        )

    def _helpers(self, place: int) -> list[int]:
        """The last line of a function that this one called, unless that is a recursion."""
        made = {number for number, call in enumerate(self.calls) if call.by == place}
        ends = [at for at, ran in enumerate(self.history) if ran.call in made][-1:]
        stack, at = set(), place
        while at >= 0:
            stack.add(self.history[at].code)
            at = self.calls[self.history[at].call].by
        return [end for end in ends if self.history[end].code not in stack]
