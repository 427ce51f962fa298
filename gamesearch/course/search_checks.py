"""Check a student's searcher on trees, and find the smallest tree that shows what is wrong."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from math import inf
from typing import Any, NamedTuple

from .._notation import num
from ..game import CHANCE, MAX, Game, Result, State
from ..games import TreeGame
from ..games.tree_nodes import Subtree
from ..tracing import trace
from ..tracing.watch import Watched
from . import oracle
from .corpus import Renumbered, shrink, trees, unshared
from .oracle import LOST_PRUNING, WRONG_VALUES, Path, pruned_search
from .verdict import Check, Part, Verdict, Wrong, attempt, close, number, part

PARTS = {
    "plain": "alternating turns",
    "min": "MIN to move, or the game over",
    "turns": "repeated turns",
    "ties": "equal values",
    "shared": "repeated states",
    "chance": "chance nodes",
}
PRUNING = {"plain": "pruning", "min": "pruning under MIN", "deep": "pruning in deeper trees"}
USUAL = ("plain", "min", "turns", "ties", "shared")
CACHE = "a cache is keyed on the state alone, but a value also depends on the window and the depth"
TIE = "a pruned move's bound was taken for a tie: change the move only for a strictly better one"
STYLES: list[Any] = [{"equality": e, "hard": h} for e, h in product((True, False), repeat=2)]
TOOLS: dict[str, Any] = {"evaluate": oracle.guess, "unquiet": oracle.unquiet}


class Run(NamedTuple):
    value: float
    action: Any
    visited: dict[Path, int]  # Each node, and its place in the order of visits.


class Examiner:
    """Runs `function` as the exercise `name` calls it, and compares it with the oracle."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function, self.run = name, function, cache(self._run)
        self.depth: float = 2 if name in ("depth_limited", "deepening") else inf

    def call(self, game: Game, state: State, evaluate: Any, unquiet: Any) -> Any:
        if self.name == "quiescence":
            return self.function(game, state, evaluate, unquiet)
        if self.name == "depth_limited":
            return self.function(game, state, self.depth, evaluate)
        if self.name == "deepening":
            results = self.function(game, state, evaluate)
            if not hasattr(results, "__next__"):
                raise TypeError("deepening must be a generator: `yield` each depth's Result")
            return [None, *islice(results, int(self.depth))][-1]
        return self.function(game, state)

    def _run(self, tree: Subtree, depth: float, game: TreeGame | None = None) -> Run:
        watched = Watched(game or TreeGame(tree), tree, keep=True, limit=10_000)
        watched.utility_range, visited = (-100, 100), watched._log_visits()
        tools = [watched._option(name, tool) for name, tool in TOOLS.items()]
        answer = attempt(self.call, watched, watched._root, *tools)
        if self.name == "quiescence" or answer is None:
            return Run(number(getattr(answer, "value", answer)), None, visited)
        if not (hasattr(answer, "value") and hasattr(answer, "action")):
            raise Wrong(f"it returned {answer!r}, not a Result(action=..., value=...)")
        return Run(number(answer.value), answer.action, visited)

    def expected(self, tree: Subtree, mistake: str = "", ply: int = 0) -> float:
        return oracle.value(tree, mistake, self.depth - ply, quiet=self.name == "quiescence")

    def best_actions(self, tree: Subtree) -> list[Any]:
        if self.name == "quiescence" or tree.player is CHANCE or not tree.children:
            return [None]
        values = [self.expected(child, ply=1) for child in tree.children]
        return [i for i, value in enumerate(values) if close(value, self.expected(tree))]

    def fault(self, tree: Subtree, pruning: bool = False) -> str:
        """The kind of failure on this tree: "error", "value", "action", "pruning" or none."""
        try:
            run = self.run(tree, self.depth)
        except Wrong:
            return "error"
        if not close(run.value, self.expected(tree)):
            return "value"
        if run.action not in self.best_actions(tree):
            return "action"
        allowed = (pruned_search(tree, run.visited, **style) for style in STYLES)
        wasteful = pruning and not any(run.visited.keys() <= nodes.keys() for nodes in allowed)
        return "pruning" if wasteful else ""

    def part(self, title: str, corpus: list[Subtree], pruning: bool = False) -> Part:
        for tree, self.depth in product(corpus, (inf,) if self.depth == inf else (1, 2, 3)):  # noqa: B020
            yield f"the tree {tree}"
            if fault := self.fault(tree, pruning):
                yield self.report(title, corpus, shrink(tree, partial(self.fails, fault)), fault)
                return
        yield Verdict(title)

    def any_game(self, corpus: list[Subtree]) -> None:
        """The trees again, below another root and with other actions."""
        for tree in corpus[::4]:
            best = [a if a is None else 10 + a for a in self.best_actions(tree)]
            with suppress(Wrong):
                run = self._run(tree, self.depth, Renumbered([tree, 99]))
                if close(run.value, self.expected(tree)) and run.action in best:
                    continue
            cause = "it starts from game.initial, or uses a position in the list as the action"
            raise Wrong("it fails in mid-game, when the actions are 10, 11 and 12", cause)

    def fails(self, fault: str, tree: Subtree) -> bool:
        return self.fault(tree, fault == "pruning") == fault

    def report(self, title: str, corpus: list[Subtree], tree: Subtree, fault: str) -> Verdict:
        where = f"On {tree}" + (f" at depth {self.depth}" if self.depth < inf else "")
        try:
            run = self.run(tree, self.depth)
        except Wrong as wrong:
            return Verdict(title, f"Wrong. {where}, {wrong}.", tree, {"The tree": self.truth(tree)})
        expected = self.truth(tree)
        if fault == "pruning":
            due = pruned_search(tree, run.visited)
            extra = len(run.visited.keys() - due.keys())
            problem = f"Right, but prunes less. {where}, {extra} of its visits could be saved"
            expected = {path: num(v) for path, v in due.items()}, (run.action,)
            cause = self.pruning_cause(corpus + trees("deep"))
        elif fault == "value":
            problem = f"Wrong. {where}, expected {expected[0][()]}, but got {num(run.value)}"
            cause = self.value_cause(corpus, tree)
        else:
            best = " or ".join(map(str, self.best_actions(tree)))
            problem = f"Wrong. {where}, the value is right. Expected the action {best}"
            problem, cause = f"{problem}, but got {run.action!r}", self.action_cause(tree, run)
        cause = f" Likely cause: {cause}." if cause else ""
        if self.depth < inf or self.name == "quiescence":
            cause += "\n" + oracle.GUESS + (" " + oracle.UNQUIET) * (self.name == "quiescence")
        views = {"Expected": expected, "Yours": (self.theirs(tree, run), (run.action,))}
        return Verdict(title, f"{problem}.{cause}", tree, views)

    def runs(self, corpus: list[Subtree]) -> list[tuple[Subtree, Run]]:
        return [(t, self.run(t, self.depth)) for t in corpus if self.fault(t) != "error"]

    def value_cause(self, corpus: list[Subtree], tree: Subtree) -> str:
        runs = self.runs([*corpus, *trees("plain"), *trees("min"), tree])
        for mistake, cause in WRONG_VALUES.items():
            if all(close(run.value, self.expected(t, mistake)) for t, run in runs):
                return cause
        if all(self.fault(unshared(t)) != "value" for t in [*corpus, tree]):
            return CACHE
        if "Chance" in repr(tree) and len(runs[-1][1].visited) < len(self.truth(tree)[0]):
            return "it prunes below a chance node, where a bound spoils the average"
        fits = [m for m in WRONG_VALUES if close(runs[-1][1].value, self.expected(tree, m))]
        votes = {m: sum(close(r.value, self.expected(t, m)) for t, r in runs) for m in fits}
        best = max(votes, key=votes.__getitem__, default=None)
        return WRONG_VALUES[best] if best and votes[best] >= 0.7 * len(runs) else ""

    def action_cause(self, tree: Subtree, run: Run) -> str:
        if self.best_actions(tree) == [None]:
            return "nobody chooses here, so the action must be None"
        flat = [TreeGame([2, 7, 1, 4], first).initial for first in (MAX, MAX.opponent)]
        if run.action is None or any(map(self.fault, flat)):
            return "keep this node's own action, not its child's, whenever the best value changes"
        pruned = len(run.visited) < len(self.truth(tree)[0])
        return TIE if pruned or self.name == "alphabeta" else "the action must be the root's own"

    def pruning_cause(self, corpus: list[Subtree]) -> str:
        runs = self.runs(corpus)

        def agreement(lost: str) -> int:
            searches: list[Any] = [partial(pruned_search, lost=lost, **style) for style in STYLES]
            return max(
                sum(run.visited.keys() == search(tree, run.visited).keys() for tree, run in runs)
                for search in searches
            )

        best = max(LOST_PRUNING, key=agreement)
        return LOST_PRUNING[best] if agreement(best) >= 0.7 * len(runs) else ""

    def truth(self, tree: Subtree) -> tuple[dict[Path, str], Path]:
        marks = {}
        stack: list[tuple[Path, Subtree]] = [((), tree)]
        while stack:
            path, node = stack.pop()
            marks[path] = num(self.expected(node, ply=len(path)))
            followed = oracle.unquiet(None, node) if self.name == "quiescence" else range(99)
            below = enumerate(node.children if len(path) < self.depth else ())
            stack += [((*path, i), child) for i, child in below if i in followed]
        return marks, (self.best_actions(tree)[0],)

    def theirs(self, tree: Subtree, run: Run) -> dict[Path, str]:
        """What the student's code returned at each node, as far as tracing can tell."""
        game, values = TreeGame(tree), {}
        game.utility_range = (-100, 100)
        with suppress(Exception):
            nodes = trace(self.call, game, **TOOLS).graph.nodes(data="value")
            values = {path: num(v) for path, v in nodes if v is not None}
        return {path: values.get(path, "") for path in run.visited} | {(): num(run.value)}


def searcher_check(name: str, function: Callable[..., Result]) -> Check:
    """The parts of one of the exercises that search a tree."""
    examiner = Examiner(name, function)
    kinds = {"expectiminimax": ("chance", *USUAL[:3]), "quiescence": USUAL[:3]}.get(name, USUAL)
    parts = [examiner.part(PARTS[kind], trees(kind)) for kind in kinds]
    if name == "alphabeta":
        parts += [
            examiner.part(title, trees(kind), pruning=True) for kind, title in PRUNING.items()
        ]
    if name != "quiescence":
        parts.append(part("any game, from any state", examiner.any_game, trees(kinds[0])))
    return parts
