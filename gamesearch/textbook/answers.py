"""The answers to a question on a written tree, in words and tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf, isinf
from typing import NamedTuple

from .._notation import numerals
from ..games.tree_nodes import Subtree
from ..tracing import Trace
from .unknown import Number, Outcome, Path, Range

Rows = list[tuple[str, ...]]


def labels(top: Subtree) -> dict[Path, str]:
    """Each node's name. One that has none, or shares it, gets its place: [2,1] counts from 1."""
    names = {path: node.name for path, node in top.nodes()}
    uses = Counter(names.values())
    for path, name in names.items():
        if path and (not name or uses[name] > 1):
            names[path] = f"{name}[{','.join(str(step + 1) for step in path)}]"
    return names | {(): top.name or "root"}


def listed(top: Subtree, paths: Iterable[Path]) -> str:
    return " ".join(map(labels(top).__getitem__, sorted(paths))) or "none"


def move(top: Subtree, action: int | None) -> str:
    if action is None:
        return "none"
    return top.children[action].name or f"child {action + 1} from the left"


class Key(NamedTuple):
    """`pruned` lists the top node of each branch that is skipped."""

    value: str
    move: str
    pruned: str
    unseen_leaves: str


def key(run: Trace) -> Key:
    top, seen = run.state, set(run.leaves)
    unseen = [path for path, node in top.nodes() if not node.children and path not in seen]
    value = numerals(event.v for event in run.events)(run.result.value)
    return Key(value, move(top, run.result.action), listed(top, run.pruned), listed(top, unseen))


def node_table(run: Trace) -> Rows:
    """Each visited node, in order: its window on entry, and what it returns."""
    num = numerals(x for event in run.events for x in (event.v, event.alpha, event.beta))
    rows: Rows = [("node", "player", "alpha", "beta", "returns", "true value")]
    names = labels(run.state)
    for path in run.visited:
        data = run.graph.nodes[path]
        player = str(data["state"].player) if data["state"].children else "leaf"
        window = [num(data[end]) if end in data else "" for end in ("alpha", "beta")]
        meaning = {"=": "exactly that", "≤": "at most that", "≥": "at least that"}
        result = num(data.get("value")), meaning.get(data.get("bound", ""), "")
        rows.append((names[path], player, *window, *result))
    return rows


def range_table(top: Subtree, unknown: Path, ranges: Sequence[Range]) -> Rows:
    x = dict(top.nodes())[unknown].name
    rows: Rows = [("when", "value", "move", "pruned")]
    for span in ranges:
        outcome = span.outcome
        cuts = listed(top, outcome.pruned)
        rows.append((_condition(span, x), _formula(outcome, x), move(top, outcome.move), cuts))
    return rows


def _fraction(number: Number) -> str:
    """A decimal where that is exact, and otherwise a fraction."""
    if isinf(number) or 10**9 % number.denominator == 0:
        return f"{float(number):.15g}".replace("inf", "∞").replace("-", "−")
    return str(number).replace("-", "−")


def _condition(span: Range, x: str) -> str:
    low, high = _fraction(span.low), _fraction(span.high)
    if span.low == span.high:
        return f"{x} = {low}"
    if span.high == inf:
        return f"any {x}" if span.low == -inf else f"{x} {'≥' if span.low_closed else '>'} {low}"
    below = f"{x} {'≤' if span.high_closed else '<'} {high}"
    return below if span.low == -inf else f"{low} {'≤' if span.low_closed else '<'} {below}"


def _formula(outcome: Outcome, x: str) -> str:
    if not outcome.slope:
        return _fraction(outcome.offset)
    term = x if outcome.slope == 1 else f"{_fraction(outcome.slope)} × {x}"
    sign = "+" if outcome.offset > 0 else "−"
    return f"{term} {sign} {_fraction(abs(outcome.offset))}" if outcome.offset else term


def aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
