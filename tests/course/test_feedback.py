"""Each mistake is a small edit to a right answer. The report must point at it, and nowhere else."""

import re
from difflib import SequenceMatcher

import pytest
import styles
from answers import *  # noqa: F403

from gamesearch.course import check

WINDOW = "alpha, beta, not maximising"
OUTSIDE = (
    "            if v <= alpha:\n                return v, best",
    "        if v <= alpha:\n            return v, best",
)
MEMO = (
    "def answer(game, state):\n",
    "memo = {}\ndef answer(game, state):\n    if state in memo: return memo[state]\n",
    "    return Result(action=best, value=v)",
    "    memo[state] = Result(action=best, value=v)\n    return memo[state]",
)
SHARED = (
    "def answer(game, state):\n",
    "def answer(game, state):\n    alpha, beta = -inf, inf\n",
    "(s, alpha, beta):\n",
    "(s):\n        nonlocal alpha, beta\n",
    "(s, alpha, beta)",
    "(s)",
    "a), alpha, beta)",
    "a))",
    "state, -inf, inf",
    "state",
)
# The exercise, a right answer, the edits, and words that the report must have.
SLIPS = [
    ("alphabeta", PAIR, OUTSIDE, "prunes less.*indentation"),
    ("alphabeta", PAIR, ("v <= alpha", "v <= beta"), "first wrong step: the MIN node|root, a MIN"),
    ("alphabeta", PAIR, ("beta = min(beta, v)", "alpha = min(beta, v)"), "a name"),
    ("alphabeta", PAIR, ("state, -inf, inf", "state, 0, 0"), "α = 0 and β = 0"),
    ("alphabeta", PAIR, ("score > v", "score >= v", "score < v", "score <= v"), "gave ≤.*each of these"),
    ("alphabeta", ALPHABETA, ("(-inf if", "(0 if"), "a constant"),
    ("alphabeta", ALPHABETA, (WINDOW, "beta, alpha, not maximising"), "order"),
    ("minimax", MINIMAX, ("is_terminal(state):", "is_terminal(state) and game.utility(state, MAX) != 0:"), "condition"),
    ("minimax", MINIMAX, ("-inf if maximising else inf", "inf if maximising else -inf"), r"returns −?∞, and should return"),
    ("minimax", MINIMAX, ("utility(state, MAX)", "utility(state, game.player(state))"), "player to move"),
    ("minimax", MINIMAX, ("else inf", "else 0"), "MIN's best value so far started at 0"),
    ("minimax", MINIMAX, (")).value", "))"), "TypeError"),
    ("minimax", MINIMAX, ("game.result(state, a)", "state"), "never stops"),
    ("minimax", MINIMAX, ("is MAX\n", "== 'MAX'\n"), "quotation marks.*minimum at every node"),
    ("minimax", MINIMAX, ("    return Result(action=best", "        return Result(action=best"), "indentation.*first child"),
    ("minimax", MINIMAX, ("    return Result(action=best", "    Result(action=best"), "returned None"),
    ("minimax", MINIMAX, ("action=best, value=v", "best, v"), "TypeError"),
    ("minimax", ALPHABETA, ("search(state,", "search(game.initial,"), r"game.play\(\[0\]\)"),
    ("minimax", NEGAMAX, ("score if sign(child) == sign(s) else -score", "-score"), "Max|Min"),
    ("minimax", NEGAMAX, ("search(child)[0]", "search(child)[1]"), "constant"),
    ("depth_limited", LIMITED, ("depth == 0", "depth < 0"), "one move further"),
    ("depth_limited", LIMITED, ("depth - 1", "depth"), "never ran out"),
    ("depth_limited", LIMITED, ("=evaluate(game, state)", "=(1 if game.player(state) is MAX else -1) * evaluate(game, state)"), "first wrong step"),
    ("deepening", DEEPENING, ("depth = 1", "depth = 2"), "At depth 1"),
    ("quiescence", QUIET, ("in unquiet(game, state)", "in game.actions(state)"), "quiet moves were followed"),
    ("expectiminimax", EXPECTI, ("p * ", ""), "without their probabilities"),
    ("expectiminimax", EXPECTI, ("sum(terms)", "sum(terms) / len(terms)"), "also divided"),
    ("expectiminimax", EXPECTI_LOOP, ("total +=", "total ="), "first wrong step: .*CHANCE node"),
    ("mcts", PHASES, ("node.visits, n.visits", "self.root.visits, n.visits"), "UCB1 scores are"),
    ("mcts", PHASES, ("node = max(", "node = (max if node.player is MAX else min)("), r"MIN chooses.*scores are \d: \d"),
    ("mcts", PHASES, ("actions(state)", "actions(node.state)"), "illegal move"),
    ("mcts", PHASES, ("node.total +=", "node.total ="), "total should go"),
    ("mcts", PHASES, ("1 - reward", "0"), "side is MIN"),
    ("mcts", PHASES, ("side is MAX", "side is MIN"), "total should go"),
    ("mcts", PHASES, ("state = node.state", "state = self.root.state"), "playout"),
    ("mcts", PHASES, ("            node = node.parent", "        node = node.parent"), "had not finished"),
    ("ucb1", UCB1, ("return inf", "return 100"), "should be ∞"),
    ("ucb1", UCB1_SHORT, ("log(p)", "log(n)"), "child's count"),
    ("puct", PUCT, ("mean + c", "(mean if visits else 0) + c"), "should be"),
    ("puct", PUCT, ("sqrt(", "isqrt("), "a name"),
    ("puct", PUCT, ("sqrt(parent_visits)", "parent_visits**1/2"), "brackets"),
    ("coins", COINS, ("s[1].opponent", "s[1]"), "player should give MIN"),
    ("coins", COINS, ("if player is MAX", "if s[1] is MAX"), "should score"),
    ("heuristic", LINES_LOOP, ("(2, 4, 6)", "(2, 4, 7)"), "open lines"),
    ("optimal_moves", OPTIMAL, ("== table", ">= table"), "MIN is to move"),
    ("careful_agent", CAREFUL, ("if not winning", "if winning"), "do not lose at once"),
    ("table", TABLE, ("state not in table", "True"), "again and again"),
]  # fmt: skip
# Mistakes that no small edit undoes.
STRUCTURAL = [
    ("alphabeta", PAIR, SHARED, "first wrong step: the root.*not searched"),
    ("alphabeta", ALPHABETA, (WINDOW, "*((v, inf) if maximising else (-inf, v)), 0"), "prunes less.*deep cutoffs"),
    ("alphabeta", MINIMAX, (), "prunes less.*searches another child.*nothing were ever pruned"),
    ("minimax", MINIMAX, MEMO, "Alone, the last call is right. What `memo` holds outlives"),
    ("minimax", LIMITED_LOOP, ("state, depth, evaluate", "state, depth=99, evaluate=None", "return max(scores) if game.player(s) is MAX else min(scores)", "return game.actions(s)[scores.index((max if game.player(s) is MAX else min)(scores))]"), "first wrong step: the M.. node after move"),
    ("expectiminimax", EXPECTI_LOOP, ("game.result(state, outcome)", "game.result(state, random.choice(game.chances(state))[0])", "def answer", "import random\ndef answer"), "first wrong step: .*CHANCE node"),
    ("table", TABLE, ("state not in table", "not table.get(state)"), "again and again"),
    ("expectiminimax", EXPECTI, ("[p * answer(game, game.result(state, o)).value for o, p in game.chances(state)]", "[p * v for v, p in {answer(game, game.result(state, o)).value: p for o, p in game.chances(state)}.items()]"), "CHANCE node"),
    ("depth_limited", LIMITED_LOOP, ("    def value(s, left):\n", "    seen = {}\n    def value(s, left):\n        if s not in seen:\n            seen[s] = fresh(s, left)\n        return seen[s]\n    def fresh(s, left):\n"), "made no call for a child.*if s not in seen"),
    ("coins", COINS, ("(s[0][-1], s[0][:-1])", "(s[0][-1], s[0][:s[0].index(s[0][-1])] + s[0][s[0].index(s[0][-1]) + 1:])"), "coin, rest ="),
    ("table", TABLE_LAYERS, ("            if state in table: continue\n", ""), "again and again"),
]  # fmt: skip


