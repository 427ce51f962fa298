"""A Monte Carlo tree that is given as its counts, drawn as a textbook's question is."""

import networkx as nx

from ...textbook.counts import CountsGame
from ...textbook.iteration import Tally
from .tree import Look


def counts_graph(game: CountsGame) -> nx.DiGraph:
    graph = nx.DiGraph()
    for route, node in game.given.items():
        player, untried = game.player(route), not node.children
        graph.add_node(route, state=route, name=node.name, player=player, folded=untried)
        if route:
            graph.add_edge(route[:-1], route)
    return graph


def counts_look(counts: Tally, value: str = "", on_path: bool = False) -> Look:
    total, visits = counts
    return Look("solid", "path" if on_path else "plain", value, (f"W={total:g}", f"N={visits}"))
