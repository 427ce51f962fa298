"""Networks in place of a table, and training them by self-play."""

from .networks import PolicyNetwork, ValueNetwork, encode_board
from .puct import PUCT
from .training import self_play

__all__ = ["PUCT", "PolicyNetwork", "ValueNetwork", "encode_board", "self_play"]