def changed_lines(before, after):
    blocks = SequenceMatcher(None, before.splitlines(), after.splitlines()).get_opcodes()
    return {n + 1 for tag, _, _, a, b in blocks if tag != "equal" for n in range(a, max(b, a + 1))}


def pasted(report, answer):
    """What the printed case gives when it is run, as a student would run it."""
    names = {"answer": answer}
    *lines, last = report.findings.case.splitlines()
    exec(IMPORTS + "\n".join(lines), names)
    return eval(last, names)


@pytest.mark.parametrize("name, right, edits, words", SLIPS, ids=[f"{s[0]}: {s[3]}" for s in SLIPS])
def test_the_faulty_line_is_quoted(name, right, edits, words, patient):
    source = edited(right, *edits)
    report = check(name, cell(source))
    found, faulty = report.findings, changed_lines(right, source)
    assert report.score < 1 and re.search(words, report.message, re.DOTALL), report
    blamed = {quote.line for slip in found.slips for quote in slip.quotes}
    assert (blamed or {quote.line for quote in (found.step.quote, *found.step.origins)}) & faulty, (
        report
    )
    assert any(source.splitlines()[line - 1].strip() in report.message for line in faulty)
    stepper = report.stepper()
    assert stepper.step == found.step.index and "⚠" not in stepper.caption
    if given := re.search(r"(?:value|score) should be \S+, but it is (\S+)\.", report.message):
        result = pasted(report, cell(source))
        value = getattr(result[-1] if name == "deepening" else result, "value", result)
        assert value == pytest.approx(
            float(given[1].replace("−", "-").replace("∞", "inf")), rel=0.01
        )


