"""Check the selection formulas and the four phases of Monte Carlo tree search."""

from collections import Counter
from collections.abc import Callable
from inspect import signature
from itertools import pairwise, product
from math import log, sqrt
from typing import Any

from ..game import MAX, Game
from ..games import Min, Nim, TicTacToe, TreeGame
from ..search.mcts import MCTS, ucb1
from ..search.mcts_tree import Node
from .verdict import NO_RETURN, Check, Wrong, attempt, close, number, part

C = 0.6  # Not the default, so that a formula that ignores self.c shows.
WRONG_SCORES = {
    "there is no exploration bonus": lambda p, n: n.mean,
    "the child's count is under the log": lambda p, n: ucb1(n.mean, n.visits, n.visits, C),
    "it uses the total in place of the mean": lambda p, n: ucb1(n.total, p.visits, n.visits, C),
    "c is fixed: use self.c": lambda p, n: ucb1(n.mean, p.visits, n.visits, sqrt(2)),
    "it takes the lowest score": lambda p, n: -ucb1(n.mean, p.visits, n.visits, C),
}


def formula(function: Any, right: Any, wrong: dict[str, Any], cases: list[Any]) -> None:
    for case in cases:
        if not close(got := number(attempt(function, *case)), right(*case)):
            causes = [cause for cause, slip in wrong.items() if close(got, slip(*case))]
            given = ", ".join(f"{k}={v}" for k, v in signature(right).bind(*case).arguments.items())
            raise Wrong(f"for {given}, expected {right(*case):.4g}, but got {got:.4g}", *causes[:1])


def ucb1_check(function: Callable[..., float]) -> Check:
    wrong = {
        "the child's count is under the log, not the parent's": lambda q, p, n, c: ucb1(q, n, n, c),
        "the child's count and the parent's are swapped": lambda q, p, n, c: ucb1(q, n, p, c),
        "the logarithm is missing": lambda q, p, n, c: q + c * sqrt(p / n),
        "the log is to base 2, not e": lambda q, p, n, c: q + c * sqrt(log(p, 2) / n),
        "the log is to base 10, not e": lambda q, p, n, c: q + c * sqrt(log(p, 10) / n),
        "the square root is missing": lambda q, p, n, c: q + c * log(p) / n,
        "c belongs outside the root": lambda q, p, n, c: q + sqrt(c * log(p) / n),
        "c already holds the √2": lambda q, p, n, c: ucb1(q, p, n, c * sqrt(2)),
        "`mean` is already an average": lambda q, p, n, c: ucb1(q / n, p, n, c),
    }
    cases = [(0.5, 100, 4, 1), (0.25, 30, 9, 2), (1, 8, 7, 0.5), (0, 9, 2, 1)]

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
        stock, search = MCTS(game, seed=iterations), attempt(student, game, c=C, seed=0)
        stock.run(iterations=iterations)
        search.root = stock.root
        return search

    def select() -> None:
        choices: list[tuple[Node, Node]] = []
        for game, iterations in product((Nim(7), TicTacToe()), (1, 12, 40, 90, 150, 400)):
            search = grown("select", game, iterations)
            if not isinstance(node := attempt(search.select, search.root), Node):
                raise Wrong(f"select returned {node!r}, not a node", NO_RETURN * (node is None))
            if any(parent.untried for parent in node.lineage()[1:]):
                raise Wrong("select went past a node that still had an untried action")
            if node.children and not node.untried:
                raise Wrong("select stopped early: go on while the node is fully expanded")
            choices += pairwise(node.lineage())

        def follows(score: Callable[[Node, Node], float]) -> bool:
            return all(close(score(p, n), max(score(p, s) for s in p.children)) for n, p in choices)

        if not follows(lambda p, n: ucb1(n.mean, p.visits, n.visits, C)):
            causes = [cause for cause, score in WRONG_SCORES.items() if follows(score)]
            raise Wrong("select passed over the child with the highest UCB1", ", or ".join(causes))

    def expand() -> None:
        search = grown("expand", TicTacToe(), 3)
        node, game = search.root, search.game
        child = attempt(search.expand, node)
        if len(node.children) != 4 or child not in node.children or child.visits:
            raise Wrong("expand must add one new child to node.children, and return it")
        if child.action in node.untried or len(node.untried) != 5:
            raise Wrong(
                "expand must take the new child's action, and no other, out of node.untried"
            )
        if child.state != game.result(node.state, child.action) or child.parent is not node:
            raise Wrong("the new child needs the state after its action, and the node as parent")
        leaf = Node(game, game.parse("XXX OO. ..."))
        if attempt(search.expand, leaf) is not leaf:
            raise Wrong("where the game is over, expand must return the node itself")

    def simulate() -> None:
        search = grown("simulate", TreeGame(Min([1, [2, 3]], 9)), 2)
        node = next(child for child in search.root.children if child.action == 0)
        seen = Counter(number(attempt(search.simulate, node)) for _ in range(400))
        if min(seen) < 0:
            raise Wrong("simulate scores from the mover's side: return game.utility(state, MAX)")
        if 9 in seen:
            raise Wrong("simulate must start from node.state, not from the root")
        if sorted(seen) != [1, 2, 3] or not 150 < seen[1] < 250:
            raise Wrong(f"random playouts of [1, [2, 3]] should not end as {dict(seen)}")
        if node.children or len(node.untried) != 2:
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
                elif all(close(a + b, 1) for a, b in zip(gains, due, strict=True)):
                    cause = "the sides are swapped: node.side is the player who moved into the node"
                elif -reward in gains:
                    cause = "MIN's reward is 1 − MAX's, not its negative"
                elif not set(gains) <= {reward, 1 - reward}:
                    cause = "the utility is not scaled to [0, 1] with self.low and self.high"
                raise Wrong(f"totals from leaf to root should grow by {due}, not by {gains}", cause)

    return [part(test.__name__, test) for test in (select, expand, simulate, backpropagate)]
