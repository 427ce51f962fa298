"""NumPy and Numba paths for Connect Four and Isolation."""

from .mcts import uct
from .solver import score
from .table import load, solve

__all__ = ["load", "score", "solve", "uct"]
