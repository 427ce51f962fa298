"""Watch a Monte Carlo search from outside, and remember its tree as it was at every step."""

from bisect import bisect_right
from collections import defaultdict
from copy import copy
from itertools import islice
from typing import NamedTuple

from ..arena.process import explain
from ..game import CHANCE, MAX, Action, State
from ..search.mcts import MCTS
from ..search.mcts_tree import Node, Step


class Stats(NamedTuple):
    step: int  # The step at which the node came to have these numbers.
    visits: int
    total: float
    proven: str  # What is known of the move for the player who made it, if anything.

    @property
    def mean(self) -> float:
        return self.total / self.visits if self.visits else 0


class History:
    """Step 0 is the bare root, and step n the nth phase. The search only ever runs forward."""

    def __init__(self, search: MCTS) -> None:
        self.search, self.game, self.root = search, search.game, search.root
        self.steps: list[Step] = [Step(0, "start", search.root)]
        self.scores: dict[int, list[list[float]]] = {}  # For each fork on a selected path.
        self.playouts: dict[int, tuple[list[Action], State]] = {}
        self.finished, self.problem = search.root.player is None, ""
        self._stats: dict[Node, list[Stats]] = defaultdict(list)
        self._nodes_at: dict[State, list[Node]] = defaultdict(list)
        self._source, self._proofs_noted = search.steps(), 0
        self._note(self.root, 0)
        self._spy = copy(self.game)  # A simulation plays on this, which notes each state's origin.
        vars(self._spy).update(result=self._result, is_terminal=self._is_terminal)
        self._made: dict[int, tuple[State, Action, State]] = {}
        self._tested: State = None

    def reach(self, step: int) -> int:
        """Run the search up to this step if it gets that far, and return the step reached."""
        while len(self.steps) <= step and not self.finished:
            self.finished = True  # If the phase raises, the generator cannot go on.
            self.search.game = self._spy if self.steps[-1].phase == "expansion" else self.game
            try:
                if done := next(self._source, None):
                    self._record(done)
                    self.finished = False
            except Exception as error:
                self.problem = f"The next phase {explain(error)}."
            finally:
                self.search.game = self.game
        return min(step, len(self.steps) - 1)

    def _result(self, state: State, action: Action) -> State:
        child = self.game.result(state, action)
        self._made[id(child)] = state, action, child
        return child

    def _is_terminal(self, state: State) -> bool:
        self._tested = state
        return self.game.is_terminal(state)

    def _playout(self, start: State) -> tuple[list[Action], State]:
        """The actions from `start` to the last state that the simulation tested, and that state."""
        end = state = self._tested if id(self._tested) in self._made else start
        actions = []
        while state is not start and id(state) in self._made:
            state, action, _ = self._made.pop(id(state))
            actions.append(action)
        self._made.clear()
        return actions[::-1], end

    def _record(self, done: Step) -> None:
        number, selected = len(self.steps), self.steps[-1].node
        if done.phase == "selection":
            self.scores[number] = [
                [] if node.player is CHANCE else [self.search.score(node, c) for c in node.children]
                for node in done.node.lineage()[:0:-1]
            ]
        elif done.phase == "simulation":
            self.playouts[number] = self._playout(done.node.state)
        else:
            for node in selected.children if done.phase == "expansion" else done.node.lineage():
                self._note(node, number)
        proofs = self.search.proofs  # A proof serves each node with its state, on the path or off.
        for state in islice(reversed(proofs), len(proofs) - self._proofs_noted):
            for node in self._nodes_at.get(state, ()):
                self._note(node, number)
        self._proofs_noted = len(proofs)
        self.steps.append(done)

    def _note(self, node: Node, step: int) -> None:
        past = self._stats[node]
        now = Stats(step, node.visits, node.total, self._verdict(node))
        if not past:
            self._nodes_at[node.state].append(node)
        if not past or past[-1][1:] != now[1:]:
            past.append(now)

    def _verdict(self, node: Node) -> str:
        if node.state not in self.search.proofs:
            return ""
        worst, best = self.game.utility_range[:: 1 if node.side is MAX else -1]
        names = {best: "wins", worst: "loses", (best + worst) / 2: "draws"}
        return names.get(self.search.proofs[node.state][0], "proven")

    def stats(self, node: Node, step: int) -> Stats | None:
        """The node's numbers after this step, or None if it was not yet in the tree."""
        past = self._stats.get(node, [])
        index = bisect_right(past, step, key=lambda stats: stats.step)
        return past[index - 1] if index else None

    def children(self, node: Node, step: int) -> dict[Node, Stats]:
        return {child: stats for child in node.children if (stats := self.stats(child, step))}
