"""Play a folder of files that each define choose_move(game, state). It is no sandbox."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from ..games import ConnectFour, Isolation, TicTacToe
from .common import DEFAULT, add_force, claim, path

GAMES = {"isolation": Isolation, "connect-four": ConnectFour, "tictactoe": TicTacToe}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dir", type=path, help="a folder of .py files")
    add("-o", "--output", type=path, default="standings.csv", help="CSV" + DEFAULT)
    add("--game", type=str.lower, choices=GAMES, default="isolation")
    add("--games", type=int, default=10, help="for each pair" + DEFAULT)
    add("--seconds", type=float, default=0.15, help="for each move" + DEFAULT)
    add("--seed", type=int, default=0)
    add("--jobs", type=int, help="games at once (default: one a core)")
    add("--log", type=path, help="a file to record games in and resume from")
    add("--baselines", action="store_true", help="enter the standard opponents")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add_force(parser)


def run(args: Namespace) -> None:
    import joblib

    from .. import arena
    from ..arena.folder import load_agents

    claim(args, args.output)
    if args.log and args.log.resolve() == args.output.resolve():
        raise ValueError("the log and the standings need different files")
    agents, problems = load_agents(args.dir)
    for name, problem in problems.items():
        print(f"Left out: {name} {problem}", file=sys.stderr)
    if args.baselines:
        names = ["Random", "Greedy", "Minimax"] if args.game == "isolation" else ["Random"]
        stock = arena.isolation_agents()
        agents |= {f"{name} (baseline)": stock[name] for name in names}
    with ExitStack() as stack:
        if args.scheduler:
            from distributed import Client

            stack.enter_context(Client(args.scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        settings = {name: getattr(args, name) for name in ("games", "seconds", "seed", "log")}
        results = arena.tournament(GAMES[args.game](), agents, n_jobs=args.jobs, **settings)
    for name, reason in sorted(set(results.forfeits())):
        print(f"Forfeit: {name} {reason}", file=sys.stderr)
    print(results.standings().to_string(), flush=True)  # First, in case the file is locked.
    results.to_csv(args.output, overwrite=args.force)
    print(f"Wrote {args.output}")