@pytest.mark.parametrize("name, right, edits, words", STRUCTURAL, ids=[s[3] for s in STRUCTURAL])
def test_other_mistakes_get_the_first_wrong_step(name, right, edits, words):
    source = edited(right, *edits)
    report = check(name, cell(source))
    assert not report.passed and re.search(words, report.message, re.DOTALL), report
    blamed = {quote.line for slip in report.findings.slips for quote in slip.quotes}
    assert blamed <= changed_lines(right, source) and report.stepper(), report


def test_a_tree_that_is_built_before_it_is_pruned():
    report = check("alphabeta", styles.builds_first)
    assert report.score == 6 / 9 and "generates every node first" in report.message
    assert "game.result(s, a)" in report.message and not report.findings.slips


def test_the_stepper_opens_at_the_wrong_step(impatient):
    stepper = check("alphabeta", cell(edited(PAIR, "v <= alpha", "v <= beta"))).stepper()
    listing = stepper._frame(stepper.step).details[-1]
    assert "Is that safe?" in stepper.caption and listing.source.startswith("def min_value")
    stepper = check("mcts", cell(edited(PHASES, "1 - reward", "reward"))).stepper()
    frame = stepper._frame(stepper.step)
    assert "node.total +=" in frame.details[0].source.splitlines()[frame.details[0].line]
    assert stepper.picture and "Monte Carlo" in frame.picture.description


def test_a_wrong_selection_is_found_at_the_step_that_made_it(impatient):
    stepper = check("mcts", cell(edited(PHASES, "(n.mean, node.", "(n.mean, self.root."))).stepper()
    assert re.fullmatch(r"Line 5 has run: now node = Node.*for MIN\)\.", stepper.caption)


def test_the_mended_line_is_not_given_away(patient):
    assert (
        "v <= alpha"
        not in check("alphabeta", cell(edited(PAIR, "v <= alpha", "v <= beta"))).message
    )
