"""Pictures of positions."""

from collections.abc import Callable
from math import ceil, sqrt
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, Patch, PathPatch, Rectangle, RegularPolygon
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..game import Game, State
from ..games import ConnectFour, Isolation, Ledge, Nim, Pig, TicTacToe
from .style import BLUE, FADED, GREY, INK, ORANGE, RED, SKY, WHITE, YELLOW, panels, set_title

Shapes = tuple[list[Patch], float, float]  # The patches, and the width and height that they fill.


def draw_board(
    game: Game,
    state: State = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
    numbers: bool = True,
) -> Axes:
    """Draw a position; `numbers` adds its coordinates. An unknown game is drawn as text."""
    state = game.initial if state is None else state
    painter = next((paint for kind, paint in PAINTERS if isinstance(game, kind)), _text)
    patches, width, height = painter(game, state)
    if ax is None:
        cell = min(0.75, 5.5 / width, 3 / height)
        ax = panels(width=max(cell * width + 0.5, 2.5), height=cell * height + 0.8)
    ax.add_collection(PatchCollection(patches, match_original=True))
    ax.set(xlim=(-0.55, width - 0.45), ylim=(height - 0.45, -0.55), aspect="equal")
    numbered = numbers and width <= 20
    across = numbered and painter in (_tictactoe, _connect_four, _isolation, _ledge)
    down = numbered and painter in (_tictactoe, _isolation)
    ax.set(xticks=range(int(width) * across), yticks=range(int(height) * down), frame_on=False)
    ax.tick_params(length=0, labelsize=10, colors=GREY)
    set_title(ax, title)
    return ax


def _box(x: float, y: float, width: float, height: float, colour: str, edge: str = "none") -> Patch:
    return Rectangle((x - 0.5, y - 0.5), width, height, facecolor=colour, edgecolor=edge, lw=0.8)


def _disc(x: float, y: float, radius: float, colour: str) -> Patch:
    return Circle((x, y), radius, facecolor=colour, edgecolor="none")


def _glyph(x: float, y: float, text: str, size: float, colour: str, font: str = "") -> Patch:
    """Text as a shape, so that it scales with the board. Monospaced text starts at x."""
    path = TextPath((0, 0), text, size=size, prop=FontProperties(family="DejaVu Sans" + font))
    box = path.get_extents()
    left, low = (0, 0.35 * size) if font else ((box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2)
    place = Affine2D().translate(-left, -low).scale(1, -1).translate(x, y)
    return PathPatch(path.transformed(place), facecolor=colour, edgecolor="none")


def _cells(game: Any, state: State) -> list[tuple[int, int, str]]:
    return [(x, y, mark) for y, row in enumerate(game.grid(state)) for x, mark in enumerate(row)]


def _tictactoe(game: TicTacToe, state: State) -> Shapes:
    cells, colours = _cells(game, state), {"X": BLUE, "O": RED}
    squares = [_box(x, y, 1, 1, WHITE, GREY) for x, y, _ in cells]
    marks = [_glyph(x, y, mark, 0.9, colours[mark]) for x, y, mark in cells if mark != "."]
    return squares + marks, game.cols, game.rows


def _connect_four(game: ConnectFour, state: State) -> Shapes:
    cells, colours = _cells(game, state), {"X": RED, "O": YELLOW, ".": WHITE}
    discs = [_disc(x, y, 0.42, colours[mark]) for x, y, mark in cells]
    marks = [_glyph(x, y, m, 0.55, WHITE if m == "X" else INK) for x, y, m in cells if m != "."]
    return [_box(0, 0, game.cols, game.rows, BLUE), *discs, *marks], game.cols, game.rows


def _isolation(game: Isolation, state: State) -> Shapes:
    cells, knights = _cells(game, state), {"X": ("♞", BLUE), "O": ("♘", RED)}
    patches = [_box(x, y, 1, 1, GREY if mark == "#" else WHITE, FADED) for x, y, mark in cells]
    patches += [_glyph(x, y, knights[m][0], 1.15, knights[m][1]) for x, y, m in cells if m in "XO"]
    if len(targets := game.actions(state)) <= 8:
        patches += [_disc(x, y, 0.13, SKY) for y, x in targets]
    return patches, game.cols, game.rows


def _nim(game: Nim, state: State) -> Shapes:
    if game.stones > 400 or state[0] > game.stones:
        return _text(game, state)
    width = max(ceil(sqrt(game.stones)), min(game.stones, 10) if game.stones > 6 else 1)
    height = max(1, ceil(game.stones / width))
    stones = [
        _disc(i % width, i // width, *((0.4, INK) if i < state[0] else (0.12, FADED)))
        for i in range(game.stones)
    ]
    return [_box(0, 0, width, height, WHITE, FADED), *stones], width, height


def _ledge(game: Ledge, state: State) -> Shapes:
    cells = state[0]
    patches = [_box(x, 0, 1, 1, WHITE if x else FADED, GREY) for x in range(len(cells))]
    for x, coin in enumerate(cells):
        patches += [_disc(x, 0, 0.32, RED)] if coin == 1 else []
        if coin == 2:
            star = _glyph(x, 0, "★", 0.6, INK)
            patches += [_disc(x, 0, 0.43, ORANGE), _disc(x, 0, 0.36, YELLOW), star]
    return patches, len(cells), 1


def _pig(game: Pig, state: State) -> Shapes:
    patches, scale = [], 8 / game.goal
    for mine, player in (True, state.mover), (False, state.mover.opponent):
        y, colour = (0, BLUE) if player.name == "MAX" else (1.2, RED)
        banked, risked = (state.mine, state.total) if mine else (state.theirs, 0)
        words = f"{banked} + {risked} at risk" if risked else str(banked)
        patches += [
            _glyph(0.3, y, player.name, 0.6, colour),
            _box(2, y, min(8, (banked + risked) * scale), 1, YELLOW),
            _box(2, y, banked * scale, 1, colour),
            _box(2, y, 8, 1, "none", GREY),
            _glyph(9.8, y, words, 0.5, INK, " Mono"),
        ]
        patches += [RegularPolygon((1.2, y), 3, radius=0.2, orientation=-1.57, color=INK)] * mine
    return patches, 15, 2.2


def _text(game: Game, state: State) -> Shapes:
    lines = game.describe(state).expandtabs().splitlines()[:20] or [""]
    lines = [line if len(line) <= 48 else line[:47] + "…" for line in lines]
    width = 0.49 * max(map(len, lines)) + 0.4
    words = [
        _glyph(-0.3, y, line.replace("$", r"\$"), 0.8, INK, " Mono")
        for y, line in enumerate(lines)
        if line.strip()
    ]
    return [_box(0, 0, width, len(lines), WHITE, FADED), *words], width, len(lines)


PAINTERS: list[tuple[type, Callable[[Any, State], Shapes]]] = [
    (TicTacToe, _tictactoe),
    (ConnectFour, _connect_four),
    (Isolation, _isolation),
    (Nim, _nim),
    (Ledge, _ledge),
    (Pig, _pig),
]
