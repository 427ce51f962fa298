"""The course's own exercises. They are `Exercise`s, as an instructor's are."""

from inspect import unwrap
from typing import Any

from ....game import MAX, MIN
from ....search.alphabeta import alphabeta
from ....search.deepening import deepen, iterative_deepening
from ....search.expectiminimax import expectiminimax
from ....search.mcts import MCTS, ucb1, uct
from ....search.minimax import minimax
from ....search.negamax import negamax
from ....search.quiescence import quiescence
from ....search.solve import solve
from ....search.star1 import star1
from ..exercise import Cases, Exercise
from . import formulas, phases, positions, trees

SEARCHERS = minimax, negamax, alphabeta, expectiminimax, star1, quiescence
PHASES = MCTS.select, MCTS.expand, MCTS.simulate, MCTS.backpropagate
STOCK: tuple[Any, ...] = (*SEARCHERS, iterative_deepening, deepen, solve, uct, ucb1, *PHASES)
STOCK_CODE = {id(unwrap(function).__code__): function.__qualname__ for function in STOCK}

TREES = {
    "plain": "trees where MAX starts and the players take turns",
    "min": "trees where MIN starts, or the game is already over",
    "turns": "trees where a player moves twice running",
    "ties": "trees with equal or close values",
    "shared": "trees where one state appears twice",
    "chance": "trees with chance nodes",
}
PRUNING = {
    "plain": "pruning when MAX starts",
    "min": "pruning when MIN starts",
    "deep": "pruning in deeper trees",
}


def searching(name: str, *allow: Any) -> Exercise:
    parts = {TREES[kind]: Cases(trees.tree_cases, name, kind) for kind in trees.kinds_for(name)}
    if name == "alphabeta":
        parts |= {title: Cases(trees.pruning_cases, kind) for kind, title in PRUNING.items()}
    if name != "quiescence":
        parts["other games, and positions in mid-game"] = Cases(trees.game_cases, name)
    return Exercise(name, parts, allow=allow)


def formula(right: formulas.Formula) -> Exercise:
    parts = {
        "a move that has been tried": Cases(formulas.formula_cases, right, True),
        "a move with no visits": Cases(formulas.formula_cases, right, False),
    }
    return Exercise(right.__name__, parts)


COINS = {
    "whose turn it is": Cases(positions.coins_cases, "player"),
    "the moves, and when the game ends": Cases(positions.coins_cases, "is_terminal", "actions"),
    "the final scores": Cases(positions.coins_cases, "utility"),
    "the rules that check_game tests": Cases(positions.coins_cases, "contract"),
}
LINES = {
    "scores inside (−1, 1)": Cases(positions.lines_cases, False),
    "scores that follow the count of lines": Cases(positions.lines_cases, True),
}
FOUR_PHASES = {
    "select": Cases(phases.select_cases),
    "expand": Cases(phases.expand_cases),
    "simulate": Cases(phases.simulate_cases),
    "backpropagate": Cases(phases.backpropagate_cases),
}
CAREFUL = {
    "playing a legal move": Cases(positions.agent_cases, "are legal"),
    "winning at once when it can": Cases(positions.agent_cases, "win at once"),
    "not losing at once when it need not": Cases(positions.agent_cases, "do not lose at once"),
}
OPTIMAL = {
    "positions with MAX to move": Cases(positions.optimal_cases, MAX),
    "positions with MIN to move": Cases(positions.optimal_cases, MIN),
}
TABLE = {
    "games where each state has its own ply": Cases(positions.table_cases, False),
    "valuing each state once, however it is reached": Cases(positions.table_cases, True),
}

EXERCISES = {
    exercise.name: exercise
    for exercise in (
        Exercise("coins", COINS),
        searching("minimax"),
        searching("alphabeta"),
        Exercise("heuristic", LINES),
        searching("depth_limited"),
        searching("deepening", minimax, negamax, alphabeta),
        searching("quiescence"),
        searching("expectiminimax"),
        formula(formulas.ucb1),
        Exercise("mcts", FOUR_PHASES, allow=[ucb1]),
        Exercise("backpropagate", {"backpropagate": FOUR_PHASES["backpropagate"]}),
        Exercise("optimal_moves", OPTIMAL),
        Exercise("careful_agent", CAREFUL, allow=STOCK),
        Exercise("table", TABLE),
        formula(formulas.puct),
    )
}
