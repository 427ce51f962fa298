"""Monte Carlo tree search with the UCB1 rule: UCT (Kocsis and Szepesvári, 2006)."""

from collections.abc import Callable, Iterator
from math import inf, isfinite, log, sqrt
from random import Random
from time import perf_counter
from typing import Any

from ..game import CHANCE, MAX, Action, Game, Result, State
from .assumptions import require_equal_states, require_true_range
from .contract import amount, budget, deadline, moves, roll, root, searcher
from .mcts_tree import Node, Step
from .proofs import Proofs

LONGEST_PLAYOUT = 1_000_000
ENDLESS = f"a playout passed {LONGEST_PLAYOUT:,} moves: the game must end"
Rollout = Callable[[Game, State, Random], Action]


def uct(
    game: Game,
    state: State = None,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    c: float = sqrt(2),
    seed: int | None = None,
    prove: bool = False,
    **variant: Any,
) -> Result:
    """The action that `MCTS` likes best, and the mean of MAX's utility in playouts after it."""
    search = MCTS(game, state, c=c, seed=seed, prove=prove, **variant)
    return search.run(iterations=iterations, seconds=seconds)


def ucb1(mean: float, parent_visits: int, visits: int, c: float) -> float:
    """An optimistic estimate of a move: its mean reward, plus a bonus for being little tried."""
    return mean + c * sqrt(log(parent_visits) / visits) if visits else inf


