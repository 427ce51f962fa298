"""Labels that are quick enough to redraw at every step."""

from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from .style import INK, WHITE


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
