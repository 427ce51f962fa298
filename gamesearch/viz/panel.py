"""What every widget shares: controls in ipywidgets, and a picture that outlives the kernel."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as w
import matplotlib.pyplot as plt
from IPython.display import DisplayHandle, display

from . import style

VIEW = "application/vnd.jupyter.widget-view+json"
PLAIN = "tex2jax_ignore mathjax_ignore"  # Keeps MathJax away from a user's dollar signs.
CSS = """<style>
.gs-large { --jp-widgets-font-size: 20px; --jp-widgets-inline-height: 42px; font-size: 20px; }
.gs-large .widget-label, .gs-large .widget-readout { min-width: fit-content; }
.gs-text { line-height: 1.4; font-size: 1.1em; overflow-wrap: anywhere; }
.gs-panel .jupyter-button { width: auto; }
.gs-panel .widget-inline-hbox { margin-left: 0.6em; }
.gs-squares { background: #707070; padding: 3px; }
.gs-discs { background: #0072B2; padding: 6px; border-radius: 10px; }
.gs-discs .jupyter-button { border-radius: 50%; }
</style>"""


def prose(text: str, lines: float = 1) -> str:
    """Text as HTML, with room for `lines` lines so that the picture below holds still."""
    return f'<div class="gs-text {PLAIN}" style="min-height:{1.4 * lines}em">{escape(text)}</div>'


def button(text: str, action: Callable[[], object], tooltip: str = "") -> w.Button:
    made = w.Button(description=text, tooltip=tooltip or text)
    made.on_click(lambda _: action())
    return made


def row(*controls: w.Widget) -> w.HBox:
    return w.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})


def bundle(picture: bytes) -> dict[str, str]:
    return {"image/png": b64encode(picture).decode()}


def show_note(text: str, picture: bytes) -> None:
    """Show a few lines of plain text, and a picture if there is one."""
    display({"text/html": "".join(map(prose, text.splitlines())), "text/plain": text}, raw=True)
    if picture:
        display(bundle(picture), raw=True)


class Panel:
    """Controls, then a picture, then details. Show it by ending a cell with it.

    The picture is an ordinary output, so it is saved with the notebook.
    """

    def __init__(self, *controls: w.Widget) -> None:
        self.controls, self.details = self._box(*controls), w.HTML()
        self.picture = b""
        self._handles: list[DisplayHandle] = []

    def _box(self, *controls: w.Widget) -> w.VBox:
        box = w.VBox([w.HTML(CSS, layout={"display": "none"}), *controls]).add_class("gs-panel")
        return box.add_class("gs-large") if style.zoom > 1 else box

    def _show(self, picture: bytes) -> None:
        self.picture = picture
        for handle in self._handles:
            handle.update(bundle(picture), raw=True)

    def _view(self, widget: w.Widget) -> dict[str, Any]:
        return {VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}

    def _stand_in(self) -> dict[str, str]:
        """What a reader sees in place of the controls when no kernel is running."""
        return {"text/plain": "[Run this cell to get its controls]"}

    def _ipython_display_(self) -> None:
        display(self._view(self.controls) | self._stand_in(), raw=True)
        if self.picture:
            self._handles.append(display(bundle(self.picture), raw=True, display_id=True))
        display(self._view(self._box(self.details)), raw=True)


def explore(draw: Callable[..., object], **controls: Any) -> Panel:
    """Redraw `draw(**values)` whenever a control moves.

    A control is a widget, `(low, high, step)` for a slider, or a list of choices. A slider
    starts at the default of its argument in `draw`.
    """
    inputs = w.interactive(draw, {"manual": True}, **controls).kwargs_widgets
    message = w.HTML()
    panel = Panel(row(*inputs), message)

    def redraw(change: object = None) -> None:
        before = set(plt.get_fignums())
        try:
            draw(**{control._kwarg: control.value for control in inputs})
            panel._show(style.png(plt.gcf()))
            message.value = ""
        except Exception as error:
            if change is None:
                raise
            message.value = prose(f"{type(error).__name__}: {error}")
        finally:
            for number in set(plt.get_fignums()) - before:
                plt.close(number)

    for control in inputs:
        control.style.description_width = "initial"
        if control.has_trait("continuous_update"):
            control.continuous_update = False
        control.observe(redraw, "value")
    redraw()
    return panel