class MCTS:
    """A search that grows one tree. Override any of its four phases.

    expansion: add "one" child at a time, or "all" of them on a node's second visit.
    final: choose by "visits", by "mean", or by mean after topping up to "equal" visits.
    rollout: a policy `(game, state, rng) -> action` for playouts, in place of random moves.
    prove: also back up exact values, and stop once the root has one.
    """

    def __init__(
        self,
        game: Game,
        state: State = None,
        *,
        c: float = sqrt(2),
        seed: int | None = None,
        prove: bool = False,
        expansion: str = "one",
        final: str = "visits",
        rollout: Rollout | None = None,
    ) -> None:
        self.root = Node(game, root(game, state))
        self.low, self.high = game.utility_range
        if not (isfinite(self.high - self.low) and self.low < self.high):
            raise ValueError(f"UCB1 needs a finite utility_range, not {game.utility_range}")
        if expansion not in ("one", "all"):
            raise ValueError(f"expansion must be 'one' or 'all', not {expansion!r}")
        if final not in ("visits", "mean", "equal"):
            raise ValueError(f"final must be 'visits', 'mean' or 'equal', not {final!r}")
        if prove:
            require_equal_states(game, self.root.state, "prove=True")
            require_true_range(game, self.root.state, "prove=True")
        self.game, self.c, self.rng, self.proofs = game, amount("c", c), Random(seed), Proofs(game)
        self.prove, self.expansion, self.final, self.rollout = prove, expansion, final, rollout

    def select(self, node: Node) -> Node:
        """Descend to a node that has an untried action, or that ends the game."""
        while node.children and not node.untried and not self.proven(node):
            node = self.choose(node)
        return node

    def expand(self, node: Node) -> Node:
        """Grow the tree below the node if it can grow, and return where the playout starts."""
        if not node.untried or self.proven(node) or (node.parent and node.visits == 0):
            return node
        if self.expansion == "one" and node.player is not CHANCE:
            return self.add_child(node)
        while node.untried:
            self.add_child(node)
        return self.choose(node)

    def simulate(self, node: Node) -> float:
        """Play from the node to the end, leaving the tree alone, and return MAX's utility."""
        if self.prove:
            return self.simulate_and_prove(node)
        game, state = self.game, node.state
        for _ in range(LONGEST_PLAYOUT):
            if game.is_terminal(state):
                return game.utility(state, MAX)
            state = game.result(state, self.playout_move(state))
        raise ValueError(ENDLESS)

    def backpropagate(self, node: Node, utility: float) -> None:
        """Count the playout at the node and each ancestor, from that node's own side."""
        reward = (utility - self.low) / (self.high - self.low)
        for visited in node.lineage():
            visited.visits += 1
            visited.total += reward if visited.side is MAX else 1 - reward

    def steps(self, start: Node | None = None) -> Iterator[Step]:
        """Search from the root, yielding after each phase. It ends if the root is proven."""
        start = start or self.root
        while True:
            number = self.root.visits + 1
            node = self.select(start)
            yield Step(number, "selection", node)
            node = self.expand(node)
            yield Step(number, "expansion", node)
            utility = self.simulate(node)
            yield Step(number, "simulation", node, utility)
            self.backpropagate(node, utility)
            if self.prove:
                self.proofs.learn([visited.state for visited in reversed(node.lineage())])
            yield Step(number, "backpropagation", node, utility)
            if start.state in self.proofs:
                return

    def choose(self, node: Node) -> Node:
        """The child to descend to: a roll of the dice, or the highest score not yet proven."""
        if node.player is CHANCE:
            outcome = roll(self.game, node.state, self.rng)
            return next(child for child in node.children if child.action == outcome)
        return max(self.unproven(node), key=lambda child: self.score(node, child))

    def score(self, parent: Node, child: Node) -> float:
        return ucb1(child.mean, parent.visits, child.visits, self.c)

    def add_child(self, node: Node) -> Node:
        action = node.untried.pop(self.rng.randrange(len(node.untried)))
        node.children.append(Node(self.game, self.game.result(node.state, action), node, action))
        return node.children[-1]

    def playout_move(self, state: State) -> Action:
        if self.game.player(state) is CHANCE:
            return roll(self.game, state, self.rng)
        actions = moves(self.game, state)
        if self.rollout is None:
            return actions[int(self.rng.random() * len(actions))]
        if (action := self.rollout(self.game, state, self.rng)) not in actions:
            raise ValueError(f"rollout returned {action!r}, which is not a legal action")
        return action

    def simulate_and_prove(self, node: Node) -> float:
        """A playout that stops at a proven state, and then proves what it can of its own line."""
        line = [node.state]
        while not self.game.is_terminal(line[-1]) and line[-1] not in self.proofs:
            line.append(self.game.result(line[-1], self.playout_move(line[-1])))
            if len(line) > LONGEST_PLAYOUT:
                raise ValueError(ENDLESS)
        end = line[-1]
        if unproven := self.proofs.learn(line):
            self.proofs.dig(unproven[-1])
        return self.proofs[end][0]

    def proven(self, node: Node) -> bool:
        return self.prove and self.proofs.settle(node.state)

    def unproven(self, node: Node) -> list[Node]:
        if not self.prove:
            return node.children
        return [child for child in node.children if child.state not in self.proofs]

    @searcher
    def run(self, *, iterations: int | None = None, seconds: float | None = None) -> Result:
        """Search further, for at least one iteration and until either budget is spent."""
        left, stop = budget(iterations, seconds), deadline(seconds)
        pause = deadline(seconds / 2) if seconds and self.final == "equal" else stop
        for step in self.steps() if self.root.player else ():
            if step.phase == "backpropagation":
                left -= 1
                if left == 0 or perf_counter() >= pause:
                    break
        if self.final == "equal" and self.root.player not in (None, CHANCE):
            self.top_up(stop)
        return self.result()

    def top_up(self, stop: float) -> None:
        """Give every move at the root as many visits as the most visited one has."""
        while self.root.untried:
            self.add_child(self.root)
        most = max(child.visits for child in self.root.children)
        while not self.proven(self.root) and perf_counter() < stop:
            child = min(self.unproven(self.root), key=lambda child: child.visits)
            if child.visits >= most:
                return
            next(step for step in self.steps(child) if step.phase == "backpropagation")

    def result(self) -> Result:
        """The best action so far, with its value for MAX in the game's own units."""
        top = self.root
        if top.player is None:
            return Result(action=None, value=self.game.utility(top.state, MAX))
        if self.proven(top):
            return Result(action=self.proofs[top.state][1], value=self.proofs[top.state][0])
        if top.player is CHANCE:
            return Result(action=None, value=self.estimate(top))
        ranked = sorted(self.unproven(top), key=lambda child: (child.visits > 0, child.mean))
        if self.final == "visits":
            ranked.sort(key=lambda child: child.visits)
        choices = [(self.estimate(child), child.action) for child in ranked[-1:]]
        choices = choices or [(self.estimate(top), top.untried[0])]
        if self.prove:  # A proven draw may beat the best guess.
            choices += self.proofs.known(top.state, self.game.actions(top.state))
        value, action = (max if top.player is MAX else min)(choices, key=lambda choice: choice[0])
        return Result(action=action, value=value)

    def estimate(self, node: Node) -> float:
        """The node's mean, as a utility for MAX."""
        share = node.mean if node.side is MAX else 1 - node.mean
        return self.low + share * (self.high - self.low)

    def advance(self, state: State) -> None:
        """Make `state` the root, keeping its subtree if the tree has one."""
        nodes = [self.root]
        for node in nodes:  # Breadth first: the list grows as it is read.
            if node.state == state:
                self.root, node.parent = node, None
                return
            nodes += node.children
        self.root = Node(self.game, state)
