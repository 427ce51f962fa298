"""Each mistake is a small edit to a correct answer, as a student's would be."""

import inspect
import re
import textwrap
from math import inf, log, sqrt

import pytest
import styles

import gamesearch as gs
from gamesearch import MCTS, Result
from gamesearch.arena import agent
from gamesearch.course import check
from gamesearch.course.checking import CHECKS
from gamesearch.heuristics import isolation_mobility

ALPHABETA = """
def answer(game, state):
    table = {}
    def search(s, alpha, beta, maximising, ply):
        if game.is_terminal(s):
            return game.utility(s, MAX), None
        maximising = game.player(s) is MAX
        v, best = (-inf if maximising else inf), None
        for a in game.actions(s):
            score = search(game.result(s, a), alpha, beta, not maximising, ply + 1)[0]
            if (score > v if maximising else score < v):
                v, best = score, a
            if (v >= beta if maximising else v <= alpha):
                break
            if maximising: alpha = max(alpha, v)
            else: beta = min(beta, v)
        return v, best
    v, best = search(state, -inf, inf, game.player(state) is MAX, 0)
    return Result(action=best, value=v)
"""
LIMITED = """
def answer(game, state, depth, evaluate):
    if game.is_terminal(state):
        return Result(action=None, value=game.utility(state, MAX))
    if depth == 0:
        return Result(action=None, value=evaluate(game, state))
    options = [Result(action=a, value=answer(game, game.result(state, a), depth - 1, evaluate).value)
               for a in game.actions(state)]
    return (max if game.player(state) is MAX else min)(options[::-1], key=lambda r: r.value)
"""
EXPECTI = """
def answer(game, state):
    if game.is_terminal(state):
        return Result(action=None, value=game.utility(state, MAX))
    if game.player(state) is CHANCE:
        terms = [p * answer(game, game.result(state, o)).value for o, p in game.chances(state)]
        return Result(action=None, value=sum(terms))
    options = [Result(action=a, value=answer(game, game.result(state, a)).value)
               for a in game.actions(state)]
    return (max if game.player(state) is MAX else min)(options[::-1], key=lambda r: r.value)
"""
COINS = """
class answer(Game):
    def __init__(self, row):
        self.initial, self.utility_range = (tuple(row), MAX, 0), (-sum(row), sum(row))
    def player(self, s): return s[1]
    def actions(self, s): return ["left", "right"]
    def result(self, s, a):
        coin, rest = (s[0][0], s[0][1:]) if a == "left" else (s[0][-1], s[0][:-1])
        return rest, s[1].opponent, s[2] + (coin if s[1] is MAX else -coin)
    def is_terminal(self, s): return not s[0]
    def utility(self, s, player): return s[2] if player is MAX else -s[2]
"""
PHASES = "class answer(MCTS):\n" + "\n".join(
    textwrap.indent(textwrap.dedent(inspect.getsource(getattr(MCTS, name))), "    ")
    for name in ("select", "expand", "simulate", "backpropagate")
)
TABLE = """
def answer(game):
    def value(state):
        if state not in table:
            values = [value(game.result(state, a)) for a in game.actions(state) if not game.is_terminal(state)]
            table[state] = (max if game.player(state) is MAX else min)(values or [game.utility(state, MAX)])
        return table[state]
    table = {}
    value(game.initial)
    return table
"""
LINES = """
def answer(game, state):
    lines = state[:3], state[3:6], state[6:], state[::3], state[1::3], state[2::3], state[::4], state[2:7:2]
    lead = sum(("O" not in line) - ("X" not in line) for line in lines)
    return squash(lead)
"""
CHANCE_CASE = """
        if game.player(s) is CHANCE:
            return sum(p * search(game.result(s, o), alpha, beta, 0, 1)[0] for o, p in game.chances(s)), None
"""
WINDOW = "alpha, beta, not maximising"
STRICT = "v >= beta if maximising else v <= alpha", "v > beta if maximising else v < alpha"
HARD = "        return v, best", "        return min(max(v, alpha), beta), best"


