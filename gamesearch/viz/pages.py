"""Trees on paper: figures for slides, exam sheets, and a search beside the expected one."""

from collections.abc import Mapping
from io import BytesIO
from textwrap import fill

from matplotlib.figure import Figure

from ..game import Game
from ..tracing import Trace
from . import style
from .figures import PAGE_WIDTH, draw_tree, inches_high, settle
from .render.figure import offscreen, paint, png
from .scene.looks import final_looks, move_names, numerals_for
from .scene.outline import Path, fitted
from .scene.tree import Look, TreeScene

Marks = Mapping[Path, str]  # The label of each node that a search visited.


def tree_file(source: Trace | Game, kind: str) -> bytes:
    """The bytes of a "pdf", "svg" or "png" of one tree."""
    trace, game = (source, source.game) if isinstance(source, Trace) else (None, source)
    figure = offscreen(10, inches_high(fitted(game, game.initial, trace, PAGE_WIDTH / style.zoom)))
    draw_tree(source, ax=figure.add_axes((0, 0, 1, 1)))
    figure.savefig(file := BytesIO(), format=kind, dpi=200)
    return file.getvalue()


def sheet(heading: str, text: str, source: Trace | Game) -> Figure:
    """A landscape page that fits both A4 and Letter."""
    figure = Figure(figsize=(11, 8.27))
    figure.text(0.05, 0.92, heading, size=17, weight="bold", parse_math=False)
    body = "\n".join(fill(line, 105) for line in text.splitlines())
    figure.text(0.05, 0.885, body, size=12, va="top", linespacing=1.6, parse_math=False)
    draw_tree(source, ax=figure.add_axes((0.04, 0.05, 0.92, 0.62)))
    return figure


def marked(game: Game, views: Mapping[str, tuple[Marks, Path]]) -> bytes:
    """A PNG of one tree several times over. A view is its marks and the path to embolden."""
    graph = fitted(game, game.initial, None, PAGE_WIDTH)
    bare = final_looks(game, graph, None, numerals_for(game, graph, None))
    stacked = sum(not graph.succ[path] for path in graph) > 8
    figure = offscreen(10, (inches_high(graph) + 0.3) * (len(views) if stacked else 1))
    figure.set_layout_engine("constrained")
    axes = figure.subplots(*((len(views), 1) if stacked else (1, len(views))), squeeze=False).flat
    for ax, (title, (marks, chosen)) in zip(axes, views.items(), strict=True):
        looks = {
            path: Look("solid", "bold" if path == chosen else "plain", look.value or marks[path])
            if path in marks
            else Look("faded", "cut" if path[:-1] in marks else "faint", look.value)
            for path, look in bare.items()
        }
        every = {path: [look] for path, look in looks.items()}
        paint(ax, TreeScene(graph, every, settle(ax, title), move_names(graph, False)).scene(looks))
    return png(figure)
