"""Back, forward, play and a slider, over any numbered steps; and their export."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from textwrap import fill

import ipywidgets as w
from matplotlib.figure import Figure

from .._files import FileName, create
from ..game import whole
from .panel import Panel, button, prose, row
from .style import INK, offscreen, pdf, pixels, png

MAX_PAGES = 500


class Stepper(Panel, ABC):
    """A film of steps 0 to `last`. `go(step)` shows one, and `caption` is its sentence."""

    size = (10.0, 4.0)  # Inches.

    def __init__(self, *extra: w.Widget) -> None:
        self.caption, self._sentence = "", w.HTML()
        self.slider = w.IntSlider(description="Step", max=0, continuous_update=False)
        self.slider.style.description_width = "initial"
        self._player = w.Play(max=0, interval=1100, show_repeat=False)
        w.link((self._player, "value"), (self.slider, "value"))
        self.slider.observe(lambda _: self._refresh(), "value")
        self._buttons = row(
            button("Start", lambda: self.go(0)),
            button("◀ Back", lambda: self.go(self.step - 1)),
            button("Forward ▶", lambda: self.go(self.step + 1)),
            *self._jumps(),
            self._player,
            self.slider,
        )
        super().__init__(*extra, self._buttons, self._sentence)

    @property
    def step(self) -> int:
        return self.slider.value

    @property
    def last(self) -> int:
        return self.slider.max

    def go(self, step: int) -> None:
        """Show this step, or the nearest one that exists."""
        self.slider.value = max(0, min(step, self.last))

    def save(
        self, path: FileName, steps: Iterable[int] | None = None, overwrite: bool = False
    ) -> None:
        """Write `steps` (by default all) as a PDF with a page a step, or as a GIF."""
        kind = Path(path).suffix.lower()
        chosen = list(islice(range(self.last + 1) if steps is None else steps, MAX_PAGES + 1))
        if kind not in (".pdf", ".gif"):
            raise ValueError(f"steps are saved as .pdf or .gif, not as {Path(path).name!r}")
        if not 0 < len(chosen) <= MAX_PAGES:
            raise ValueError(f"save from 1 to {MAX_PAGES} steps: try steps=range(40)")
        pages = map(self._page, [whole("a step", step, 0, self.last) for step in chosen])
        with create(path, overwrite) as file:
            if kind == ".pdf":
                file.write(pdf(pages))
            else:
                first, *rest = (pixels(page).quantize(64) for page in pages)
                first.save(file, "gif", save_all=True, append_images=rest, duration=1400, loop=0)

    def _page(self, step: int) -> Figure:
        width, height = self.size
        figure = offscreen(width, height + 1.1)
        self._draw(figure, step, top=height / (height + 1.1))
        text = fill(self._say(step), int(9.6 * figure.get_figwidth()), max_lines=3)
        figure.text(0.015, 0.97, text, fontsize=13, color=INK, va="top", parse_math=False)
        return figure

    def _restart(self, last: int) -> None:
        moved = self.step != 0
        self.slider.value = 0  # Moving the slider redraws.
        self._player.max = self.slider.max = last
        if not moved:
            self._refresh()

    def _refresh(self) -> None:
        self.caption = self._say(self.step)
        self._sentence.value = prose(self.caption, lines=2)
        self.details.value = self._detail(self.step)
        self._show(png(self._frame(self.step)))

    def _frame(self, step: int) -> Figure:
        figure = offscreen(*self.size)
        self._draw(figure, step, top=1)
        return figure

    def _jumps(self) -> list[w.Button]:
        return [button("End", lambda: self.go(self.last))]

    def _detail(self, step: int) -> str:
        return ""

    @abstractmethod
    def _say(self, step: int) -> str:
        """The step's sentence."""

    @abstractmethod
    def _draw(self, figure: Figure, step: int, top: float) -> object:
        """Draw the step on the figure, below the fraction `top` of its height."""
