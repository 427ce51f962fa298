"""Trees on paper: figures for slides, and exam sheets."""

from io import BytesIO
from textwrap import fill

from matplotlib.figure import Figure

from ..game import Game
from ..tracing import Trace
from . import style
from .figures import PAGE_WIDTH, draw_tree, inches_high
from .render.figure import offscreen
from .scene.outline import fitted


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
