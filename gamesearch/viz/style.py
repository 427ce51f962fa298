"""One look for every figure: the palette and the sizes, on screen and in files."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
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
    canvas = figure.canvas
    canvas = canvas if isinstance(canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    canvas.draw()
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def png(figure: Figure) -> bytes:
    file = BytesIO()
    pixels(figure).save(file, "png", compress_level=1)
    return file.getvalue()


def pdf(pages: Iterable[Figure]) -> bytes:
    with PdfPages(file := BytesIO()) as book:
        for page in pages:
            book.savefig(page)
    return file.getvalue()


def set_title(ax: Axes, text: str | None) -> None:
    if text:
        ax.set_title(text, fontsize=13, color=INK, parse_math=False)
