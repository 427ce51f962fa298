"""One look for every figure: the palette, the sizes, and how numbers and labels are set."""

from functools import lru_cache
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from PIL import Image

from ..game import CHANCE, MAX, MIN, Player

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, FADED, WHITE = "#222222", "#707070", "#D4D4D4", "#FFFFFF"
SERIES = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, INK)
COLOUR: dict[Player | None, str] = {MAX: BLUE, MIN: RED, CHANCE: GREEN, None: GREY}
MARKER: dict[Player | None, str] = {MAX: "^", MIN: "v", CHANCE: "o", None: "s"}

zoom = 1.0  # How much larger than usual the type is, against the figure.


def projector(on: bool = True) -> None:
    """Make later figures and widgets readable from the back of a hall, or switch that off."""
    global zoom
    zoom = 1.3 if on else 1.0


def sizing(width: float, height: float) -> dict[str, Any]:
    """Figure options. Fewer inches at more dots an inch enlarge everything together."""
    return {"figsize": (width / zoom, height / zoom**0.5), "dpi": 100 * zoom**2, "facecolor": WHITE}


def _nothing(*_: object) -> None:
    """A cell that ends in a drawing shows the figure alone, with no "<Axes: >" above it."""


class Panels(list[Axes]):
    _ipython_display_ = _nothing


def panels(columns: int = 1, rows: int = 1, *, width: float = 10, height: float = 3.8) -> Any:
    """A new figure in the course's style: its Axes, or a flat list of several."""
    size = sizing(width, height)
    _, grid = plt.subplots(rows, columns, squeeze=False, layout="constrained", **size)
    for ax in grid.flat:
        ax._ipython_display_ = _nothing
    return Panels(grid.flat) if grid.size > 1 else grid[0, 0]


def offscreen(width: float, height: float) -> Figure:
    """A figure that pyplot knows nothing of, so that a notebook does not show it twice."""
    figure = Figure(**sizing(width, height))
    FigureCanvasAgg(figure)
    return figure


def pixels(figure: Figure) -> Image.Image:
    canvas = (
        figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    )
    canvas.draw()
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def png(figure: Figure) -> bytes:
    file = BytesIO()
    pixels(figure).save(file, "png", compress_level=1)
    return file.getvalue()


def set_title(ax: Axes, text: str | None) -> None:
    if text:
        ax.set_title(text, fontsize=13, color=INK, parse_math=False)


@lru_cache(maxsize=4096)
def _outline(text: str, weight: str) -> tuple[Path, float]:
    font = FontProperties(family="DejaVu Sans", weight=weight)
    path = TextPath((0, 0), text.replace("$", r"\$"), size=1, prop=font)
    return path, float(path.vertices.max(axis=0)[0]) if len(path.vertices) else 0


class Label(Text):
    """One line of plain text on a white patch. On screen it is drawn from a cached outline,
    which is many times quicker than laying text out, and is what keeps the steppers quick."""

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_text().strip():
            return
        if not isinstance(renderer, RendererAgg):
            super().draw(renderer)
            return
        path, width = _outline(self.get_text(), str(self.get_fontweight()))
        left = {"left": 0, "center": -width / 2, "right": -width}[self.get_horizontalalignment()]
        x, y = self.get_transform().transform(self.get_position())
        size = renderer.points_to_pixels(self.get_fontsize())
        place = Affine2D().translate(left, -0.36).scale(size).translate(x, y)
        gc = renderer.new_gc()
        gc.set_linewidth(0)
        if self.get_bbox_patch():
            patch = Affine2D().scale(width + 0.2, 1.06).translate(-0.06, -0.17) + place
            renderer.draw_path(gc, Path.unit_rectangle(), patch, to_rgba(WHITE))
        renderer.draw_path(gc, path, place, to_rgba(self.get_color()))


def add_label(
    ax: Axes, x: float, y: float, text: str, size: float, patch: bool = True, **style: Any
) -> Label:
    box = {"facecolor": WHITE, "linewidth": 0, "pad": 0.5} if patch else None
    style = {"ha": "center", "va": "center_baseline", "color": INK, "zorder": 5, **style}
    label = Label(x, y, text, fontsize=size, bbox=box, parse_math=False, clip_on=False, **style)
    label.set_in_layout(False)
    ax.add_artist(label)
    return label
