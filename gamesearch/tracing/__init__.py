"""Record any searcher from outside: a wrapped game sees the tree, and `sys.settrace` the code."""

from .events import Event, source
from .record import Trace, count_nodes, trace, visits

__all__ = ["Event", "Trace", "count_nodes", "source", "trace", "visits"]
