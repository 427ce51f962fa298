"""Draw a typed tree as a PDF, SVG or PNG, or print its answers."""

from argparse import ArgumentParser, Namespace
from math import sqrt
from typing import Any

from .._settings import require_amount
from ..game import MAX, MIN
from ..games import TreeGame
from ..search.expectiminimax import expectiminimax
from ..search.minimax import minimax
from ..textbook import answers
from ..textbook.conventions import Conventions, read_bounds
from ..textbook.counts import CountsGame
from ..textbook.counts_text import EXAMPLE, read_counts
from ..textbook.iteration import Iteration
from ..textbook.question import Question
from ..textbook.unknown import ranges
from ..tracing import Trace, trace
from .common import add_conventions, add_force, claim, path, text_or_file, write

PLAYERS = {"max": MAX, "min": MIN}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", metavar="TEXT_OR_FILE", help='such as "((3 12 8) (2 4 6))" or "A(B(7 4) C(6 ?))"')
    add("-o", "--output", type=path, help="a .pdf, .svg or .png")
    add("--answers", action="store_true", help="print the value, the move, windows and pruning")
    add("--style", type=str.lower, choices=("blank", "solved", "pruned"), default="pruned")
    add("--first", type=str.lower, choices=PLAYERS, default="max")
    add("--branching", type=int, help="make a flat list of leaves into a tree")
    add("--bounds", nargs=2, metavar=("LOW", "HIGH"), help="of the leaves, to prune a chance tree")
    add("--unknown", type=float, metavar="X", help="a value for the leaf that is typed as ?")
    add_conventions(parser)
    add("--mcts", action="store_true", help=f'the tree is one of counts, such as "{EXAMPLE}"')
    add("--winner", type=str.lower, choices=PLAYERS, default="max", help="of the --mcts playout")
    add("-c", type=float, default=sqrt(2), help="UCB1's constant, for --mcts (default: root 2)")
    add("--projector", action="store_true", help="larger labels")
    add_force(parser)


def run(args: Namespace) -> None:
    if not (args.output or args.answers):
        raise ValueError("give -o FILE for a picture, or --answers")
    if args.output:
        if args.output.suffix.lower() not in (".pdf", ".svg", ".png"):
            raise ValueError(f"the output must end in .pdf, .svg or .png, unlike {args.output}")
        claim(args, args.output)
    solve = _counts if args.mcts else _values
    solve(args, text_or_file(args.tree))


def _values(args: Namespace, text: str) -> None:
    bounds = read_bounds(", ".join(args.bounds or ()))
    conventions = Conventions(args.right_to_left, not args.no_cut_on_equality, bounds)
    question = Question(text, conventions, PLAYERS[args.first], args.branching, args.letters)
    if args.unknown is not None and question.unknown is None:
        raise ValueError("--unknown needs a leaf that is typed as ?")
    if question.unknown is not None and args.unknown is None:
        _for_any_value(args, question, question.unknown)
        return
    problem = question.problem(args.unknown)
    if args.answers:
        _print_answers(trace(problem.searcher, problem), problem.statement)
    if args.output and args.style == "solved":
        exhaustive = expectiminimax if problem.initial.has_chance() else minimax
        _draw(args, trace(exhaustive, TreeGame(problem.initial)))
    elif args.output:
        _draw(args, problem if args.style == "blank" else trace(problem.searcher, problem))


def _for_any_value(args: Namespace, question: Question, unknown: tuple[int, ...]) -> None:
    if args.output and args.style != "blank":
        raise ValueError("a leaf is unknown: give it a value with --unknown, or use --style blank")
    spans, problem = ranges(question), question.problem(0)
    if args.answers:
        print(f"Searched from {problem.statement}.")
        print(answers.aligned(answers.range_table(problem.initial, unknown, spans)))
    if args.output:
        problem.hidden = unknown
        _draw(args, problem)


def _print_answers(run: Trace, statement: str) -> None:
    key = answers.key(run)
    print(f"Searched from {statement}.\nValue: {key.value}\nBest move: {key.move}")
    print(f"Branches pruned: {key.pruned}\nLeaves never examined: {key.unseen_leaves}\n")
    print(answers.aligned(rows := answers.node_table(run)))
    if any("[" in row[0] for row in rows):
        print("\n[2,1] is the first child of the root's second child, counting from the left.")


def _counts(args: Namespace, text: str) -> None:
    game = CountsGame(read_counts(text), PLAYERS[args.first])
    iteration = Iteration(game, PLAYERS[args.winner], require_amount("c", args.c))
    if args.answers:
        print(f"{game.statement}.\n{iteration.question}\n{iteration.answer}")
    if args.output:
        from ..viz.pages import Counted

        _draw(args, Counted(iteration, solved=args.style != "blank"))


def _draw(args: Namespace, source: Any) -> None:
    from ..viz import pages, projector

    projector(args.projector)
    write({args.output: pages.tree_file(source, args.output.suffix.lower()[1:])})
