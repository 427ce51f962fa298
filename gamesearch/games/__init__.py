"""The course's games: rules and text forms only."""

from .connect_four import ConnectFour
from .isolation import Isolation
from .ledge import Ledge
from .nim import Nim
from .pig import Pig
from .tictactoe import TicTacToe
from .tree import TreeGame
from .tree_nodes import Chance, Max, Min

__all__ = [
    "Chance",
    "ConnectFour",
    "Isolation",
    "Ledge",
    "Max",
    "Min",
    "Nim",
    "Pig",
    "TicTacToe",
    "TreeGame",
]