def edited(source, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    names = vars(gs.search.mcts) | vars(gs) | {"inf": inf, "log": log, "sqrt": sqrt}
    names = {k: v for k, v in names.items() if not k.startswith("__")} | {"__name__": "__main__"}
    exec(source, names)
    return names["answer"]


MISTAKES = [
    ("minimax", ALPHABETA, ("maximising = game.player(s) is MAX", "maximising = True"), "never switches"),
    ("coins", COINS, ("s[1].opponent", "s[1]"), "does not switch"),
    ("coins", COINS, ("if player is MAX", "if s[1] is MAX"), "mover's side"),
    ("minimax", ALPHABETA, ("utility(s, MAX)", "utility(s, game.player(s))"), "mover's side"),
    ("minimax", ALPHABETA, ("value=v", "value=v if game.player(state) is MAX else -v"), "mover's side"),
    ("minimax", ALPHABETA, ("(-inf if maximising else inf)", "0"), "starts at 0"),
    ("alphabeta", ALPHABETA, ("(-inf if", "(0 if"), "starts at 0"),
    ("depth_limited", LIMITED, ("depth == 0", "depth < 0"), "off by one.*too far"),
    ("depth_limited", LIMITED, ("depth == 0", "depth <= 1"), "off by one.*short"),
    ("alphabeta", ALPHABETA, ("score > v if maximising else score < v", "score >= v if maximising else score <= v"), "taken for a tie"),
    ("alphabeta", ALPHABETA, (WINDOW, "alpha if ply else -inf, beta if ply else inf, 0"), "(?s)prunes less.*fresh window"),
    ("alphabeta", ALPHABETA, ("beta = min(beta, v)", "pass"), "(?s)prunes less.*β is never"),
    ("alphabeta", ALPHABETA, (WINDOW, "*((v, inf) if maximising else (-inf, v)), 0"), "(?s)prunes less.*deep cutoffs"),
    ("alphabeta", ALPHABETA, ("break", "pass"), "(?s)prunes less.*nothing is pruned"),
    ("alphabeta", ALPHABETA, ("        maximising = game.player(s) is MAX\n", ""), "alternate"),
    ("expectiminimax", EXPECTI, ("p * ", "", "sum(terms)", "sum(terms) / len(terms)"), "unweighted"),
    ("expectiminimax", EXPECTI, ("sum(terms)", "sum(terms) / len(terms)"), "divided twice"),
    (
        "alphabeta",
        ALPHABETA,
        ("        maximising = game", "        if s in table: return table[s]\n        maximising = game")
        + ("        return v, best", "        table[s] = v, best\n        return v, best"),
        "keyed on the state alone",
    ),
    ("mcts", PHASES, ("reward if visited.side is MAX else 1 - reward", "reward"), "one sign"),
    ("mcts", PHASES, ("node.lineage()", "[node]"), "only the leaf"),
    ("mcts", PHASES, ("node = self.choose(node)", "node = max(node.children, key=lambda n: ucb1(n.mean, n.visits, n.visits, self.c))"), "child's count"),
    ("ucb1", "answer = lambda q, p, n, c: q + c * sqrt(log(n) / n) if n else inf", (), "child's count"),
    ("minimax", ALPHABETA, ("    return Result", "    Result"), "`return` is missing"),
    ("minimax", ALPHABETA, ("        return v, best", ""), "`return` is missing"),
    ("minimax", ALPHABETA, ("game.result(s, a)", "s"), "never stops"),
    ("minimax", ALPHABETA, ("game.actions", "game.moves"), "AttributeError.*in search, line 9"),
    ("minimax", ALPHABETA, ("Result(action=best, value=v)", "v"), "not a Result"),
    ("minimax", ALPHABETA, ("Result(action=best, value=v)", "Result(best, v)"), "both fields, by name"),
    ("minimax", EXPECTI, ("game.result(state, a)).value", "game.result(state, a))"), "read its .value"),
    ("minimax", ALPHABETA, ("game.player(s) is MAX", "game.player(s) == 'MAX'"), "no quotes"),
    ("minimax", ALPHABETA, ("        return v, best", "            return v, best\n        return v, best"), "inside the loop"),
    ("minimax", ALPHABETA, ("(-inf if maximising else inf)", "(-1 if maximising else 1)"), "starts at ±1"),
    ("minimax", ALPHABETA, ("for a in game.actions(s)", "for i, a in enumerate(game.actions(s))", "score, a", "score, i"), "position in the list"),
    ("alphabeta", ALPHABETA, ("search(state,", "search(game.initial,"), "game.initial"),
    ("depth_limited", LIMITED, ("depth - 1", "depth"), "(?s)never runs out.*last leaf"),
    ("depth_limited", LIMITED, ("is_terminal(state):", "is_terminal(state) and depth:"), "finished game is evaluated"),
    ("expectiminimax", EXPECTI, ("p * ", ""), "just added up"),
    ("expectiminimax", ALPHABETA, (), "treated as MIN|prunes below"),
    ("expectiminimax", ALPHABETA, ("        maximising = game", CHANCE_CASE + "        maximising = game"), "prunes below a chance"),
    ("mcts", PHASES, ("self.game, node.state", "self.game, self.root.state"), "not from the root"),
    ("mcts", PHASES, ("utility(state, MAX)", "utility(state, node.side)"), "mover's side"),
    ("mcts", PHASES, ("self.choose(node)", "max(node.children, key=lambda n: ucb1(n.mean, node.visits, n.visits, sqrt(2)))"), "use self.c"),
    ("mcts", PHASES, ("self.choose(node)", "max(node.children, key=lambda n: n.mean)"), "no exploration"),
    ("mcts", PHASES, ("side is MAX", "side is MIN"), "sides are swapped"),
    ("mcts", PHASES, ("1 - reward", "-reward"), "not its negative"),
    ("ucb1", "answer = lambda q, p, n, c: ucb1(q, p, n, c) if q else inf", (), "mean=0,"),
    ("table", TABLE, ("state not in table", "True"), "again and again"),
    ("heuristic", LINES, (", state[::4], state[2:7:2]", ""), "a line is missed"),
    ("heuristic", LINES, ("squash(lead)", "squash(lead if game.player(state) is MAX else -lead)"), "not always MAX's"),
]  # fmt: skip
STYLES = {
    "cutting on >": STRICT,
    "fail-hard": HARD,
    "fail-hard and >": STRICT + HARD,
    "right to left": ("game.actions(s)", "reversed(game.actions(s))"),
    "a shuffled order": (
        "game.actions(s)",
        "sorted(game.actions(s), key=lambda a: (a * 7 + ply) % 3)",
    ),
    "999 for infinity": ("inf", "999"),
    "rounding": ("value=v", "value=v / 3 * 3 + 1e-12"),
}


@pytest.mark.parametrize("name, source, edits, diagnosis", MISTAKES, ids=[m[3] for m in MISTAKES])
def test_mistakes_are_named(name, source, edits, diagnosis):
    report = check(name, edited(source, *edits))
    assert not report.passed and report.score < 1 and re.search(diagnosis, report.message), report
    assert ("prunes less" in report.message) == ("prunes less" in diagnosis)


@pytest.mark.parametrize("edits", STYLES.values(), ids=STYLES)
def test_correct_edits_pass(edits):
    report = check("alphabeta", edited(ALPHABETA, *edits))
    assert (report.passed, report.score) == (True, 1), report


@pytest.mark.parametrize(
    "name, answer",
    [
        *(
            ("alphabeta", f)
            for f in (
                gs.alphabeta,
                styles.pair,
                styles.one_function,
                styles.nega,
                styles.children_first,
            )
        ),
        ("minimax", gs.negamax),
        ("minimax", edited(EXPECTI)),  # It takes the last best move.
        ("expectiminimax", edited(EXPECTI)),
        ("expectiminimax", gs.star1),
        ("depth_limited", edited(LIMITED)),
        ("coins", edited(COINS)),
        ("table", edited(TABLE)),
        ("heuristic", edited(LINES)),
        ("mcts", edited(PHASES)),
    ],
)
def test_correct_styles_pass(name, answer):
    report = check(name, answer)
    assert report.passed, report


def test_a_failure_is_shrunk_drawn_and_partly_credited(capsys):
    report = check("alphabeta", edited(ALPHABETA, "beta = min(beta, v)", "pass"))
    assert report.score == 6 / 9 and len(report._failure.tree.leaves()) <= 4
    assert list(report._failure.views) == ["Expected", "Yours"]
    report._ipython_display_()
    assert "image/png" in capsys.readouterr().out


@pytest.mark.parametrize("name", CHECKS)
def test_an_empty_body_is_not_attempted(name):
    def stub(*arguments):
        """To do."""

    assert check(name, stub).message.endswith("not attempted.")


def test_an_endless_loop_is_stopped(monkeypatch, no_process_left):
    def stuck(game, state):
        while True:
            try:
                Result(action=None, value=0)
            except:  # noqa: E722
                continue

    monkeypatch.setattr("gamesearch.course.checking.SECONDS", 1)
    report = check("minimax", stuck)
    assert report.score == 0 and "endless loop" in report.message and "the tree [" in report.message


def test_a_hang_keeps_the_marks_earned(monkeypatch):
    def stuck(mean, parent_visits, visits, c):
        while not visits:
            pass
        return gs.ucb1(mean, parent_visits, visits, c)

    monkeypatch.setattr("gamesearch.course.checking.SECONDS", 3)
    assert check("ucb1", stuck).score == 1 / 2


def test_a_misspelt_name():
    with pytest.raises(ValueError, match="try alphabeta"):
        check("alpha_beta", gs.alphabeta)


def test_a_notebooks_cached_function_and_its_prints():
    source = "from functools import cache\n@cache" + EXPECTI.replace(
        "    if game.is_t", "    print('α')\n    if game.is_t"
    )
    assert check("minimax", edited(source)).passed


def test_agents_that_yield_or_are_careless():
    assert check("careful_agent", agent(gs.deepen, evaluate=isolation_mobility)).passed
    assert check("careful_agent", lambda game, state: game.actions(state)[0]).score == 1 / 3
