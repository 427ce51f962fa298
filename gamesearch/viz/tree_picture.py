"""Put a tree on the page once, and restyle it as often as a stepper needs."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import networkx as nx
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..game import Game
from .boards import draw_board
from .labels import add_label
from .outline import Path, columns
from .style import COLOUR, FADED, GREY, INK, MARKER, ORANGE, RED, WHITE, YELLOW

EDGES = {  # Colour and width.
    "faint": (FADED, 1),
    "cut": (FADED, 1.2),
    "plain": (GREY, 1.2),
    "bold": (INK, 3.4),
    "path": (ORANGE, 3.6),
}
SMALLEST = 7.5  # Points. A label that would be smaller is left out.


class Look(NamedTuple):
    """How one node, and the edge above it, are shown."""

    tone: str = "solid"  # solid, hollow or faded
    edge: str = "plain"  # A key of EDGES.
    value: str = ""
    notes: tuple[str, str] = ("", "")  # Two small lines to the left, such as α and β.
    ring: bool = False


class TreePicture:
    """A networkx tree on an Axes whose units are points, with all the labels that have room.

    `widest` is the number of characters to allow for each node's value, and `names` has
    the label of the edge above a node.
    """

    margin = 72  # Points of height that are not between levels.

    def __init__(
        self,
        ax: Axes,
        graph: nx.DiGraph,
        widest: Mapping[Path, float],
        names: Mapping[Path, str] | None = None,
        boards: Game | None = None,
    ) -> None:
        self.ax, self.graph, self.crowded = ax, graph, False
        self.labels: dict[Path, list] = defaultdict(list)
        self.boards: dict[Path, Axes] = {}
        self.levels: dict[int, list[Path]] = defaultdict(list)
        self.drop: dict[Path, float] = defaultdict(float)  # From a node down to its edges.
        self.names = names or {}
        self.place(bool(boards))
        self.radius: dict[Path, float] = {}
        for depth, level in self.levels.items():
            self.label_level(level, widest, boards)
            self.label_edges(level if depth else [])
        self.draw_marks()

    def columns(self) -> dict[Path, float]:
        return columns(self.graph)

    def place(self, boards: bool) -> None:
        box = self.ax.get_window_extent()
        self.width, self.height = (side * 72 / self.ax.figure.dpi for side in box.size)
        x = self.columns()
        for path in sorted(x, key=x.__getitem__):
            self.levels[len(path)].append(path)
        self.levels = dict(sorted(self.levels.items()))
        self.slot = min(95, (self.width - 62) / (max(x.values()) + 1))
        left = 42 + (self.width - 62 - self.slot * max(x.values())) / 2
        folded = any(dict(self.graph.nodes(data="folded")).values())
        margin = 54 if boards else self.margin + 16 * folded
        rows = len(self.levels) - (0.52 if boards else 1)
        self.rise = min(130 if boards else 100, (self.height - margin) / max(rows, 0.5))
        self.at = {path: (left + x[path] * self.slot, 24 + len(path) * self.rise) for path in x}
        self.ax.set(xlim=(0, self.width), ylim=(self.height, 0), autoscale_on=False)
        self.ax.set_axis_off()

    def gap(self, level: list[Path]) -> float:
        return min((self.at[b][0] - self.at[a][0] for a, b in pairwise(level)), default=200)

    def label_level(
        self, level: list[Path], widest: Mapping[Path, float], game: Game | None
    ) -> None:
        players = {self.graph.nodes[path]["player"] for path in level} - {None}
        if len(players) == 1:
            player, y = players.pop(), self.at[level[0]][1]
            add_label(self.ax, 1, y, str(player), 9, ha="left", color=COLOUR[player])
        tips = [path for path in level if not self.graph.succ[path]]
        inner = [path for path in level if self.graph.succ[path]]
        for group, label in (tips, self.label_tip), (inner, self.label_inner):
            letters = 0.66 * max((widest.get(path, 0) for path in group), default=0)
            gap = self.slot if group is tips else self.gap(inner)
            for number, path in enumerate(group):
                if game:  # The board hangs below, so the value stands beside the mark.
                    self.hang_board(game, path, self.slot if group is tips else self.gap(level))
                    self.label_inner(path, gap, max(letters, 1), number)
                else:
                    room = self.beside(path, level, gap) if group is inner else gap
                    label(path, room, max(letters, 1), number)

    def beside(self, path: Path, level: list[Path], gap: float) -> float:
        """The width that a node may fill without touching a leaf on its own level."""
        i, x = level.index(path), self.at[path][0]
        near = [abs(self.at[p][0] - x) for p in level[max(0, i - 1) : i + 2] if p != path]
        return min([gap, *(2 * distance - min(self.slot, 34) for distance in near)])

    def label_tip(self, path: Path, gap: float, letters: float, number: int) -> None:
        (x, y), data = self.at[path], self.graph.nodes[path]
        size = min(14, (min(gap, 40) - 6) / letters)
        if data["player"] is None and size >= 9:  # Inside its square.
            self.radius[path] = min(gap - 2, max(26, size * letters + 7)) / 2
            self.labels[path] = [add_label(self.ax, x, y, "", size, patch=False)]
            return
        self.radius[path] = radius = min(11 if data["player"] else 5, gap * 0.36)
        size, y = min(13, (gap - 3) / letters), y + radius + 9 + 9 * data["folded"]
        if size < SMALLEST + 1:  # Two staggered rows have twice the room.
            size, y = min(10, (2 * gap - 3) / letters), y + 11 * (number % 2)
        if size >= SMALLEST:
            self.labels[path] = [add_label(self.ax, x, y, "", size)]
        self.crowded |= size < SMALLEST

    def label_inner(self, path: Path, gap: float, letters: float, number: int) -> None:
        x, y = self.at[path]
        self.radius[path] = radius = min(12, max(gap * 0.16, min(gap * 0.4, 4)), self.rise * 0.26)
        size = min(14, (gap - 2 * radius - 5) / letters, self.rise * 0.4)
        if size < SMALLEST:
            self.crowded = True
            return
        small = min(10.5, (gap - 2 * radius - 10) / (letters * 1.2 + 3.6))
        size = min(size, small * 1.25) if small >= SMALLEST + 1 else size
        value = add_label(self.ax, x + radius + 4, y, "", size, ha="left", weight="bold")
        self.labels[path] = [value]
        if small >= SMALLEST + 1:  # The notes stand to the left, or else above.
            spots, align = [(x - radius - 5, y + line * small) for line in (-0.56, 0.56)], "right"
        elif gap >= 36 and self.rise >= 45 and not self.names and not self.boards:
            spots, align, small = [(x, y - radius - up) for up in (17, 7)], "center", 9
        else:
            return
        self.labels[path] += [add_label(self.ax, *spot, "", small, ha=align) for spot in spots]

    def hang_board(self, game: Game, path: Path, gap: float) -> None:
        (x, y), state = self.at[path], self.graph.nodes[path]["state"]
        width, height = min(gap - 5, 110), self.rise * 0.48
        box = (x - width / 2, y + 12, width, height)
        inset = self.ax.inset_axes(box, transform=self.ax.transData, anchor="N", zorder=3)
        inset.set_in_layout(False)
        self.boards[path] = draw_board(game, state, ax=inset, numbers=False)
        self.drop[path] = 12 + min(height, width * inset.get_data_ratio())

    def label_edges(self, level: list[Path]) -> None:
        names = {path: self.names.get(path, "") for path in level}
        along = 0.66 if self.boards else 0.6
        letters = 0.62 * max(map(len, names.values()), default=0)
        size = min(10.5, (along * self.gap(level) - 3) / max(letters, 1))
        for path, name in names.items() if size >= SMALLEST and self.rise >= 44 else ():
            add_label(self.ax, *self.along(path, along), name, size, color=GREY, zorder=4)

    def along(self, path: Path, share: float) -> tuple[float, float]:
        (x0, y0), (x1, y1) = self.at[path[:-1]], self.at[path]
        if drop := self.drop[path[:-1]]:  # From under the parent's board to the child's top.
            y0, y1 = y0 + drop, y1 - self.radius[path]
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0)

    def draw_marks(self) -> None:
        graph, ax = self.graph, self.ax
        self.edges = nx.draw_networkx_edges(graph, self.at, ax=ax, arrows=False, hide_ticks=False)
        if any(self.drop.values()) and graph.edges:
            self.edges.set_segments([(self.along(c, 0), self.along(c, 1)) for _, c in graph.edges])
        self.marks = []
        for player, marker in MARKER.items():
            if paths := [path for path in graph if graph.nodes[path]["player"] is player]:
                areas = [(2 * self.radius[path]) ** 2 for path in paths]
                style = {"node_shape": marker, "node_size": areas, "linewidths": 1.3}
                marks = nx.draw_networkx_nodes(
                    graph, self.at, paths, ax=ax, hide_ticks=False, **style
                )
                marks.set_zorder(3.5)
                self.marks.append((marks, paths, COLOUR[player]))
        self.cuts = ax.plot([], [], "x", color=RED, ms=min(10, 3 + self.slot / 3), mew=2.2)[0]
        self.rings = ax.scatter([], [], color=YELLOW, edgecolors=ORANGE, zorder=2.5, clip_on=False)
        for path in () if self.boards else (path for path in graph if graph.nodes[path]["folded"]):
            x, y = self.at[path]
            add_label(ax, x, y + self.radius[path] + 6, "⋯", min(10, self.slot), False, color=GREY)
        self.footer = add_label(ax, self.width - 3, self.height - 7, "", 9, ha="right", color=GREY)

    def show(self, looks: Mapping[Path, Look]) -> None:
        """Restyle every node and edge."""
        if styles := [EDGES[looks[child].edge] for _, child in self.graph.edges]:
            thin = 1 if self.slot > 12 else 0.6
            self.edges.set(color=[s[0] for s in styles], linewidth=[s[1] * thin for s in styles])
        for marks, paths, colour in self.marks:
            solid = WHITE if colour == GREY and self.radius[paths[0]] > 5 else colour
            fills = {"solid": to_rgba(solid), "hollow": to_rgba(WHITE), "faded": to_rgba(WHITE)}
            rims = {"solid": to_rgba(colour), "hollow": to_rgba(colour), "faded": to_rgba(FADED)}
            marks.set_facecolor([fills[looks[path].tone] for path in paths])
            marks.set_edgecolor([rims[looks[path].tone] for path in paths])
        for path, labels in self.labels.items():
            look = looks[path]
            for label, text in zip(labels, (look.value, *look.notes), strict=False):
                label.set_text(text)
                label.set_color("#A0A0A0" if look.tone == "faded" else INK)
        for path, board in self.boards.items():
            if looks[path].tone == "faded":
                board.axhspan(-1, 200, -1, 2, color=WHITE, alpha=0.75)
        share = 0.3 if self.names else 0.42
        cuts = [self.along(path, share) for path, look in looks.items() if look.edge == "cut"]
        self.cuts.set_data([x for x, _ in cuts], [y for _, y in cuts])
        ringed = [path for path, look in looks.items() if look.ring]
        self.rings.set_offsets([self.at[path] for path in ringed] or [(-99, -99)])
        self.rings.set_sizes([(2.3 * self.radius[path] + 5) ** 2 for path in ringed] or [0])
