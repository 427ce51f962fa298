"""Schedule a tournament's games and share them among workers."""

import os
import pickle
import random
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from .._files import FileName
from .._settings import require_whole
from ..game import MAX, MIN, Game, branches
from . import log as logs
from .agents import Agent
from .families import die_with
from .fingerprint import fingerprint
from .match import check_entry, play_game, random_opening
from .packing import pack
from .progress import progress
from .results import Results
from .seats import seed_globals

MAX_GAMES = 1_000_000


def tournament(
    game: Game,
    agents: Mapping[str, Agent],
    *,
    games: int,
    seconds: float | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    log: FileName | None = None,
    opening: int = 2,
    pairs: Iterable[tuple[str, str]] | None = None,
) -> Results:
    """Play `games` games between each two agents, or between just the `pairs` named.

    Games come in twos: the same `opening` random plies, then the seats swapped. `n_jobs` is
    joblib's; by default timed games use every core and untimed ones run in this process.
    Each finished game is appended to `log`, from which a rerun resumes.
    """
    if not isinstance(agents, Mapping) or not all(isinstance(name, str) for name in agents):
        raise TypeError("agents must be a dict from names to agents")
    check_entry(game, list(agents.values()), seconds)
    pairings = _pairings(agents, pairs)
    require_whole("games", games, 1, MAX_GAMES // len(pairings))
    settings = {
        "game": repr(game),
        "initial": fingerprint(game.initial),
        "agents": {name: fingerprint(agent) for name, agent in agents.items()},
        "games": int(games),
        "seconds": seconds,
        "seed": require_whole("seed", seed, 0),
        "opening": require_whole("opening", opening, 0),
        "pairs": pairings,
    }
    path = Path(log).expanduser() if log else None
    rows = logs.resume(path, settings) if path else {}
    packed = {name: _packed(agent) for name, agent in agents.items()}
    jobs = [
        (game, number, {name: packed[name] for name in pair[:: -1 if i % 2 else 1]}, i, settings)
        for number, (i, pair) in enumerate((i, pair) for i in range(games) for pair in pairings)
        if number not in rows
    ]
    with closing(_run(jobs, n_jobs, timed=seconds is not None)) as finished:
        for row in progress(finished, "games", len(jobs)):
            rows[row["number"]] = row
            if path:
                logs.append(path, row)
    return Results(game, list(agents), rows.values())


def _pairings(agents: Mapping[str, Agent], pairs: Iterable[tuple[str, str]] | None) -> list[Any]:
    pairings = [list(pair) for pair in (combinations(agents, 2) if pairs is None else pairs)]
    for pair in pairings:
        if len(pair) != 2 or pair[0] == pair[1] or not set(pair) <= set(agents):
            raise ValueError(f"a pair is two different names from {list(agents)}, not {pair}")
    if not pairings:
        raise ValueError("a tournament needs at least two agents")
    return pairings


def _run(jobs: list[Any], n_jobs: int | None, timed: bool) -> Generator[logs.Row, None, None]:
    import joblib
    from joblib.externals.loky import get_reusable_executor

    backend, configured = joblib.parallel.get_active_backend()
    n_jobs = n_jobs if n_jobs is not None else configured or (-1 if timed else 1)
    workers = joblib.effective_n_jobs(n_jobs)
    if timed and hasattr(backend, "client"):
        _check_cluster(backend.client)
    elif timed:  # Two timed games on one core would steal each other's time.
        workers = min(workers, joblib.cpu_count(only_physical_cores=True))
    local = workers > 1 and type(backend).__name__ == "LokyBackend"
    play = partial(_play_for, os.getpid()) if local else _play
    parallel = joblib.Parallel(workers, return_as="generator_unordered")
    try:
        with closing(parallel(joblib.delayed(play)(*job) for job in jobs)) as rows:
            yield from rows
    finally:
        if local:
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _check_cluster(client: Any) -> None:
    import joblib

    threads: Counter[str] = Counter()
    cores = client.run(joblib.cpu_count)
    for worker, count in client.nthreads().items():
        host = worker.rpartition(":")[0]
        threads[host] += count
        if threads[host] > cores[worker]:
            raise ValueError(f"{host} has more Dask threads than cores, which is unfair on a clock")


def _play_for(parent: int, *job: Any) -> logs.Row:
    if parent != os.getpid():
        die_with(parent)
    return _play(*job)


def _play(
    game: Game, number: int, agents: dict[str, Agent | bytes], turn: int, settings: logs.Row
) -> logs.Row:
    """One game, which depends on its seed alone: each agent is a fresh copy."""
    rng = random.Random(f"{settings['seed']} {turn // 2} {sorted(agents)}")
    opening, seed = random_opening(game, settings["opening"], rng), rng.getrandbits(32)
    first, second = (pickle.loads(a) if isinstance(a, bytes) else a for a in agents.values())
    with _seeded(seed):
        record = play_game(
            game, first, second, seconds=settings["seconds"], seed=seed, opening=opening
        )
    state, moves, seats = game.initial, [], ""
    for ply, action in enumerate(record.actions):  # Indices, since JSON would change actions.
        moves.append(list(branches(game, state)).index(action))
        seats += "-" if ply < len(opening) else {MAX: "1", MIN: "2"}.get(game.player(state), "-")
        state = game.result(state, action)
    names = dict(zip((MAX, MIN), agents, strict=True))
    return {
        "number": number,
        "first": names[MAX],
        "second": names[MIN],
        "winner": record.winner and names[record.winner],
        "forfeit": record.forfeit,
        "moves": moves,
        "times": [round(seconds, 6) for seconds in record.times],
        "seats": seats,
        "worker": os.getpid(),
    }


def _packed(agent: Agent) -> Agent | bytes:
    with suppress(Exception):  # One that cannot be copied can still play in this process.
        return pack(agent)
    return agent


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators for one game, and then put the caller's states back."""
    numpy = sys.modules.get("numpy")
    saved = random.getstate(), numpy and numpy.random.get_state()
    seed_globals(seed)
    try:
        yield
    finally:
        random.setstate(saved[0])
        if numpy:
            numpy.random.set_state(saved[1])
