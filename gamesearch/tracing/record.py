"""`trace` and `count_nodes`, and what they return."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import isgeneratorfunction
from math import inf
from typing import TYPE_CHECKING, Any

from ..game import CHANCE, MAX, Action, Game, State, branches, whole
from ..search.contract import root
from ..search.deepening import iterative_deepening
from ..search.negamax import negamax as stock_negamax
from .frames import Event, Follower
from .watch import Handle, Watched

if TYPE_CHECKING:
    import networkx

Path = tuple[Action, ...]


@dataclass(frozen=True, kw_only=True)
class Count:
    """The work of one search: `leaves` of its `nodes` were given a utility or an evaluation."""

    nodes: int
    leaves: int
    result: Any


def count_nodes(
    searcher: Callable[..., Any], game: Game, state: State = None, **options: Any
) -> Count:
    """Count a search's visits without keeping its tree: far cheaper than `trace`."""
    watched = Watched(game, root(game, state), keep=False)
    result = searcher(watched, watched._root, **_wrapped(watched, options))
    return Count(nodes=watched._visits, leaves=watched._leaves, result=result)


def trace(
    searcher: Callable[..., Any],
    game: Game,
    state: State = None,
    *,
    window: tuple[str, str] = ("alpha", "beta"),
    negamax: bool | None = None,
    max_nodes: int = 50_000,
    **options: Any,
) -> "Trace":
    """Run `searcher(game, state, **options)` and record what it does.

    `window` names its alpha and beta. `negamax` says whether its values are the mover's;
    by default that is judged from what it returns.
    Of `iterative_deepening`, only the last depth is kept.
    If it fails, or passes `max_nodes`, the error's `trace` attribute holds the part that ran.
    """
    if options.get("seconds") is not None:
        raise ValueError("tracing would eat into seconds=: trace one depth at a time, with depth=")
    if isgeneratorfunction(searcher):
        raise TypeError("a generator cannot be traced: trace one depth at a time, with depth=")
    watched = Watched(game, root(game, state), keep=True, limit=whole("max_nodes", max_nodes, 1))
    follower = Follower(game, window, max_nodes)
    watched._notify = follower.notify
    watched._restart = follower.restart if searcher is iterative_deepening else None
    record = Trace(game, watched._root, follower.events, options.get("depth"))
    try:
        record.result = follower.run(searcher, watched, watched._root, **_wrapped(watched, options))
    except Exception as error:
        record.error = error
        vars(error)["trace"] = record
        raise
    finally:
        if negamax or (negamax is None and (searcher is stock_negamax or follower.negations > 0)):
            follower.flip(watched._root, record.result)
    return record


def _wrapped(watched: Watched, options: dict[str, Any]) -> dict[str, Any]:
    return {k: watched._option(k, v) if callable(v) else v for k, v in options.items()}


class Trace:
    """A recorded search from `state`. Nodes are tuples of actions from the root.

    `events` are its moments in order, `depth` is the limit that it was given, and `error` is
    what stopped it, if it did not finish.
    """

    def __init__(self, game: Game, top: Handle, events: list[Event], depth: int | None) -> None:
        self.game, self.state, self.events, self.depth = game, top._state, events, depth
        self._top = top
        self.result: Any = None
        self.error: Exception | None = None

    @cached_property
    def graph(self) -> "networkx.DiGraph":
        """Each node has `status` and `state`; and `value`, `bound`, `alpha` and `beta` if known.

        `bound` is "=", "≤" or "≥": how the true value compares with `value`, on the evidence
        that the search saw. `alpha` and `beta` are the window on entering the node.
        """
        import networkx

        graph = networkx.DiGraph()
        nodes, stack = [], [self._top]
        while stack:  # Parents before children, and children in the game's own order.
            nodes.append(node := stack.pop())
            graph.add_node(node._path, state=node._state)
            graph.nodes[node._path]["status"] = "visited" if node._visited else "generated"
            odds = dict(self.game.chances(node._state)) if self._is_chance(node) else {}
            for action in self._edges(node):
                child = (*node._path, action)
                graph.add_edge(node._path, child, **({"p": odds[action]} if odds else {}))
                if action in node._children:
                    stack.append(node._children[action])
                else:
                    state = self.game.result(node._state, action)
                    graph.nodes[child].update(status="pruned", state=state)
        for event in self.events:
            data = graph.nodes[event.path]
            if event.kind in ("enter", "leaf") and event.alpha is not None:
                data.setdefault("alpha", event.alpha)
                data.setdefault("beta", event.beta)
            if event.kind in ("leaf", "return") and event.v is not None:
                data["value"] = event.v
        known: dict[Path, tuple[float, float]] = {}
        for node in reversed(nodes):
            self._back_up(graph, node, known)
        return graph

    @property
    def visited(self) -> list[Path]:
        """The nodes that the searcher looked at, in the order that it first did."""
        return list(dict.fromkeys(e.path for e in self.events if e.kind in ("enter", "leaf")))

    @property
    def leaves(self) -> list[Path]:
        """The nodes whose utility or evaluation it asked for, in order."""
        return [event.path for event in self.events if event.kind == "leaf"]

    @property
    def pruned(self) -> list[Path]:
        """The top node of each branch that it never generated."""
        return [path for path, status in self.graph.nodes(data="status") if status == "pruned"]

    def __repr__(self) -> str:
        counts = f"{len(self.visited)} nodes visited, {len(self.pruned)} branches pruned"
        return f"<Trace: {self.result}, {counts}>"

    def _is_chance(self, node: Handle) -> bool:
        return bool(node._children) and self.game.player(node._state) is CHANCE

    def _edges(self, node: Handle) -> list[Action]:
        if not node._children:  # A leaf, the horizon or a cache hit: nothing below was pruned.
            return []
        known = {*node._children, *(() if self.error else node._moves)}
        legal = branches(self.game, node._state)
        return [a for a in dict.fromkeys([*legal, *node._children]) if a in known]

    def _back_up(self, graph: "networkx.DiGraph", node: Handle, known: dict[Path, Any]) -> None:
        """Add to `known` the interval that the evidence allows, and so settle `bound`."""
        data, children = graph.nodes[node._path], graph.succ[node._path]
        unknown = self.game.utility_range if self._is_chance(node) else (-inf, inf)
        spans = [known.get(child, unknown) for child in children]
        if self._is_chance(node):
            odds = [edge["p"] for edge in children.values()]
            spans = [(max(low, unknown[0]), min(high, unknown[1])) for low, high in spans]
            low, high = (
                sum(p * s[i] for p, s in zip(odds, spans, strict=True) if p) for i in (0, 1)
            )
        elif children:
            spans += [] if node._score is None else [(node._score, node._score)]  # Standing pat.
            best = max if self.game.player(node._state) is MAX else min
            low, high = (best(span[i] for span in spans) for i in (0, 1))
        elif "value" in data:
            value, cached = data["value"], node._score is None
            low = -inf if cached and value <= data.get("alpha", -inf) else value
            high = inf if cached and value >= data.get("beta", inf) else value
        else:
            return
        known[node._path] = low, high
        if low == high and not self.error:
            data.setdefault("value", low)
        if "value" in data:
            value = data["value"]
            exact = low == high or high - low < 1e-12
            if exact and abs(value - low) > 1e-9 and "alpha" in data:  # A fail-hard answer.
                exact = value not in (data["alpha"], data["beta"])
            data["bound"] = "=" if exact else "≤" if value >= high - 1e-9 else "≥"
