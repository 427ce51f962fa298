"""What seeds produced in the first release, they produce for good.

`tests/data/seeded.txt` is that release's output of `python tests/search/test_seeded.py`.
"""

from itertools import product
from pathlib import Path

from gamesearch import MCTS, count_nodes, iterative_deepening, negamax, quiescence, star1
from gamesearch.games import ConnectFour, Ledge, Nim, Pig, TicTacToe
from gamesearch.heuristics import centre_first, connect_four_lines, pig_lead


class Delegating(MCTS):
    """Each phase goes through `super`, or is the first release's source as lesson 07 showed it."""

    def select(self, node):
        while node.children and not node.untried and not self.proven(node):
            node = self.choose(node)
        return node

    def choose(self, node):
        if self.prove and not self.unproven(node):
            raise AssertionError("selection went below a proven node")
        return super().choose(node)

    def expand(self, node):
        return super().expand(node)

    def simulate(self, node):
        return self.simulate_and_prove(node) if self.prove else super().simulate(node)


def monte_carlo():
    games = TicTacToe(), Nim(13), Ledge(), Pig(6)
    variants = product((False, True), ("one", "all"), ("visits", "mean", "equal"))
    for seed, (game, (prove, expansion, final)) in enumerate(product(games, variants)):
        for kind in MCTS, Delegating:
            search = kind(game, seed=seed, prove=prove, expansion=expansion, final=final)
            result = search.run(iterations=(3, 60)[seed % 5 > 0])
            visits = [child.visits for child in search.root.children]
            yield f"{result.action} {result.value:.9f} {visits} {search.rng.random():.9f}"


def depth_first():
    four, lines = ConnectFour(), {"evaluate": connect_four_lines}
    fights = {
        "unquiet": lambda game, state: centre_first(game, state)[:2],
        "extend": lambda game, state: state[0] % 5 == 0,
        "extra": 3,
    }
    for moves, depth in product(("", "44453552", "6763336674"), (1, 2, 4)):
        state = four.from_moves(moves)
        yield count_nodes(negamax, four, state, depth=depth, **lines)
        yield count_nodes(quiescence, four, state, depth=depth, **lines, **fights)
        for table in True, False:
            yield count_nodes(
                iterative_deepening, four, state, depth=depth + 1, table=table, **lines
            )
    for goal in 7, 12, 30:
        yield count_nodes(star1, Pig(goal), depth=4, evaluate=pig_lead)


def results():
    counted = [
        f"{c.result.action} {c.result.value:.9f} {c.nodes} {c.leaves}" for c in depth_first()
    ]
    return [*monte_carlo(), *counted]


def test_seeded_results_and_node_counts_are_those_of_the_first_release():
    assert results() == (Path(__file__).parents[1] / "data/seeded.txt").read_text().splitlines()


if __name__ == "__main__":
    print(*results(), sep="\n")
