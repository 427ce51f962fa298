"""Draw a game's tree, or what a search made of it."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
from matplotlib.axes import Axes

from .._notation import action_name, num, odds
from ..game import CHANCE, MAX, Game, State, whole
from ..games import TreeGame
from ..search.contract import root
from ..tracing import Trace
from . import style
from .labels import add_label
from .outline import Path, outline, searched
from .style import PURPLE, panels, set_title
from .tree_picture import Look, TreePicture


def draw_tree(
    source: Trace | Game,
    state: State = None,
    *,
    ax: Axes | None = None,
    depth: int | None = None,
    boards: bool = False,
    windows: bool = True,
    horizon: int | None = None,
    title: str | None = None,
) -> Axes:
    """Draw a trace with its values and cuts, or a game's bare tree from `state`.

    `depth` limits the levels shown, and a tree too large for the page is cut down further.
    `boards` draws each position. `windows` shows α and β as they were on entering each node.
    `horizon` rules a line below that level.
    """
    if isinstance(source, Trace):
        trace, game, state = source, source.game, source.state
    else:
        trace, game, state = None, source, root(source, state)
    depth = None if depth is None else whole("depth", depth, 0)
    if ax is None:
        graph = fitted(game, state, trace, 715 / style.zoom, depth, boards)
        ax = panels(width=10 if len(graph) > 8 or boards else 7, height=height(graph, boards))
        settle(ax, title)
    else:
        graph = fitted(game, state, trace, settle(ax, title), depth, boards)
    looks = final_looks(game, graph, trace, windows)
    picture = make_picture(ax, game, graph, trace, looks, boards)
    if horizon is not None:
        y = picture.at[()][1] + horizon * picture.rise
        y += max(picture.drop.values()) + 6 if boards else 0.4 * picture.rise
        ax.axhspan(y, picture.height, color=PURPLE, alpha=0.12, lw=0, zorder=0)
        ax.axhline(y, color=PURPLE, ls="--", lw=2, zorder=0)
        add_label(ax, 2, y + 10, "horizon", 11, patch=False, ha="left", weight="bold")
    return ax


def settle(ax: Axes, title: str | None) -> float:
    """Give the Axes its final size, since labels are fitted to it. Return its width in points."""
    set_title(ax, title)
    ax.set_axis_off()
    figure: Any = ax.figure.figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return ax.get_window_extent().width * 72 / figure.dpi


def fitted(
    game: Game,
    state: State,
    trace: Trace | None,
    width: float,
    depth: int | None = None,
    boards: bool = False,
) -> nx.DiGraph:
    """As much of the tree as `width` points can hold."""
    tips = [max(2, int((width - 52) / each)) for each in ((36, 36) if boards else (4.5, 20))]
    return outline(game, state, trace, depth, *tips)


def height(graph: nx.DiGraph, boards: bool = False) -> float:
    levels, folded = max(map(len, graph)), any(dict(graph.nodes(data="folded")).values())
    return min(7.5, 1.6 + 1.6 * levels) if boards else min(6, 1.5 + 0.8 * levels + 0.25 * folded)


def make_picture(
    ax: Axes,
    game: Game,
    graph: nx.DiGraph,
    trace: Trace | None,
    looks: Mapping[Path, Look],
    boards: bool = False,
    spare: int = 0,
) -> TreePicture:
    """The picture, with a footer that owns up to whatever was left out."""
    names = {} if isinstance(game, TreeGame) else {p: action_name(p[-1]) for p in graph if p}
    names |= {child: odds(p) for _, child, p in graph.edges(data="p") if p is not None}
    widest = {p: _letters(look.value) + spare * bool(graph.succ[p]) for p, look in looks.items()}
    picture = TreePicture(ax, graph, widest, names, game if boards else None)
    picture.show(looks)
    notes = []
    if hidden := sum(path not in graph for path in trace.visited) if trace else 0:
        notes.append(f"{hidden:,} more nodes were visited")
    elif any(folded for _, folded in graph.nodes(data="folded")):
        notes.append("the tree goes on below")
    if omitted := graph.graph.get("omitted"):
        notes.append(f"{omitted:,} more moves at the root")
    if picture.crowded:
        notes.append("crowded levels have no labels")
    picture.footer.set_text("; ".join(notes))
    return picture


def _letters(text: str) -> float:
    return len(text) + 0.3 * sum(map(text.count, "≤≥−∞="))  # These are wider than a digit.


def window_notes(alpha: float | None, beta: float | None) -> tuple[str, str]:
    return ("", "") if alpha is None else (f"α={num(alpha)}", f"β={num(beta)}")


def final_looks(
    game: Game, graph: nx.DiGraph, trace: Trace | None, windows: bool = True
) -> dict[Path, Look]:
    """Each node as it stands when the search is over."""
    looks, best = {}, best_line(trace) if trace else set()
    for path, node in graph.nodes(data=True):
        utility = num(game.utility(node["state"], MAX)) if node["player"] is None else ""
        if trace is None:
            looks[path] = Look(value=utility)
        elif searched(trace, path):
            data = trace.graph.nodes[path]
            value = _bounded(game, data["bound"], data["value"]) if "value" in data else utility
            notes = window_notes(data.get("alpha") if windows else None, data.get("beta"))
            looks[path] = Look("solid", "bold" if path in best else "plain", value, notes)
        else:
            looks[path] = Look("faded", "cut" if searched(trace, path[:-1]) else "faint", utility)
    return looks


def _bounded(game: Game, bound: str, value: float) -> str:
    """At most a loss is a loss. A written tree's range is not known to whoever searches it."""
    extreme = (bound, value) in zip("≤≥", game.utility_range, strict=True)
    exact = bound == "=" or (extreme and not isinstance(game, TreeGame))
    return num(value) if exact else bound + num(value)


def best_line(trace: Trace) -> set[Path]:
    """The chosen move and the best replies to it. At a chance node, the line forks."""
    graph, line, stack = trace.graph, set(), [()]
    order = {path: number for number, path in enumerate(trace.visited)}
    while stack and not trace.error:
        line.add(path := stack.pop())
        children = [child for child in graph.succ[path] if "value" in graph.nodes[child]]
        chosen = (getattr(trace.result, "action", None),)
        if not path and chosen in graph:
            children = [chosen]
        elif children and trace.game.player(graph.nodes[path]["state"]) is not CHANCE:
            value = graph.nodes[path].get("value")
            children = [child for child in children if graph.nodes[child]["value"] == value]
            children = sorted(children, key=lambda child: order.get(child, len(order)))[:1]
        stack += children
    return line
