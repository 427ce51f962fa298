"""A Monte Carlo tree that is given as its counts, drawn as a textbook's question is."""

import networkx as nx

from ...textbook.counts import CountsGame
from ...textbook.iteration import Iteration, Tally, tally
from .geometry import Scene
from .layout import Style
from .tree import Look, TreeScene


def counts_graph(game: CountsGame) -> nx.DiGraph:
    graph = nx.DiGraph(dots="ink")  # Here the dots are part of the question.
    for route, node in game.given.items():
        player, untried = game.player(route), not node.children
        graph.add_node(route, state=route, name=node.name, player=player, folded=untried)
        if route:
            graph.add_edge(route[:-1], route)
    return graph


def counts_look(counts: Tally, value: str = "", on_path: bool = False) -> Look:
    total, visits = counts
    return Look("solid", "path" if on_path else "plain", value, (f"W={total:g}", f"N={visits}"))


def counts_scene(iteration: Iteration, size: tuple[float, float], solved: bool) -> Scene:
    """The question; or if `solved`, with the selected path and its new counts."""
    looks = {}
    for route, counts in iteration.before.items():
        on_path = solved and route in iteration.path
        after = f"→{tally(iteration.after[route])}" if on_path else ""
        looks[route] = counts_look(counts, after, on_path)
    graph = counts_graph(iteration.game)
    room = {route: [look] for route, look in looks.items()}
    tree = TreeScene(graph, room, size, style=Style("beside", "left"))
    return tree.scene({route: looks[route] for route in graph}, iteration.game.statement)
