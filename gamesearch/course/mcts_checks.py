"""Check the selection formulas and the four phases of Monte Carlo tree search."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise, product
from math import log, sqrt
from typing import Any

from ..game import MAX, Game
from ..games import Nim, TicTacToe, TreeGame
from ..search.mcts import MCTS, ucb1
from ..search.mcts_tree import Node
from .verdict import Check, Wrong, attempt, close, number, part


def formula(
    function: Callable[..., float], right: Any, wrong: dict[str, Any], cases: list[Any]
) -> None:
    for case in cases:
        if not close(got := number(attempt(function, *case)), right(*case)):
            causes = [cause for cause, slip in wrong.items() if close(got, slip(*case))]
            raise Wrong(f"for {case} the answer is {right(*case):.4g}, not {got:.4g}", *causes[:1])


def ucb1_check(function: Callable[..., float]) -> Check:
    wrong = {
        "the child's count is under the log, not the parent's": lambda q, p, n, c: ucb1(q, n, n, c),
        "the child's count and the parent's are swapped": lambda q, p, n, c: ucb1(q, n, p, c),
        "the logarithm is missing": lambda q, p, n, c: q + c * sqrt(p / n),
        "the square root is missing": lambda q, p, n, c: q + c * log(p) / n,
        "c belongs outside the root": lambda q, p, n, c: q + sqrt(c * log(p) / n),
        "c already holds the √2": lambda q, p, n, c: ucb1(q, p, n, c * sqrt(2)),
        "`mean` is already an average": lambda q, p, n, c: ucb1(q / n, p, n, c),
    }
    cases = [(0.5, 100, 4, 1), (0.25, 30, 9, 2), (1, 8, 7, 0.5), (0.7, 9, 2, 0)]

    def untried() -> None:
        if number(attempt(function, 0, 5, 0, 1)) < 100:
            raise Wrong("a move with no visits must score infinity, so that it is tried first")

    return [
        part("the formula", formula, function, ucb1, wrong, cases),
        part("an untried move", untried),
    ]


def puct_check(function: Callable[..., float]) -> Check:
    def right(mean: float, prior: float, parent_visits: float, visits: int, c: float) -> float:
        return mean + c * prior * sqrt(parent_visits) / (1 + visits)

    wrong = {
        "the prior is left out": lambda q, p, m, n, c: right(q, 1, m, n, c),
        "the denominator is 1 + visits": lambda q, p, m, n, c: right(q, p, m, max(0, n - 1), c),
        "PUCT has no logarithm": lambda q, p, m, n, c: right(q, p, log(m), n, c),
    }
    return [
        part("the formula", formula, function, right, wrong, [(0.5, 0.2, 100, 4, 1.5)]),
        part("an untried move", formula, function, right, wrong, [(0, 0.6, 9, 0, 2)]),
    ]


def mcts(student: type[MCTS]) -> Check:
    """Each phase alone, on a tree that the stock search grew."""

    def grown(phase: str, game: Game, iterations: int) -> Any:
        if not (isinstance(student, type) and issubclass(student, MCTS)):
            raise Wrong("pass the class itself, which must be a subclass of MCTS")
        if getattr(student, phase) is getattr(MCTS, phase) and student is not MCTS:
            raise NotImplementedError
        stock, search = MCTS(game, seed=iterations), attempt(student, game, seed=0)
        stock.run(iterations=iterations)
        search.root = stock.root
        return search

    def select() -> None:
        for game, iterations in product((Nim(7), TicTacToe()), (1, 12, 40, 150, 400)):
            search = grown("select", game, iterations)
            node = attempt(search.select, search.root)
            if not isinstance(node, Node):
                raise Wrong(f"select returned {node!r}, not a node: is a `return` missing?")
            for child, parent in pairwise(node.lineage()):
                scores = {n: MCTS.score(search, parent, n) for n in parent.children}
                slip = {n: MCTS.score(search, n, n) for n in parent.children}
                if parent.untried:
                    raise Wrong("select went past a node that still had an untried action")
                if not close(scores[child], max(scores.values())):
                    logged = close(slip[child], max(slip.values()))
                    cause = "the child's count is under the log" if logged else ""
                    raise Wrong(f"select chose {child}, which has not the highest UCB1", cause)
            if node.children and not node.untried:
                raise Wrong("select stopped early: go on while the node is fully expanded")

    def expand() -> None:
        search = grown("expand", TicTacToe(), 3)
        node, game = search.root, search.game
        child = attempt(search.expand, node)
        if len(node.children) != 4 or child not in node.children or child.visits:
            raise Wrong("expand must add one new child to node.children, and return it")
        if child.action in node.untried or len(node.untried) != 5:
            raise Wrong("expand must take the new child's action out of node.untried")
        if child.state != game.result(node.state, child.action) or child.parent is not node:
            raise Wrong("the new child needs the state after its action, and the node as parent")
        leaf = Node(game, game.parse("XXX OO. ..."))
        if attempt(search.expand, leaf) is not leaf:
            raise Wrong("where the game is over, expand must return the node itself")

    def simulate() -> None:
        search = grown("simulate", TreeGame([[1, [2, 3]], [4, 5]]), 1)
        seen = Counter(number(attempt(search.simulate, search.root)) for _ in range(400))
        if min(seen) < 0:
            raise Wrong("simulate scores from the mover's side: return game.utility(state, MAX)")
        if sorted(seen) != [1, 2, 3, 4, 5] or not 55 < seen[1] < 145:
            raise Wrong(f"random playouts of [[1, [2, 3]], [4, 5]] should not end as {dict(seen)}")
        if len(search.root.children) != 1 or len(search.root.untried) != 1:
            raise Wrong("simulate must leave the tree as it is")

    def backpropagate() -> None:
        games = (
            (TicTacToe(), 1, 1),
            (TicTacToe(), 0, 0.5),
            (TreeGame.parse("Max(Max(Min(2 6)))"), 5, 0.75),
        )
        for game, utility, reward in games:
            search = grown("backpropagate", game, 200)
            leaf = MCTS.select(search, search.root)
            before = {node: (node.visits, node.total) for node in leaf.lineage()}
            attempt(search.backpropagate, leaf, utility)
            visits = [node.visits - old[0] for node, old in before.items()]
            gains = [round(node.total - old[1], 6) for node, old in before.items()]
            due = [reward if node.side is MAX else 1 - reward for node in before]
            if set(visits) != {1}:
                cause = "only the leaf is updated" if not any(visits[1:]) else "a node is missed"
                raise Wrong(f"visits from leaf to root grew by {visits}", cause)
            if gains != due:
                cause = "node.side says whose reward a node holds, and turns need not alternate"
                if len(set(gains)) == 1 < len(set(due)):
                    cause = "one sign is backed up for both players, but MIN's reward is 1 − MAX's"
                elif not set(gains) <= {reward, 1 - reward}:
                    cause = "the utility is not scaled to [0, 1] with self.low and self.high"
                raise Wrong(f"totals from leaf to root grew by {gains}, not {due}", cause)

    return [part(test.__name__, test) for test in (select, expand, simulate, backpropagate)]
