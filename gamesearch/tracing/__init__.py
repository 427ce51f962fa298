"""Record any searcher from outside: a wrapped game sees the tree, and `sys.settrace` the code."""

from .frames import Event
from .record import Trace, count_nodes, trace

__all__ = ["Event", "Trace", "count_nodes", "trace"]
