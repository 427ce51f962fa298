"""Cases for the four phases of MCTS. Each is tried alone, on a tree that the stock search grew."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from itertools import pairwise
from math import sqrt
from numbers import Real
from typing import Any

from ...._notation import action_name, numerals
from ....game import MAX, Action, Game, State
from ....games import Nim, TicTacToe, TreeGame
from ....search.mcts import MCTS
from ....search.mcts_tree import Node
from ..exercise import Case, Wrong, making
from ..findings import Quote
from ..meter import SHORT
from .formulas import ucb1
from .oracle import close
from .trees import number

num = numerals()


def twin(node: Node, parent: Node | None = None) -> Node:
    """A copy of a tree, for an answer to change."""
    made = Node.__new__(Node)
    vars(made).update(vars(node), parent=parent, untried=list(node.untried))
    made.children = [twin(child, made) for child in node.children]
    return made


def nodes_of(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes


def called(node: Node) -> str:
    moves = " → ".join(action_name(above.action) for above in node.lineage()[-2::-1])
    return f"the node after {moves}" if moves else "the root"


def facts(root: Node) -> list[Any]:
    return [(n.state, n.visits, n.total, len(n.untried)) for n in nodes_of(root)]


@dataclass(eq=False)
class PhaseCase(Case):
    """`route` leads from the root to the node that the phase is given, by places in `children`."""

    game: Game
    iterations: int
    grown: Node
    route: tuple[int, ...] = ()
    c: float = 0.6
    phase = ""

    def code(self, name: str) -> str:
        lines = [f"search = {name}(game, c={self.c}, seed=0)"]
        if self.iterations:
            lines += ["grown = MCTS(game, seed=0)", f"grown.run(iterations={self.iterations})"]
            lines.append("search.root = grown.root")
        lines.append("node = search.root" + "".join(f".children[{i}]" for i in self.route))
        return making(self.game) + "\n".join([*lines, self.last_line()])

    def last_line(self) -> str:
        return f"search.{self.phase}(node)"

    def begin(self, answer: Any, game: Game | None = None) -> tuple[Any, Node]:
        if not (isinstance(answer, type) and issubclass(answer, MCTS)):
            raise Wrong("Pass the class itself, which must be a subclass of MCTS.", "type")
        if getattr(answer, self.phase) is getattr(MCTS, self.phase) and answer is not MCTS:
            raise NotImplementedError
        search = answer(game or self.game, c=self.c, seed=0)
        search.root = node = twin(self.grown)
        for place in self.route:
            node = node.children[place]
        return search, node

    def node_from(self, returned: Any) -> Node:
        if not isinstance(returned, Node):
            raise Wrong(f"{self.phase} returned {SHORT.repr(returned)}, not a node.", "type")
        return returned

    def picture(self) -> Any:
        search = MCTS(self.game, c=self.c)
        search.root = twin(self.grown)
        return search


class Select(PhaseCase):
    phase = "select"

    def scores(self, node: Node) -> list[float]:
        return [ucb1(child.mean, node.visits, child.visits, self.c) for child in node.children]

    def misstep(self, node: Node) -> str:
        """What is wrong with the way down to this node, if anything."""
        for parent, child in pairwise(node.lineage()[::-1]):
            if parent.untried:
                return f"select went on past {called(parent)}, which has an untried move."
            scores = self.scores(parent)
            if child in parent.children and not close(
                scores[parent.children.index(child)], max(scores)
            ):
                pairs = zip(parent.children, scores, strict=True)
                table = ", ".join(f"{action_name(n.action)}: {score:.3f}" for n, score in pairs)
                return (
                    f"At {called(parent)}, where {parent.player} chooses, select took move "
                    f"{action_name(child.action)}. The moves' UCB1 scores are {table}."
                )
        return ""

    def test(self, answer: Any) -> None:
        search, root = self.begin(answer)
        node = self.node_from(search.select(root))
        if facts(root) != facts(self.grown) or node.lineage()[-1] is not root:
            raise Wrong("select changed the tree, which it should only walk down.", "changed")
        if problem := self.misstep(node):
            raise Wrong(problem)
        if node.children and not node.untried:
            raise Wrong(f"select stopped at {called(node)}, which has no untried move.", "early")

    def gone_wrong(self, variables: Mapping[str, Any], line: Quote) -> bool:
        walker = next((value for value in variables.values() if isinstance(value, Node)), None)
        return line.function == "select" and walker is not None and bool(self.misstep(walker))


class Expand(PhaseCase):
    phase = "expand"

    def test(self, answer: Any) -> None:
        search, node = self.begin(answer)
        old, untried, size = list(node.children), list(node.untried), len(nodes_of(search.root))
        child = self.node_from(search.expand(node))
        new = [other for other in node.children if other not in old]
        if node.player is None:
            if child is not node or len(nodes_of(search.root)) != size:
                raise Wrong("The game is over at this node, so expand should return it unchanged.")
        elif len(new) != 1 or len(node.children) != len(old) + 1:
            counts = f"from {len(old)} to {len(node.children)}"
            raise Wrong(f"The node should gain one child, but its children went {counts}.")
        elif child is not new[0]:
            raise Wrong(f"expand should return the new child, but it returned {called(child)}.")
        elif Counter(node.untried) + Counter([child.action]) != Counter(untried):
            lists = f"went from {untried} to {node.untried}"
            raise Wrong(f"The new child's move is {child.action!r}, but node.untried {lists}.")
        elif child.state != (due := self.game.result(node.state, child.action)):
            raise Wrong(f"The new child's state should be {due!r}, but it is {child.state!r}.")
        elif child.parent is not node or (child.visits, child.total) != (0, 0):
            raise Wrong("The new child should have the node as its parent, and no visits yet.")


class Simulate(PhaseCase):
    phase = "simulate"
    PLAYOUTS = 200

    def last_line(self) -> str:
        return f"[search.simulate(node) for _ in range({self.PLAYOUTS})]"

    def odds(self, state: State) -> Counter[float]:
        """The chance of each of MAX's utilities, after random moves."""
        if self.game.is_terminal(state):
            return Counter({self.game.utility(state, MAX): 1})
        total: Any = Counter()
        for action in (actions := self.game.actions(state)):
            for utility, p in self.odds(self.game.result(state, action)).items():
                total[utility] += p / len(actions)
        return total

    def refereed(self) -> Game:
        """The game, objecting to an illegal move."""

        def result(state: State, action: Action) -> State:
            legal = [] if self.game.is_terminal(state) else list(self.game.actions(state))
            if action not in legal:
                where = f"where the moves are {legal}" if legal else "after the game was over"
                raise Wrong(f"simulate played the illegal move {action!r}, {where}.", "illegal")
            return self.game.result(state, action)

        game = copy(self.game)
        vars(game)["result"] = result
        return game

    def test(self, answer: Any) -> None:
        search, node = self.begin(answer, self.refereed())
        odds, seen = self.odds(node.state), Counter[float]()
        for _ in range(self.PLAYOUTS if len(odds) > 1 else 5):
            utility = number(search.simulate(node), "simulate returned")
            if utility not in odds:
                ends = " or ".join(map(num, sorted(odds)))
                raise Wrong(
                    f"A playout from here gives MAX {ends}, but it returned {num(utility)}."
                )
            seen[utility] += 1
        if facts(search.root) != facts(self.grown):
            raise Wrong("simulate changed the tree, which it should leave as it is.", "changed")
        for utility, p in odds.items():
            playouts = seen.total()
            if abs(seen[utility] - p * playouts) > 4.5 * sqrt(playouts * p * max(0, 1 - p)) + 1e-6:
                raise Wrong(
                    f"Random moves end in {num(utility)} for MAX about {p:.0%} of the time, "
                    f"but {seen[utility]} of {playouts} playouts did.",
                    "odds",
                )


