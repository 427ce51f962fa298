"""Draw one step of a Monte Carlo search: the busiest part of its tree, and a side panel."""

from collections import Counter
from heapq import nlargest
from textwrap import fill
from typing import Any

import networkx as nx
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._notation import action_name, num
from ..search.mcts_tree import Node
from .boards import draw_board
from .labels import add_label
from .mcts_history import History, Stats
from .mcts_narration import PHASES, changes, scores
from .outline import Path
from .style import FADED, GREY, INK, ORANGE, YELLOW
from .tree_picture import Look, TreePicture

LEVELS = 4


def path_of(node: Node) -> Path:
    return tuple(n.action for n in node.lineage()[-2::-1])


def most_visited(history: History, step: int, room: int) -> nx.DiGraph:
    """On each of the top levels, the step's own path and the busiest nodes: `room` at most.

    A crowded level keeps fewer the deeper it is, so that children stay near their parents.
    """
    graph, level = nx.DiGraph(), [history.root]
    line = set(history.steps[step].node.lineage())
    for depth in range(LEVELS + 1):
        below: dict[Node, Stats] = {}
        for node in level:
            path, stats = path_of(node), history.stats(node, step)
            graph.add_node(path, state=node.state, player=node.player, folded=False, stats=stats)
            graph.add_edges_from([(path[:-1], path)] if path else [])
            below |= sorted(history.children(node, step).items(), key=_by_move)
        most = room if depth == 0 or len(below) <= room - depth else max(3, room - 1 - 2 * depth)
        ranks = {
            node: (node in line, stats.visits, graph.nodes[path_of(node)[:-1]]["stats"].visits)
            for node, stats in below.items()
        }
        kept = nlargest(most, ranks, key=ranks.__getitem__)
        level = [node for node in below if node in kept]
    return graph


def _by_move(item: tuple[Node, Stats]) -> tuple[int, str]:
    name = str(item[0].action)
    return len(name), name


def stat_labels(stats: Stats) -> tuple[str, str]:
    mean = f"Q={stats.mean:.2f}" if stats.visits else "new"
    return f"N={stats.visits}", stats.proven or mean


class StatPicture(TreePicture):
    """Each level is spread over the full width. A node has its move beside it, N and Q below."""

    margin = 88

    def columns(self) -> dict[Path, float]:
        widest = max(Counter(map(len, self.graph)).values())
        last = max(widest, min(7, len(self.graph))) - 1
        x: dict[Path, float] = {(): last / 2}
        level: list[Path] = [()]
        while families := [list(self.graph.succ[path]) for path in level if self.graph.succ[path]]:
            level = [path for family in families for path in family]
            # Each node's wish, less its rank: in that form, "not overlapping" means "rising".
            wish = [x[f[0][:-1]] + i - (len(f) - 1) / 2 for f in families for i in range(len(f))]
            wish = [min(max(w - rank, 0), last - len(level) + 1) for rank, w in enumerate(wish)]
            for rank, path in enumerate(level):
                x[path] = rank + (max(wish[: rank + 1]) + min(wish[rank:])) / 2
        return x

    def label_tip(self, path: Path, gap: float, letters: float, number: int) -> None:
        (x, y), size = self.at[path], min(11.5, (self.slot - 4) / letters, self.rise / 6)
        self.radius[path] = radius = min(10, self.rise / 8, self.slot / 5.5)
        name = action_name(path[-1]) if path else ""
        fit = min(size + 1, (self.slot - 2 * radius - 3) / (0.66 * max(1, len(name))))
        move = add_label(self.ax, x + radius + 1.5, y, "", fit, False, ha="left", weight="bold")
        notes = [add_label(self.ax, x, y + radius + size * down, "", size) for down in (0.9, 2)]
        self.labels[path], self.drop[path] = [move, *notes], radius + 2.7 * size

    label_inner = label_tip


