"""Networks in place of a table, and training them by self-play."""

from .alphazero import train_player
from .networks import PolicyNetwork, ValueNetwork, encode_board
from .player import load_player, pretrained
from .puct import PUCT
from .training import self_play

__all__ = [
    "PUCT",
    "PolicyNetwork",
    "ValueNetwork",
    "encode_board",
    "load_player",
    "pretrained",
    "self_play",
    "train_player",
]
