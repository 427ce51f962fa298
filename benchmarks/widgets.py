"""One step of the search stepper, against redrawing with networkx's defaults."""

from collections.abc import Iterator
from io import BytesIO
from itertools import cycle
from typing import Any

import networkx as nx

from gamesearch import alphabeta, minimax, trace
from gamesearch.games import TreeGame
from gamesearch.viz import step_search
from gamesearch.viz.style import offscreen

from .timing import race


def stepper() -> Iterator[str]:
    def tree(size: int, node: int = 0) -> Any:
        children = range(3 * node + 1, min(3 * node + 4, size))
        return [tree(size, child) for child in children] or node * 37 % 100

    for size in 40, 200:
        yield _compare(TreeGame(tree(size)))


def _compare(game: TreeGame) -> str:
    widget = step_search(trace(alphabeta, game))
    graph, steps = trace(minimax, game).graph, cycle(range(1, widget.last))
    layout, labels = nx.bfs_layout(graph, ()), dict(graph.nodes(data="value"))

    def redraw() -> None:
        figure = offscreen(*widget.size)
        nx.draw_networkx(graph, layout, labels=labels, ax=figure.subplots())
        figure.savefig(BytesIO(), format="png")

    ours, theirs = race(lambda: widget.go(next(steps)), redraw, rounds=21)
    drawn = f"{len(graph)} nodes ({len(widget._graph)} drawn)"
    return (
        f"{drawn}: step {1000 * ours:.0f} ms, networkx {1000 * theirs:.0f} ms, {theirs / ours:.1f}x"
    )


BENCHMARKS = [stepper]
