"""Watch a Monte Carlo search from outside, and remember its tree as it was at every step."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any, NamedTuple

from ..game import CHANCE, Action, Game, State
from ..search.mcts import MCTS
from ..search.mcts_tree import Node, Step


class Stats(NamedTuple):
    step: int  # The step at which the node came to have these numbers.
    visits: int
    total: float
    proven: bool

    @property
    def mean(self) -> float:
        return self.total / self.visits if self.visits else 0


class Playouts:
    """Stands in for the search's game during a simulation, noting how each state was reached."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._made: dict[int, tuple[State, Action, State]] = {}
        self._last: list[State] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # So that a rollout policy's isinstance checks still pass.
        return type(self._game)

    def result(self, state: State, action: Action) -> State:
        child = self._game.result(state, action)
        self._made[id(child)] = state, action, child
        return child

    def player(self, state: State) -> Any:
        return self._game.player(state)

    def is_terminal(self, state: State) -> bool:
        self._last = [state]
        return self._game.is_terminal(state)

    def _line(self, start: State) -> tuple[tuple[Action, ...], State]:
        """The actions from `start` to the last state that was tested, and that state."""
        end = state = self._last[0] if self._last else start
        actions = []
        while state is not start and id(state) in self._made:
            state, action, _ = self._made.pop(id(state))
            actions.append(action)
        return tuple(reversed(actions)), end


class History:
    """Step 0 is the bare root, and step n the nth phase. The search only ever runs forward."""

    def __init__(self, search: MCTS) -> None:
        self.search, self.game, self.root = search, search.game, search.root
        self.steps: list[Step] = [Step(0, "start", search.root)]
        self.scores: dict[int, list[list[float]]] = {}  # For each fork on a selected path.
        self.playouts: dict[int, tuple[tuple[Action, ...], State]] = {}
        self.finished = search.root.player is None
        self._stats: dict[Node, list[Stats]] = defaultdict(list)
        self._source = search.steps()
        self._note(self.root)

    def reach(self, step: int) -> int:
        """Run the search up to this step if it gets that far, and return the step reached."""
        while len(self.steps) <= step and not self.finished:
            watcher: Any = Playouts(self.game)
            if self.steps[-1].phase == "expansion":
                self.search.game = watcher
            try:
                done = next(self._source, None)
            except BaseException:
                self.finished = True  # A generator cannot go on after an error.
                raise
            finally:
                self.search.game = self.game
            if done is None:
                self.finished = True
            else:
                self._record(done, watcher)
        return min(step, len(self.steps) - 1)

    def _record(self, done: Step, watcher: Playouts) -> None:
        number, selected = len(self.steps), self.steps[-1].node
        self.steps.append(done)
        if done.phase == "selection":
            self.scores[number] = [
                [] if node.player is CHANCE else [self.search.score(node, c) for c in node.children]
                for node in done.node.lineage()[:0:-1]
            ]
        elif done.phase == "simulation":
            self.playouts[number] = watcher._line(done.node.state)
        else:
            for node in selected.children if done.phase == "expansion" else done.node.lineage():
                self._note(node)

    def _note(self, node: Node) -> None:
        past = self._stats[node]
        now = Stats(len(self.steps) - 1, node.visits, node.total, node.state in self.search.proofs)
        if not past or past[-1][1:] != now[1:]:
            past.append(now)

    def stats(self, node: Node, step: int) -> Stats | None:
        """The node's numbers after this step, or None if it was not yet in the tree."""
        past = self._stats.get(node, [])
        index = bisect_right(past, step, key=lambda stats: stats.step)
        return past[index - 1] if index else None

    def children(self, node: Node, step: int) -> dict[Node, Stats]:
        return {child: stats for child in node.children if (stats := self.stats(child, step))}
