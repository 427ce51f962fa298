"""The checks that need no tree: rules, formulas, agents and the phases of MCTS."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from math import inf, log, sqrt
from random import Random
from typing import Any

from .._check_game import check_game
from ..arena.agents import proposals
from ..arena.match import random_opening
from ..game import MAX, MIN, Game, State
from ..games import Isolation, Nim, TicTacToe, TreeGame
from ..games.tictactoe import lines_of
from ..search.mcts import MCTS, ucb1
from ..search.mcts_tree import Node
from ..search.solve import solve
from .verdict import Check, Wrong, attempt, close, number, part


def positions(game: Game, count: int, longest: int) -> list[State]:
    rng = Random(0)
    return [game.play(random_opening(game, i * longest // count, rng)) for i in range(count + 1)]


def coins(make: Callable[..., Game]) -> Check:
    """Coins in a row: take the "left" or "right" one, and score your total minus theirs."""

    def plays() -> Iterator[tuple[Game, State, str, int, int, bool]]:
        for row in (5,), (1, 4), (3, 9, 1), (2, 8, 7, 1):
            game = attempt(make, row)
            for ends in product(("left", "right"), repeat=len(row)):
                state, rest, lead = attempt(getattr, game, "initial"), list(row), 0
                for ply in range(len(row) + 1):
                    yield game, state, f"{list(ends[:ply])} on {row}", ply, lead, not rest
                    if rest:
                        lead += rest.pop(0 if ends[ply] == "left" else -1) * (-1) ** ply
                        state = attempt(game.result, state, ends[ply])

    def turns() -> None:
        for game, state, where, ply, _, over in plays():
            if not over and attempt(game.player, state) is not (MAX, MIN)[ply % 2]:
                cause = "the player does not switch in result" if ply else "MAX moves first"
                raise Wrong(
                    f"after {where}, {(MAX, MIN)[ply % 2]} is to move. Likely cause: {cause}"
                )

    def moves() -> None:
        for game, state, where, _, _, over in plays():
            if bool(attempt(game.is_terminal, state)) != over:
                raise Wrong(f"after {where}, is_terminal should be {over}")
            if not over and sorted(map(str, attempt(game.actions, state) or ())) != [
                "left",
                "right",
            ]:
                raise Wrong(f'after {where}, the actions should be "left" and "right"')

    def scores() -> None:
        for game, state, where, _, lead, over in plays():
            got = [number(attempt(game.utility, state, p)) for p in (MAX, MIN) if over]
            if over and got != [lead, -lead]:
                sided = abs(got[0]) == abs(lead)
                cause = ". Likely cause: it scores from the mover's side, not `player`'s" * sided
                raise Wrong(f"after {where}, MAX and MIN score {[lead, -lead]}, not {got}{cause}")

    def contract() -> None:
        try:
            check_game(attempt(make, (2, 8, 7, 1, 30)), games=20)
        except (ValueError, TypeError) as error:
            raise (
                error.__cause__
                if isinstance(error.__cause__, NotImplementedError)
                else Wrong(error)
            ) from None

    for test in turns, moves, scores, contract:
        yield from part(test.__name__, test)


def heuristic(evaluate: Callable[..., float]) -> Check:
    """Lines still open to X, less lines still open to O, in any order-keeping squash."""
    game, lines = TicTacToe(), lines_of(3, 3, 3)

    def scored() -> list[tuple[int, float, str]]:
        rows = []
        for state in dict.fromkeys(positions(game, 150, 7)):
            marks = [{state[3 * r + c] for r, c in line} for line in lines]
            lead = sum("O" not in m for m in marks) - sum("X" not in m for m in marks)
            rows.append((lead, number(attempt(evaluate, game, state)), " ".join(game.grid(state))))
        return rows

    def bounds() -> None:
        for _, got, board in scored():
            if not -1 < got < 1:
                raise Wrong(
                    f"{board} gets {got:g}, but a guess must lie inside (-1, 1): use squash"
                )

    def order() -> None:
        rows = sorted(scored())
        for (lead, got, board), (more, other, rival) in pairwise(rows):
            if not (close(got, other) if lead == more else got < other):
                flipped = any(row[0] * row[1] < 0 for row in rows)
                raise Wrong(
                    f"{board} has a lead of {lead} lines and gets {got:.3g}, while {rival} has {more} "
                    f"and gets {other:.3g}"
                    + ". Likely cause: the score is not always MAX's"
                    * flipped
                )

    for test in bounds, order:
        yield from part(test.__name__, test)


def formula(
    function: Callable[..., float], right: Any, wrong: dict[str, Any], cases: list[Any]
) -> None:
    for case in cases:
        if not close(got := number(attempt(function, *case)), right(*case)):
            causes = [cause for cause, slip in wrong.items() if close(got, slip(*case))]
            cause = f". Likely cause: {causes[0]}" if causes else ""
            raise Wrong(f"for {case} the answer is {right(*case):.4g}, not {got:.4g}{cause}")


def ucb1_check(function: Callable[..., float]) -> Check:
    wrong = {
        "the child's count is under the log, not the parent's": lambda q, p, n, c: ucb1(q, n, n, c),
        "the child's count is under the log: the two are swapped": lambda q, p, n, c: ucb1(
            q, n, p, c
        ),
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

    yield from part("the formula", formula, function, ucb1, wrong, cases)
    yield from part("an untried move", untried)


def puct_check(function: Callable[..., float]) -> Check:
    def right(mean: float, prior: float, parent_visits: int, visits: int, c: float) -> float:
        return mean + c * prior * sqrt(parent_visits) / (1 + visits)

    wrong = {
        "the prior is left out": lambda q, p, m, n, c: right(q, 1, m, n, c),
        "the denominator is 1 + visits": lambda q, p, m, n, c: (
            right(q, p, m, n - 1, c) if n else inf
        ),
        "PUCT has no logarithm": lambda q, p, m, n, c: right(q, p, log(m), n, c),  # type: ignore[arg-type]
    }
    yield from part("the formula", formula, function, right, wrong, [(0.5, 0.2, 100, 4, 1.5)])
    yield from part("an untried move", formula, function, right, wrong, [(0, 0.6, 9, 0, 2)])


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
                scores = {
                    c: ucb1(c.mean, parent.visits, c.visits, search.c) for c in parent.children
                }
                slip = {c: ucb1(c.mean, c.visits, c.visits, search.c) for c in parent.children}
                if parent.untried:
                    raise Wrong("select went past a node that still had an untried action")
                if not close(scores[child], max(scores.values())):
                    logged = close(slip[child], max(slip.values()))
                    cause = ". Likely cause: the child's count is under the log" * logged
                    raise Wrong(f"select chose {child}, which has not the highest UCB1{cause}")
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
                raise Wrong(f"visits from leaf to root grew by {visits}. Likely cause: {cause}")
            if gains != due:
                cause = "node.side says whose reward a node holds, and turns need not alternate"
                if len(set(gains)) == 1 < len(set(due)):
                    cause = "one sign is backed up for both players, but MIN's reward is 1 − MAX's"
                elif not set(gains) <= {reward, 1 - reward}:
                    cause = "the utility is not scaled to [0, 1] with self.low and self.high"
                raise Wrong(
                    f"totals from leaf to root grew by {gains}, not {due}. Likely cause: {cause}"
                )

    for test in select, expand, simulate, backpropagate:
        yield from part(test.__name__, test)


def careful_agent(agent: Callable[..., Any]) -> Check:
    """An Isolation agent that takes a win in one move, and avoids a loss in one."""
    game = Isolation(5, 5)

    def wins(state: State) -> list[Any]:
        return [a for a in game.actions(state) if game.is_terminal(game.result(state, a))]

    def safe(state: State) -> list[Any]:
        return [a for a in game.actions(state) if not wins(game.result(state, a))]

    def test(good: Callable[[State], Any], aim: str) -> None:
        for state in positions(game, 400, 20):
            if options := list(good(state)):
                action = [None, *attempt(list, proposals(agent, game, state))][-1]
                if action not in options:
                    board = " ".join(game.grid(state))
                    raise Wrong(f"on {board} it plays {action!r}, but only {options} {aim}")

    yield from part("legal moves", test, game.actions, "are legal")
    yield from part("winning", test, wins, "win at once")
    yield from part("not losing", test, safe, "avoid losing at once")


def optimal_moves(function: Callable[..., Any]) -> Check:
    """Every move that keeps a state's value in a solved table."""

    def test(game: Game, player: Any) -> None:
        table = solve(game)
        for state in list(table)[::-7]:
            if not game.is_terminal(state) and game.player(state) is player:
                due = [
                    a for a in game.actions(state) if table[game.result(state, a)] == table[state]
                ]
                got = attempt(function, game, state, table)
                if not hasattr(got, "__iter__") or set(got) != set(due):
                    hint = ": the table's values are MAX's, so MIN wants the lowest" * (
                        player is MIN
                    )
                    raise Wrong(f"at {state!r} the optimal moves are {due}, not {got!r}{hint}")

    yield from part("MAX to move", test, TicTacToe(), MAX)
    yield from part("MIN to move", test, TicTacToe(), MIN)


def table(function: Callable[..., Any]) -> Check:
    """A dict from every reachable state to MAX's value."""

    def test(game: Game) -> None:
        got, due = attempt(function, game), solve(game)
        if not isinstance(got, dict):
            raise Wrong(f"it returned {type(got).__name__}, not a dict: is a `return` missing?")
        for state, value in due.items():  # Children come before their parents.
            if got.get(state) != value:
                raise Wrong(f"in {game!r}, {state!r} is worth {value} to MAX, not {got.get(state)}")
        if len(got) != len(due):
            raise Wrong(f"{game!r} has {len(due)} states, not {len(got)}: stop where it is over")

    yield from part("one ply for each state", test, TicTacToe(2, 3, 2))
    yield from part("a state at several plies", test, Nim(9, 3))
