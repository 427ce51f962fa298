"""NumPy and Numba paths for Connect Four and Isolation. Tables work without Numba."""

from typing import Any

from .table import load, solve

try:
    from .mcts import uct
    from .solver import score
except ImportError as error:
    _WHY = str(error)

    def _needs_numba(*arguments: Any, **options: Any) -> Any:
        raise ImportError(_WHY)

    uct = score = _needs_numba

__all__ = ["load", "score", "solve", "uct"]
