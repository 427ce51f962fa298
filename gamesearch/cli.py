"""The `gamesearch` command."""

import argparse
import os
import re
import sys
from contextlib import ExitStack
from pathlib import Path

from . import MAX, MIN, alphabeta, expectiminimax, minimax, star1, trace
from ._files import create
from .games import ConnectFour, Isolation, TicTacToe, TreeGame
from .games.reading.text import MAX_CHARACTERS, decode

GAMES = {"isolation": Isolation, "connect-four": ConnectFour, "tictactoe": TicTacToe}


def lab(args: argparse.Namespace) -> None:
    """Copy the course into a folder, never overwriting a file, and open it in JupyterLab."""
    from .course.authoring.lessons import copy_course, open_lab

    if copied := copy_course(args.dir, args.solutions):
        print(f"Copied {copied} notebooks to {args.dir}", flush=True)
    if not args.copy_only:
        address = [f"--{name}={value}" for name in ("ip", "port") if (value := getattr(args, name))]
        open_lab(args.dir, address + args.rest)


def tree(args: argparse.Namespace) -> None:
    """Draw a typed tree as a PDF, SVG or PNG."""
    from .viz import pages, projector

    kind = args.output.suffix.lower()[1:]
    if kind not in ("pdf", "svg", "png"):
        raise ValueError(f"the output must end in .pdf, .svg or .png, unlike {args.output}")
    _claim(args, args.output)
    game = TreeGame.parse(_text_or_file(args.tree), {"max": MAX, "min": MIN}[args.first])
    dice = game.initial.has_chance()
    searchers = {"solved": (minimax, expectiminimax), "pruned": (alphabeta, star1)}
    source = game if args.style == "blank" else trace(searchers[args.style][dice], game)
    projector(args.projector)
    _write(args.output, pages.tree_file(source, kind))


def exam(args: argparse.Namespace) -> None:
    """Make exam trees of like difficulty: sheets.pdf and keys.pdf."""
    from .course.authoring.exam import exam_pdfs, exam_trees

    paths = args.output / "sheets.pdf", args.output / "keys.pdf"
    _claim(args, *paths)
    depth = args.depth if args.depth is not None else 4 if args.deep else 3
    cutoffs = 2 if args.cutoffs is None and not args.chance else args.cutoffs
    games = exam_trees(
        args.count, args.branching, depth, cutoffs, args.deep, args.chance, args.seed
    )
    for path, pdf in zip(paths, exam_pdfs(games, cutoffs, args.chance), strict=True):
        _write(path, pdf)


def assignment(args: argparse.Namespace) -> None:
    """Write a lesson's exercises and solutions as an nbgrader source notebook."""
    from .course.authoring.assignment import assignment as make
    from .course.authoring.lessons import find_notebook

    lesson = find_notebook(args.lesson)
    if (args.dir / lesson.name).resolve() == lesson.resolve():
        raise ValueError(f"the assignment would replace {lesson} itself: choose another folder")
    _claim(args, args.dir / lesson.name)
    _write(args.dir / lesson.name, make(lesson, args.points).encode())


def tournament(args: argparse.Namespace) -> None:
    """Play a folder of files that each define choose_move(game, state). It is no sandbox."""
    import joblib

    from . import arena
    from .arena.folder import load_agents

    _claim(args, args.output)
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


def _text_or_file(argument: str) -> str:
    if not os.path.isfile(argument := os.path.expanduser(argument)):
        if os.path.isdir(argument) or re.fullmatch(r"[^(\[{<]*\.[A-Za-z]{2,4}", argument):
            raise ValueError(f"there is no file {argument}")
        return argument
    if os.path.getsize(argument) > 4 * MAX_CHARACTERS:
        raise ValueError(f"{argument} is too large: the limit is {MAX_CHARACTERS:,} characters")
    return decode(Path(argument).read_bytes())


