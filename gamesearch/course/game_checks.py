"""Check answers about real games: rules, an evaluation, an agent and tables of values."""

from collections.abc import Callable, Iterator
from itertools import count, islice, pairwise, product
from random import Random
from typing import Any

from .._check_game import check_game
from ..arena.agents import proposals, start
from ..arena.match import random_opening
from ..game import MAX, MIN, Game, State
from ..games import Isolation, Nim, TicTacToe
from ..games.tictactoe import lines_of
from ..search.solve import solve
from .verdict import NO_RETURN, Check, Wrong, attempt, close, number, part

ENDS = ["left", "right"]


def positions(game: Game, size: int, longest: int) -> list[State]:
    rng = Random(0)
    return [game.play(random_opening(game, i * longest // size, rng)) for i in range(size + 1)]


def coins(make: Callable[..., Game]) -> Check:
    """Coins in a row: take the "left" or "right" one, and score your total minus theirs."""

    def plays() -> Iterator[tuple[Game, State, str, int, int, bool]]:
        for row in (5,), (1, 4), (3, 9, 1), (2, 8, 7, 1):
            game = attempt(make, row)
            for ends in product(ENDS, repeat=len(row)):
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
                raise Wrong(f"after {where}, {(MAX, MIN)[ply % 2]} is to move", cause)

    def moves() -> None:
        for game, state, where, _, _, over in plays():
            if bool(attempt(game.is_terminal, state)) != over:
                raise Wrong(f"after {where}, is_terminal should be {over}")
            if not over and sorted(map(str, attempt(game.actions, state) or ())) != ENDS:
                raise Wrong(f'after {where}, the actions should be "left" and "right"')

    def scores() -> None:
        for game, state, where, _, lead, over in plays():
            got = [number(attempt(game.utility, state, p)) for p in (MAX, MIN) if over]
            if over and got != [lead, -lead]:
                cause = "it scores from the mover's side or MAX's, whichever `player` is asked for"
                cause = cause if got[0] == got[1] else "the ends are swapped, or a sign is wrong"
                problem = f"after {where}, expected {[lead, -lead]} for MAX and MIN, but got {got}"
                raise Wrong(problem, cause if abs(got[0]) == abs(lead) else "")

    def contract() -> None:
        try:
            check_game(attempt(make, (2, 8, 7, 1, 30)), games=20)
        except (ValueError, TypeError) as error:
            unwritten = isinstance(error.__cause__, NotImplementedError)
            raise NotImplementedError if unwritten else Wrong(str(error)) from None

    return [part(test.__name__, test) for test in (turns, moves, scores, contract)]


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
                raise Wrong(f"{board} gets {got:g}, which is not inside (-1, 1): use squash")

    def order() -> None:
        rows = sorted(scored())
        for (lead, got, board), (more, other, rival) in pairwise(rows):
            if not (close(got, other) if lead == more else got < other):
                sizes = sorted((abs(row[0]), round(abs(row[1]), 6)) for row in rows)
                flipped = all((a == b) == (x == y) for (a, x), (b, y) in pairwise(sizes))
                raise Wrong(
                    f"{board} has a lead of {lead} lines and gets {got:.3g}, while {rival} "
                    f"has {more} and gets {other:.3g}",
                    "the score is not always MAX's"
                    if flipped
                    else "a line is missed or miscounted",
                )

    return [part(test.__name__, test) for test in (bounds, order)]


def careful_agent(agent: Callable[..., Any]) -> Check:
    """An Isolation agent that takes a win in one move, and avoids a loss in one."""
    game = Isolation(5, 5)

    def wins(state: State) -> list[Any]:
        return [a for a in game.actions(state) if game.is_terminal(game.result(state, a))]

    def safe(state: State) -> list[Any]:
        return [a for a in game.actions(state) if not wins(game.result(state, a))]

    def test(good: Callable[[State], Any], aim: str) -> None:
        cases = [(state, list(good(state))) for state in positions(game, 400, 20)]
        if good in (wins, safe):  # Where the choice matters.
            cases = [(s, moves) for s, moves in cases if 0 < len(moves) < len(game.actions(s))]
        else:  # Lost positions first, since they too need a move.
            cases.sort(key=lambda case: bool(safe(case[0])))
        attempt(start, agent, game, 0)
        for state, options in cases[:15]:
            where = f"with {game.player(state)} to move on {' '.join(game.grid(state))}"
            try:
                action = [None, *attempt(list, islice(proposals(agent, game, state), 6))][-1]
            except Wrong as wrong:
                raise Wrong(f"{where}, {wrong}") from None
            if action not in options:
                cause = "an agent returns the .action of a Result" * hasattr(action, "action")
                raise Wrong(f"{where} it plays {action!r}, but only {options} {aim}", cause)

    return [
        part("legal moves", test, game.actions, "are legal"),
        part("winning", test, wins, "win at once"),
        part("not losing", test, safe, "avoid losing at once"),
    ]


def optimal_moves(function: Callable[..., Any]) -> Check:
    """Every move that keeps a state's value in a solved table."""

    def test(game: Game, player: Any) -> None:
        table = solve(game)
        for state in list(table)[::-7]:
            if not game.is_terminal(state) and game.player(state) is player:
                values = {a: table[game.result(state, a)] for a in game.actions(state)}
                due = [action for action, value in values.items() if value == table[state]]
                got = attempt(function, game, state, table)
                if not hasattr(got, "__iter__") or set(got) != set(due):
                    cause = "the table's values are MAX's, so MIN wants the lowest"
                    problem = f"at {state!r} the optimal moves are {due}, not {got!r}"
                    raise Wrong(problem, cause if player is MIN else "")

    return [
        part("MAX to move", test, TicTacToe(), MAX),
        part("MIN to move", test, TicTacToe(), MIN),
    ]


def table(function: Callable[..., Any]) -> Check:
    """A dict from every reachable state to MAX's value."""

    def test(game: Game) -> None:
        due, calls, result = solve(game), count(), game.result
        most = 4 * sum(len(game.actions(state)) for state in due)

        def counted(state: State, action: Any) -> State:
            if next(calls) > most:
                raise Wrong(f"in {game!r} it works on the same states again and again")
            return result(state, action)

        vars(game)["result"] = counted
        if not isinstance(got := attempt(function, game), dict):
            raise Wrong(f"it returned {type(got).__name__}, not a dict", NO_RETURN * (got is None))
        for state, value in due.items():  # Children come before their parents.
            if got.get(state) != value:
                missed = state not in got and game.is_terminal(state)
                problem = f"in {game!r}, expected {value} for {state!r}, but got {got.get(state)}"
                raise Wrong(problem, "finished games belong in the table too" * missed)
        if len(got) != len(due):
            cause = "it plays on after the end, or keeps one dict for all games"
            raise Wrong(f"in {game!r}, expected {len(due)} states, but got {len(got)}", cause)

    return [
        part("one ply for each state", test, TicTacToe(2, 3, 2)),
        part("a state at several plies", test, Nim(40, 3)),
    ]
