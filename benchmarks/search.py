"""The readable searchers: keeping time, saving nodes, and scaling."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from random import Random

from gamesearch import alphabeta, count_nodes, iterative_deepening, uct
from gamesearch.arena import agent, play_game
from gamesearch.games import ConnectFour
from gamesearch.heuristics import centre_first, connect_four_lines

from .timing import race, seconds

GAME = ConnectFour()


def positions(count: int) -> list[tuple[int, int]]:
    """Positions of up to 16 discs, from games between weak but sensible players."""
    player, rng = agent(uct, iterations=60), Random(0)
    games = (play_game(GAME, player, player, seed=seed).actions for seed in range(count))
    return [GAME.play(moves[: rng.randint(0, min(16, len(moves) - 7))]) for moves in games]


def deepening() -> Iterator[str]:
    search = partial(iterative_deepening, GAME, evaluate=connect_four_lines)
    times = [seconds(partial(search, state, seconds=0.15)) for state in positions(500)]
    yield f"in time: {sum(t <= 0.15 for t in times)} of 500, slowest {1000 * max(times):.1f} ms"
    sample = positions(20)

    def nodes(searcher: object, **options: object) -> int:
        count = partial(
            count_nodes, searcher, GAME, depth=8, evaluate=connect_four_lines, **options
        )
        return sum(count(state).nodes for state in sample)

    plain = nodes(alphabeta)
    yield f"nodes to depth 8: plain alpha-beta {plain:,}"
    for name, order in ("last best move and table", None), ("with centre_first too", centre_first):
        ours = nodes(iterative_deepening, order=order)
        yield f"{name}: {ours:,}, {ours / plain:.3f} of plain"


def scaling() -> Iterator[str]:
    runs = [partial(uct, GAME, iterations=n, seed=0) for n in (10_000, 100_000)]
    peaks = []
    for run in runs:
        tracemalloc.start()
        run()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    for unit, (small, large) in ("s", race(*runs, rounds=3)), ("MB", peaks):
        yield f"10,000 and 100,000: {small:.2f} and {large:.2f} {unit}, {large / small:.1f}x"


BENCHMARKS = [deepening, scaling]
