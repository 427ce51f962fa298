"""A longer self-play run on 4×5 Connect Four, judged by the exact table."""

from collections.abc import Iterator
from random import Random
from statistics import mean
from time import perf_counter
from typing import Any

from joblib import Parallel, delayed

from gamesearch import fast, uct
from gamesearch.arena import agent
from gamesearch.arena.match import random_opening
from gamesearch.games import ConnectFour
from gamesearch.learning import self_play

GAME = ConnectFour(4, 5)


def _run(seed: int, tests: dict[Any, list[int]]) -> dict[str, float]:
    def grade(player: Any) -> float:
        return mean(player(GAME, state) in best for state, best in tests.items())

    def seeded(player: Any) -> Any:
        player.start(GAME, seed)
        return player

    began = perf_counter()
    history = self_play(GAME, 15, games=200, iterations=30, opening=14, hidden=(128, 64), seed=seed)
    row = {"seconds": perf_counter() - began}
    for n in 0, 5, 15:
        row[f"policy, generation {n}"] = grade(history[n].policy)
        row[f"PUCT 16, generation {n}"] = grade(seeded(history[n].agent(16)))
    return row | {f"UCT {n}": grade(seeded(agent(uct, iterations=n))) for n in (16, 100)}


def training() -> Iterator[str]:
    table, rng, tests = fast.solve(GAME), Random(0), {}
    while len(tests) < 1000:
        state = GAME.play(random_opening(GAME, rng.randint(0, 18), rng))
        best = [a for a in GAME.actions(state) if table[GAME.result(state, a)] == table[state]]
        if len(best) < len(GAME.actions(state)):
            tests[state] = best
    yield f"random: {mean(len(best) / len(GAME.actions(s)) for s, best in tests.items()):.3f}"
    rows = Parallel(-1)(delayed(_run)(seed, tests) for seed in range(3))
    for name in rows[0]:
        yield f"{name}: {', '.join(f'{row[name]:.3f}' for row in rows)}"


BENCHMARKS = [training]