@dataclass(eq=False)
class Backpropagate(PhaseCase):
    utility: float = 1
    before: dict[Node, tuple[int, float, int, float]] = field(default_factory=dict)
    phase = "backpropagate"

    def last_line(self) -> str:
        return f"search.backpropagate(node, {self.utility})\nnode.lineage()"

    def test(self, answer: Any) -> None:
        search, leaf = self.begin(answer)
        (low, high), line = self.game.utility_range, leaf.lineage()
        reward = (self.utility - low) / (high - low)
        self.before = {node: (node.visits, node.total, 1, reward) for node in line}
        for node in line:
            if node.side is not MAX:
                self.before[node] = node.visits, node.total, 1, 1 - reward
        others = [node for node in nodes_of(search.root) if node not in self.before]
        self.before |= {node: (node.visits, node.total, 0, 0) for node in others}
        search.backpropagate(leaf, self.utility)
        for node, (visits, total, more, gain) in self.before.items():
            if node.visits != visits + more:
                due = f"the visits should {_change(visits, more)}"
                raise Wrong(f"At {called(node)}, {due}, but they are {node.visits}.", "visits")
            if not close(number(node.total, "A node's total became"), total + gain):
                due = f"the total should {_change(total, gain)}, but it is {num(node.total)}"
                raise Wrong(f"At {called(node)}, whose side is {node.side}, {due}.")

    def gone_wrong(self, variables: Mapping[str, Any], line: Quote) -> bool:
        wrote = re.match(r"(\w+)\.total *[-+]?= ", line.text)
        if wrote and (node := variables.get(wrote[1])) in self.before:
            _, total, _, gain = self.before[node]
            return not (isinstance(node.total, Real) and close(float(node.total), total + gain))
        return any(
            node.visits not in (visits, visits + more) or node.total not in (total, total + gain)
            for node, (visits, total, more, gain) in self.before.items()
        )