def _claim(args: argparse.Namespace, *paths: Path) -> None:
    """Refuse before the work is done, rather than after."""
    for path in paths:
        if path.is_dir() or (path.exists() and not args.force):
            raise ValueError(f"{path} exists: choose another name, or replace a file with --force")


def _write(path: Path, data: bytes) -> None:
    with create(path, overwrite=True) as file:  # `_claim` has asked already.
        file.write(data)
    print(f"Wrote {path}")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("gamesearch", description="A course in adversarial search.")
    commands, add = top.add_subparsers(required=True, metavar="COMMAND"), {}
    for run in lab, tree, exam, assignment, tournament:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        add[run.__name__] = sub.add_argument
        if run is not lab:
            sub.add_argument("--force", action="store_true", help="replace existing output")
    default = " (default: %(default)s)"

    add["lab"]("dir", nargs="?", type=_path, default="gamesearch-course", help="where" + default)
    add["lab"]("--solutions", action="store_true", help="copy the worked solutions too")
    add["lab"]("--ip", help="for JupyterLab; give its other options as --name=value")
    add["lab"]("--port", type=int, help="for JupyterLab")
    add["lab"]("--copy-only", action="store_true", help="do not start JupyterLab")

    add["tree"]("tree", metavar="TEXT_OR_FILE", help='such as "((3 12 8) (2 4 6))"')
    add["tree"]("-o", "--output", type=_path, required=True, help="a .pdf, .svg or .png")
    add["tree"]("--style", type=str.lower, choices=("blank", "solved", "pruned"), default="pruned")
    add["tree"]("--first", type=str.lower, choices=("max", "min"), default="max")
    add["tree"]("--projector", action="store_true", help="larger labels")

    add["exam"]("-n", "--count", type=int, default=10, help="sheets" + default)
    add["exam"]("-o", "--output", type=_path, default="exam", help="folder" + default)
    add["exam"]("--branching", type=int, default=2, help="children of a node" + default)
    add["exam"]("--depth", type=int, help="levels (default: 3, or 4 with --deep)")
    add["exam"]("--cutoffs", type=int, help="nodes that stop early (default: 2; 0 with --chance)")
    add["exam"]("--deep", action="store_true", help="include a deep cutoff")
    add["exam"]("--chance", action="store_true", help="put chance nodes below the root")
    add["exam"]("--seed", type=int, default=0)

    add["assignment"]("lesson", help="a lesson's number, such as 03, or your own notebook")
    add["assignment"]("--points", type=float, default=10, help="for a code exercise" + default)
    add["assignment"]("dir", type=_path, help="such as source/week1")

    add["tournament"]("dir", type=_path, help="a folder of .py files")
    add["tournament"]("-o", "--output", type=_path, default="standings.csv", help="CSV" + default)
    add["tournament"]("--game", type=str.lower, choices=GAMES, default="isolation")
    add["tournament"]("--games", type=int, default=10, help="for each pair" + default)
    add["tournament"]("--seconds", type=float, default=0.15, help="for each move" + default)
    add["tournament"]("--seed", type=int, default=0)
    add["tournament"]("--jobs", type=int, help="games at once (default: one a core)")
    add["tournament"]("--log", type=_path, help="a file to record games in and resume from")
    add["tournament"]("--baselines", action="store_true", help="enter the standard opponents")
    add["tournament"]("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    return top


def main(argv: list[str] | None = None) -> int:
    args, rest = parser().parse_known_args(argv)
    args.rest = rest  # `lab` hands these to JupyterLab.
    if rest and args.run is not lab:
        parser().error(f"unrecognized arguments: {' '.join(rest)} (put a tree in quotes)")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # A name may not fit an old console's code page.
    try:
        args.run(args)
    except (ValueError, TypeError, OSError, ImportError) as error:
        print(f"gamesearch: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("gamesearch: interrupted", file=sys.stderr)
        return 130
    return 0
