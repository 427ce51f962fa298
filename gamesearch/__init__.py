"""Adversarial search, written to be read."""

from ._check_game import check_game
from .game import CHANCE, MAX, MIN, Game, Player, Result
from .heuristics import squash
from .search.alphabeta import alphabeta
from .search.deepening import deepen, iterative_deepening
from .search.expectiminimax import expectiminimax
from .search.mcts import MCTS, ucb1, uct
from .search.minimax import minimax
from .search.negamax import negamax
from .search.quiescence import quiescence
from .search.solve import solve
from .search.star1 import star1
from .tracing import Trace, count_nodes, trace

__all__ = [
    "CHANCE",
    "MAX",
    "MCTS",
    "MIN",
    "Game",
    "Player",
    "Result",
    "Trace",
    "alphabeta",
    "check_game",
    "count_nodes",
    "deepen",
    "expectiminimax",
    "iterative_deepening",
    "minimax",
    "negamax",
    "quiescence",
    "solve",
    "squash",
    "star1",
    "trace",
    "ucb1",
    "uct",
]
