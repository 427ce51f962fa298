"""Record any searcher from outside: a wrapped game sees the tree, and `sys.settrace` the code."""

from .record import Trace, count_nodes, trace

__all__ = ["Trace", "count_nodes", "trace"]
