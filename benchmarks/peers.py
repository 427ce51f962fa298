"""Beside OpenSpiel, easyAI and BitBully. They are in the `peers` extra."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from math import sqrt
from statistics import median
from typing import Any

from gamesearch import MAX, alphabeta, fast, solve, uct
from gamesearch.arena import agent, tournament
from gamesearch.fast.solver import _set_up
from gamesearch.games import ConnectFour
from gamesearch.heuristics import centre_first, connect_four_lines

from .timing import SOLVED, race, seconds, share

GAME = ConnectFour()
C = 2 * sqrt(2)  # OpenSpiel's rewards span 2 where ours span 1, so this is our default.


def _bot(iterations: int, seed: int = 0) -> Any:
    import pyspiel

    game, rollouts = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(1, seed)
    return game, pyspiel.MCTSBot(game, rollouts, C, iterations, 1000, False, seed, False)


def _versus(ours: float, theirs: float) -> str:
    return f"ours {1000 * ours:.0f} ms, OpenSpiel {1000 * theirs:.0f} ms, {theirs / ours:.2f}x"


def _history(state: tuple[int, int]) -> list[int]:
    """Some order of moves that reaches this state, for a peer that can only replay them."""
    stack, seen = [(GAME.initial, [])], set()
    while True:
        now, moves = stack.pop()
        if now == state:
            return moves
        for action in GAME.actions(now):
            x, o = child = GAME.result(now, action)
            if not (x & ~state[0] or o & ~state[1] or child in seen):
                seen.add(child)
                stack.append((child, [*moves, action]))


def _open_spiel_agent(game: ConnectFour, state: tuple[int, int]) -> int:
    theirs, bot = _bot(2000, seed=hash(state) % 2**31)
    position = theirs.new_initial_state()
    for move in _history(state):
        position.apply_action(move)
    return bot.step(position)


def compiled_uct() -> Iterator[str]:
    game, bot = _bot(100_000)
    ours = partial(fast.uct, GAME, iterations=100_000, seed=0)
    ours()
    one, two, theirs = race(
        ours, partial(ours, threads=2), lambda: bot.step(game.new_initial_state()), rounds=15
    )
    yield f"100,000 iterations, against C++: {_versus(one, theirs)}"
    yield f"two threads: {1000 * two:.0f} ms, {one / two:.2f}x one"
    agents = {"ours": agent(fast.uct, iterations=2000), "OpenSpiel": _open_spiel_agent}
    score = tournament(GAME, agents, games=400, n_jobs=2).score(*agents)
    yield f"score at 2,000 iterations each, 400 games: {share(score)}"


def readable() -> Iterator[str]:
    import numpy as np
    from open_spiel.python.algorithms import mcts, minimax

    game, rng = _bot(1)[0], np.random.RandomState(0)
    bot = mcts.MCTSBot(
        game, C, 5000, mcts.RandomRolloutEvaluator(1, rng), solve=False, random_state=rng
    )
    ours, theirs = race(
        lambda: uct(GAME, iterations=5000, seed=0), lambda: bot.step(game.new_initial_state())
    )
    yield f"uct, 5,000 iterations, against Python: {_versus(ours, theirs)}"
    openings = [[], [3, 3, 4, 2], [3, 3, 3, 3, 2, 4, 4, 2], [0, 1, 2, 3, 4, 5, 6, 3, 3, 2]]
    states, positions = list(map(GAME.play, openings)), [game.new_initial_state() for _ in openings]
    for position, moves in zip(positions, openings, strict=True):
        for move in moves:
            position.apply_action(move)
    search = partial(minimax.alpha_beta_search, game, value_function=lambda _: 0, maximum_depth=8)
    ours, theirs = race(
        lambda: [alphabeta(GAME, state, depth=8, evaluate=lambda game, s: 0) for state in states],
        lambda: [search(position) for position in positions],
        rounds=31,
    )
    yield f"alphabeta, depth 8, four positions, against Python: {_versus(ours, theirs)}"


def solver() -> Iterator[str]:
    if not SOLVED.is_dir():
        yield f"skipped: put Pascal Pons's test sets in {SOLVED}"
        return
    for path in sorted(SOLVED.glob("Test_*")):
        yield f"{path.name}: {_solve_set([line.split() for line in path.read_text().splitlines()])}"


def _solve_set(rows: list[list[str]]) -> str:
    from bitbully.bitbully_core import BitBullyCore, BoardCore

    states, boards = [GAME.from_moves(moves) for moves, _ in rows], [BoardCore() for _ in rows]
    for board, (moves, _) in zip(boards, rows, strict=True):
        board.setBoard([int(move) - 1 for move in moves])
    got, peer, times = [], BitBullyCore(), []
    for _ in range(5):  # Each solver starts a set with an empty table.
        _set_up(GAME)[1][:] = 0
        times.append([seconds(lambda: got.extend(fast.score(GAME, state) for state in states))])
        for method in lambda board: peer.mtdf(board, 0), peer.nullWindow:
            peer.resetTranspositionTable()
            times[-1].append(seconds(partial(list, map(method, boards))))
    ours, *theirs = (1000 * median(column) / len(rows) for column in zip(*times, strict=True))
    exact = sum(score == int(row[1]) for score, row in zip(got, rows, strict=False))
    speed = f"ours {ours:.4f} ms, BitBully {min(theirs):.4f} ms, {ours / min(theirs):.2f}x its time"
    return f"{exact} of {len(rows)} exact; {speed}"


TABLE = """
import re, time
from gamesearch import fast
from gamesearch.games import ConnectFour
began = time.perf_counter()
table = fast.solve(ConnectFour(5, 5))
# Not getrusage, whose peak is inherited from the process that started this one.
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(f"5x5: {len(table):,} positions, value {table[0, 0]}, {time.perf_counter() - began:.1f} s,",
      f"peak {peak / 1e6:.0f} MB", end="")
"""


def table() -> Iterator[str]:
    if sys.platform == "linux":  # Peak memory is read as Linux reports it.
        yield subprocess.check_output([sys.executable, "-c", TABLE], text=True)
    small = ConnectFour(4, 4)
    packed, plain = race(lambda: fast.solve(small), lambda: solve(small), rounds=3)
    yield f"4x4: equal to solve: {fast.solve(small) == solve(small)}; {plain / packed:.0f}x"


def _easy_ai_agent(game: ConnectFour, state: tuple[int, int], depth: int) -> int:
    import numpy as np
    from easyAI import Negamax
    from easyAI.games.ConnectFour import ConnectFour as Theirs

    board = np.array([[".XO".index(mark) for mark in row] for row in reversed(game.grid(state))])
    position = Theirs([None, None], board=board)
    position.current_player = 1 if game.player(state) is MAX else 2
    return Negamax(depth)(position)


def easy_ai() -> Iterator[str]:
    for depth in 4, 5:
        ours = agent(alphabeta, depth=depth, evaluate=connect_four_lines, order=centre_first)
        agents = {"ours": ours, "easyAI": partial(_easy_ai_agent, depth=depth)}
        results = tournament(GAME, agents, games=20, opening=4, n_jobs=-1)
        tally = results.standings().loc["ours", ["won", "drawn", "lost"]].astype(int).tolist()
        score, forfeits = share(results.score(*agents)), results.games["forfeit"].count()
        yield f"depth {depth}: won, drew, lost {tally}, {score}, {forfeits} forfeits"


BENCHMARKS = [compiled_uct, readable, solver, table, easy_ai]
