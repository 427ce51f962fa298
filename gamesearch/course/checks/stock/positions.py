"""Cases for the exercises on real games: rules, an evaluation, an agent and tables of values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from itertools import islice, pairwise, product
from numbers import Real
from random import Random
from typing import Any

from ...._check_game import check_game
from ...._notation import numerals
from ....arena.agents import proposals, start
from ....arena.match import random_opening
from ....game import MAX, MIN, Action, Game, Player, State
from ....games import Isolation, Nim, TicTacToe, TreeGame
from ....games.tictactoe import lines_of
from ....search.solve import solve
from ..exercise import Case, Wrong, making
from ..findings import Quote
from ..meter import SHORT
from .oracle import close
from .trees import number

ENDS = ["left", "right"]
num = numerals()


def openings(game: Game, count: int, longest: int) -> dict[State, list[Action]]:
    """Live positions from random play, shortest first, and the moves that reach them."""
    rng = Random(0)
    lines = [random_opening(game, i * longest // count, rng) for i in range(count + 1)]
    found: dict[State, list[Action]] = {}
    for moves in sorted(lines, key=len):
        found.setdefault(game.play(moves), moves)
    return found


@dataclass
class CoinsCase(Case):
    """Coins in a row, after some moves. `asked` is the method on trial."""

    row: tuple[int, ...]
    moves: tuple[str, ...]
    asked: str

    def code(self, name: str) -> str:
        lines = [f"game = {name}({self.row})", "state = game.initial"]
        lines += [f'state = game.result(state, "{move}")' for move in self.moves]
        if self.asked == "utility":
            return "\n".join([*lines, "game.utility(state, MAX), game.utility(state, MIN)"])
        if self.asked == "contract":
            return f"check_game({name}({self.row}))"
        return "\n".join([*lines, f"game.{self.asked}(state)"])

    def test(self, answer: Any) -> None:
        game = answer(self.row)
        if self.asked == "contract":
            return _keeps_the_contract(game)
        state, rest, lead = game.initial, list(self.row), 0
        for ply, move in enumerate(self.moves):
            lead += rest.pop(0 if move == "left" else -1) * (-1) ** ply
            state = game.result(state, move)
        if self.asked == "utility":
            return _scores(game, state, lead)
        dues = {"player": (MAX, MIN)[len(self.moves) % 2], "is_terminal": not rest, "actions": ENDS}
        given = getattr(game, self.asked)(state)
        if _plain(self.asked, given) != (due := dues[self.asked]):
            raise Wrong(f"{self.asked} should give {due!r}, but it gives {SHORT.repr(given)}.")
        return None


def _plain(method: str, given: Any) -> Any:
    """What a method gave, in the one form that it is compared in."""
    if method == "actions" and isinstance(given, Iterable):
        return sorted(map(str, given))
    return bool(given) if method == "is_terminal" and given is not None else given


def _scores(game: Game, state: State, lead: int) -> None:
    given = [number(game.utility(state, player), "utility gave") for player in (MAX, MIN)]
    if given != [lead, -lead]:
        right, wrong = (" and ".join(map(num, pair)) for pair in ([lead, -lead], given))
        raise Wrong(f"MAX and MIN should score {right}, but they get {wrong}.")


def _keeps_the_contract(game: Game) -> None:
    try:
        check_game(game, games=10, moves=50)
    except ValueError as error:
        if error.__cause__ is None or type(error.__cause__).__name__ == "BrokenRule":
            raise Wrong(f"check_game objects: {error}") from None
        raise error.__cause__ from None


def coins_cases(*asked: str) -> Iterator[CoinsCase]:
    for row in (5,), (1, 4), (3, 9, 1), (2, 8, 7, 1), (2, 6, 2, 30, 11):
        for length in range(len(row) + 1):
            over = length == len(row)
            for moves, method in product(product(ENDS, repeat=length), asked):
                wanted = {"utility": over, "is_terminal": True, "contract": not length}
                if wanted.get(method, not over):
                    yield CoinsCase(row, moves, method)


def lead_of(state: str) -> int:
    """Lines still open to X, less lines still open to O."""
    lines = [{state[3 * row + col] for row, col in line} for line in lines_of(3, 3, 3)]
    return sum("O" not in line for line in lines) - sum("X" not in line for line in lines)


@dataclass
class LinesCase(Case):
    """One board, whose score must be in range; or two, whose scores must be in order."""

    boards: tuple[str, ...]
    leads: tuple[int, ...]
    in_order: bool
    game = TicTacToe()

    def code(self, name: str) -> str:
        calls = ", ".join(f'{name}(TicTacToe(), "{board}")' for board in self.boards)
        return f"from gamesearch.games import TicTacToe\n{calls}"

    def test(self, answer: Any) -> None:
        scores = [number(answer(self.game, board)) for board in self.boards]
        write = numerals(scores)
        if not self.in_order:
            if not -1 < scores[0] < 1:
                raise Wrong(f"It gives {write(scores[0])}, which is not strictly inside (−1, 1).")
        elif len(scores) == 1:
            if not close(scores[0], 0):
                raise Wrong(
                    f"Each side has as many open lines, yet it gives {write(scores[0])}, not 0."
                )
        elif not self._in_order(*scores):
            leads, given = " and ".join(map(num, self.leads)), " and ".join(map(write, scores))
            due = "equal" if self.leads[0] == self.leads[1] else "in that order"
            raise Wrong(
                f"X's leads in open lines are {leads}, so the scores should be {due}. "
                f"They are {given}."
            )

    def _in_order(self, first: float, second: float) -> bool:
        return close(first, second) if self.leads[0] == self.leads[1] else first < second

    def picture(self) -> Any:
        return self.game, self.boards[-1]


def lines_cases(in_order: bool) -> Iterator[LinesCase]:
    leads = {board: lead_of(board) for board in openings(LinesCase.game, 330, 8)}
    if not in_order:
        yield from (LinesCase((board,), (lead,), False) for board, lead in leads.items())
        return
    first = {lead: board for board, lead in reversed(leads.items())}
    yield LinesCase((first[0],), (0,), True)
    cases = [LinesCase((first[lead], board), (lead, lead), True) for board, lead in leads.items()]
    cases += [LinesCase((first[a], first[b]), (a, b), True) for a, b in pairwise(sorted(first))]
    yield from sorted(cases, key=lambda case: -min(board.count(".") for board in case.boards))


@dataclass
class PositionCase(Case):
    game: Game
    moves: list[Action]

    def setup(self) -> str:
        return making(self.game)

    def picture(self) -> Any:
        return self.game, self.game.play(self.moves)


@dataclass
class AgentCase(PositionCase):
    options: list[Action]
    aim: str
    steps = 1_500_000

    def code(self, name: str) -> str:
        return f"{self.setup()}{name}(game, game.play({self.moves}))"

    def test(self, answer: Any) -> None:
        start(answer, self.game, 0)
        action = [None, *islice(proposals(answer, self.game, self.game.play(self.moves)), 4)][-1]
        if action not in self.options:
            options = SHORT.repr(self.options)
            raise Wrong(
                f"It plays {SHORT.repr(action)}, but the moves that {self.aim} are {options}."
            )


def agent_cases(aim: str) -> Iterator[AgentCase]:
    """An Isolation agent takes a win in one move, and avoids a loss in one."""
    game = Isolation(4, 5)

    def wins(state: State) -> list[Action]:
        return [a for a in game.actions(state) if game.is_terminal(game.result(state, a))]

    kinds: Counter[Any] = Counter()
    for state, moves in openings(game, 700, 16).items():
        legal = list(game.actions(state))
        safe = [action for action in legal if not wins(game.result(state, action))]
        options = {"are legal": legal, "win at once": wins(state)}.get(aim, safe)
        kind = (
            game.player(state),
            bool(safe),
            bool(wins(state)),
            legal[0] in options,
            legal[-1] in options,
        )
        is_a_test = aim == "are legal" or options != legal
        enough = 4 if aim == "are legal" else 25
        if options and is_a_test and kinds[kind] < enough:
            kinds[kind] += 1
            yield AgentCase(game, moves, options, aim)


@dataclass
class OptimalCase(PositionCase):
    table: dict[State, float]

    def code(self, name: str) -> str:
        call = f"{name}(game, game.play({self.moves}), solve(game))"
        return f"from gamesearch import solve\n{self.setup()}{call}"

    def test(self, answer: Any) -> None:
        game, state = self.game, self.game.play(self.moves)
        values = {action: self.table[game.result(state, action)] for action in game.actions(state)}
        due = [action for action, value in values.items() if value == self.table[state]]
        given = answer(game, state, dict(self.table))
        moves = list(given) if hasattr(given, "__iter__") else None
        if moves is None or sorted(map(repr, moves)) != sorted(map(repr, due)):
            worth = ", ".join(f"{action!r}: {num(value)}" for action, value in values.items())
            shown = SHORT.repr(given if moves is None else moves)
            raise Wrong(
                f"{game.player(state)} is to move, and the moves are worth {worth} to MAX. "
                f"So the optimal ones are {due}, but it gives {shown}."
            )


def optimal_cases(player: Player) -> Iterator[OptimalCase]:
    scored = TreeGame.parse("Max(Min(3, 5, 3), Max(2, Min(4, -1), 2), Min(Min(3, 7), 3, 0))")
    for game, longest in (
        (Nim(6, 3), 4),
        (TicTacToe(2, 3, 2), 3),
        (TicTacToe(1, 6, 2), 4),
        (scored, 2),
    ):
        table = solve(game)
        for state, moves in openings(game, 60, longest).items():
            if game.player(state) is player:
                yield OptimalCase(game, moves, table)


@dataclass
class TableCase(PositionCase):
    due: dict[State, float]
    repeats: bool
    culprit: State = None  # The first state that the last table had wrong, or lacked.
    steps = 1_000_000

    def gone_wrong(self, variables: Mapping[str, Any], line: Quote) -> bool:
        """Whether that state has been stored with a wrong value, or left without being stored."""
        state, values = self.culprit, list(variables.values())
        stored = [table[state] for table in values if isinstance(table, dict) and state in table]
        if stored or state is None:
            return any(isinstance(value, Real) and value != self.due[state] for value in stored)
        is_here = any(type(value) is type(state) and value == state for value in values)
        return is_here and line.text.startswith(("return", "continue"))

    def code(self, name: str) -> str:
        return f"{self.setup()}{name}(game)"

    def counted(self) -> Game:
        """The game, objecting to a question about one state that is asked again and again."""
        game, asked = copy(self.game), Counter[Any]()

        def counting(method: str, most: int) -> Any:
            def ask(state: State, *more: Any) -> Any:
                asked[method, state] += 1
                if asked[method, state] > most:
                    times = f"game.{method} about {state!r} more than {most} times"
                    raise Wrong(f"It values states again and again: it asked {times}.", "again")
                return getattr(self.game, method)(state, *more)

            return ask

        if self.repeats:
            vars(game)["utility"] = counting("utility", 8)
        if isinstance(game, Nim):  # Whose other methods do not ask this themselves.
            vars(game)["player"] = counting("player", 16)
        return game

    def test(self, answer: Any) -> None:
        if not isinstance(table := answer(self.counted()), dict):
            raise Wrong(f"It returned {SHORT.repr(table)}, not a dict.", "type")
        for state, value in self.due.items():  # Children come before their parents.
            self.culprit = state
            if state not in table:
                raise Wrong(
                    f"The state {state!r} can be reached, but is not in the table.", "missing"
                )
            if table[state] != value:
                given = SHORT.repr(table[state])
                raise Wrong(
                    f"The state {state!r} is worth {num(value)} to MAX, but it has {given}."
                )
        self.culprit = None
        for state in table.keys() - self.due.keys():
            raise Wrong(
                f"The table holds {SHORT.repr(state)}, which this game cannot reach.", "extra"
            )


def table_cases(repeats: bool) -> list[TableCase]:
    games: list[Game] = [Nim(2, 2), Nim(5, 2), Nim(5, 3), Nim(60, 3), TicTacToe(2, 3, 3)]
    if not repeats:
        scored = TreeGame.parse("Max(Max(3, Min(8, 12)), Min(Max(-7, -2), Min(-4, 5)))")
        games = [TicTacToe(1, 2, 1), TicTacToe(1, 3, 2), TicTacToe(2, 3, 2), scored]
    return [TableCase(game, [], solve(game), repeats) for game in games]