def _grown(game: Game, sizes: Any) -> Iterator[tuple[int, Node]]:
    search = MCTS(game, seed=0)
    for size in sizes:
        if size > search.root.visits:
            search.run(iterations=size - search.root.visits)
        yield size, twin(search.root)


def _routes(root: Node) -> list[tuple[tuple[int, ...], Node]]:
    routes: list[tuple[tuple[int, ...], Node]] = [((), root)]
    for route, node in routes:
        routes += [((*route, i), child) for i, child in enumerate(node.children)]
    return routes


def select_cases() -> list[Select]:
    trees = [(Nim(3, 2), range(9)), (Nim(7, 2), range(3, 50, 2)), (Nim(9, 3), range(12, 90, 7))]
    cases = [
        Select(game, size, root, c=c)
        for game, sizes in trees
        for size, root in _grown(game, sizes)
        for c in (0.6, 2.5)
    ]
    return sorted(cases, key=lambda case: case.iterations)


def expand_cases() -> Iterator[Expand]:
    for game, sizes in (Nim(3, 3), (0, 1, 2, 3, 6)), (TicTacToe(), (3, 12)):
        for size, root in _grown(game, sizes):
            for route, node in _routes(root)[:6]:
                if node.untried or node.player is None:
                    yield Expand(game, size, root, route)


def simulate_cases() -> Iterator[Simulate]:
    games = TreeGame([[4], 7]), TreeGame([[1, [2, [3, -5, 6]], 4], 9]), Nim(5, 3)
    for game in games:
        for size, root in _grown(game, [2]):
            yield from (Simulate(game, size, root, route) for route, _ in _routes(root)[::-1])


def backpropagate_cases() -> Iterator[Backpropagate]:
    uneven = TreeGame.parse("Max(Max(Min(2, Min(6, 3))), 5)")
    for game, sizes, utilities in (Nim(4, 2), (1, 6), (1, -1, 0)), (uneven, (30,), (5, 2, 6)):
        for size, root in _grown(game, sizes):
            for utility in utilities:
                for route, _ in _routes(root)[1:]:
                    yield Backpropagate(game, size, root, route, utility=utility)


def _change(before: float, gain: float) -> str:
    return f"go from {num(before)} to {num(before + gain)}" if gain else f"stay at {num(before)}"