def draw_step(figure: Figure, top: float, history: History, step: int, fork: int) -> None:
    """Fill the figure up to the fraction `top`. A selection's table is for the depth `fork`."""
    now = history.steps[step].phase
    for i, phase in enumerate(PHASES):
        face, edge, ink = (YELLOW, ORANGE, INK) if phase == now else ("none", FADED, GREY)
        look: Any = {"bbox": {"facecolor": face, "edgecolor": edge}, "ha": "center", "va": "center"}
        figure.text(0.125 + i / 4, 0.955 * top, f"{i + 1}  {phase}", size=12, color=ink, **look)
        figure.texts[-1].set_fontweight("bold" if phase == now else "normal")
    _tree(figure.add_axes((0, 0, 0.66, 0.92 * top)), history, step)
    side = figure.add_axes((0.67, 0.02 * top, 0.32, 0.87 * top), xticks=[], yticks=[])
    side.spines[:].set(color=GREY, linestyle="--" if now == "simulation" else "-")
    size = min(11, figure.get_figwidth() * 1.05)
    if now == "backpropagation" or (now == "selection" and history.scores[step]):
        title, rows = scores(history, step, fork) if now == "selection" else changes(history, step)
        _table(side, rows, size)
    else:
        titles = {"expansion": "The playout will start here", "simulation": "Outside the tree"}
        title = titles.get(now, "The root")
        _position(side, history, step, size)
    side.text(0.5, 0.94, title, ha="center", size=size + 0.5, weight="bold", parse_math=False)


def _position(side: Axes, history: History, step: int, size: float) -> None:
    done = history.steps[step]
    actions, state = history.playouts.get(step, ([], done.node.state))
    draw_board(history.game, state, ax=side.inset_axes((0.12, 0.3, 0.8, 0.56)))
    if done.phase == "simulation":
        moves = " → ".join(action_name(action) for action in actions[:60]) or "no moves"
        text = fill("Playout: " + moves, 34, max_lines=3, placeholder=" …")
        text += f"\nResult for MAX: {num(done.utility)}"
        side.text(0.04, 0.02, text, size=size, color=INK, parse_math=False)


def _table(side: Axes, rows: list[list[str]], size: float) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = side.get_window_extent().width * 72 / side.figure.dpi
    for i, cells in enumerate(rows):
        text = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        box = {"facecolor": YELLOW, "linewidth": 0, "pad": 2} if "▶" in text else None
        look: Any = {"size": min(size, 1.56 * room / (len(text) + 2)), "color": INK if i else GREY}
        look |= {"family": "monospace", "ha": "center", "bbox": box, "parse_math": False}
        side.text(0.5, 0.85 - 0.08 * i, text, **look)


def _tree(ax: Axes, history: History, step: int) -> None:
    """The tree after a step, with that step's path picked out."""
    width = ax.get_window_extent().width * 72 / ax.figure.dpi
    graph = most_visited(history, step, max(3, int((width - 52) / 42)))
    done = history.steps[step]
    here, looks = path_of(done.node), {}
    for path, stats in graph.nodes(data="stats"):
        on_path = step > 0 and path == here[: len(path)]
        ring = on_path and (done.phase == "backpropagation" or path == here[:LEVELS])
        tone, edge = "solid" if stats.visits else "hollow", "path" if on_path else "plain"
        move = action_name(path[-1]) if path else ""
        looks[path] = Look(tone, edge, move, stat_labels(stats), ring)
    widest = dict.fromkeys(looks, max(len(note) for look in looks.values() for note in look.notes))
    picture = StatPicture(ax, graph, widest)
    picture.show(looks)
    size = sum(1 for past in history._stats.values() if past[0].step <= step)
    notes = [f"showing {len(graph)} of {size:,} nodes"] * (size > len(graph))
    notes += [f"the path goes {len(here) - LEVELS} deeper"] * (len(here) > LEVELS)
    picture.footer.set_text("; ".join(notes))
