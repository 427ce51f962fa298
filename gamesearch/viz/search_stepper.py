"""Step through a traced search."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import ipywidgets as w
from matplotlib.figure import Figure

from .._notation import num
from ..games import TreeGame
from ..search.alphabeta import alphabeta
from ..tracing import Trace, trace
from ..tracing.frames import source
from . import style
from .narration import Narrator
from .outline import Path
from .panel import button, prose, row
from .stepper import Stepper
from .style import GREY, offscreen
from .text import running_line
from .tree_picture import Look, TreePicture
from .trees import final_looks, fitted, height, make_picture, window_notes


def step_search(trace: Trace) -> Stepper:
    """A widget that replays a search: the tree so far, α, β and v, the code, and the reason."""
    if not isinstance(trace, Trace):
        raise TypeError("step_search takes a trace: step_search(trace(alphabeta, game))")
    stepper = SearchStepper()
    stepper.load(trace)
    return stepper


def type_a_tree(
    text: str = "((3 12 8) (2 4 6) (14 5 2))",
    searcher: Callable[..., Any] = alphabeta,
    **options: Any,
) -> Stepper:
    """`step_search`, with a box to type any tree into. `options` go to `trace`."""
    box, problem = w.Textarea(text, placeholder="Type a tree", rows=2), w.HTML()
    box.layout.width = "70%"

    def search() -> None:
        try:
            stepper.load(trace(searcher, TreeGame.parse(box.value), **options))
            problem.value = ""
        except Exception as error:
            problem.value = prose(f"⚠ {error}")

    stepper = SearchStepper(row(box, button("Search this tree", search)), problem)
    stepper.load(trace(searcher, TreeGame.parse(text), **options))
    return stepper


class SearchStepper(Stepper):
    def load(self, trace: Trace) -> None:
        narrator = Narrator(trace)
        self._trace, self.events, self._sentences = trace, narrator.events, narrator.sentences
        self._graph = fitted(trace.game, trace.state, trace, 720 / style.zoom)
        self._final = final_looks(trace.game, self._graph, trace)
        self._times: dict[Path, list[int]] = defaultdict(list)  # The steps at each node.
        for step, event in enumerate(self.events):
            self._times[event.path].append(step)
        self.size = (10, height(self._graph) - 0.1)
        self._figure = offscreen(*self.size)
        self._live = self._draw(self._figure, 0, top=1)
        self._restart(len(self.events))

    def _say(self, step: int) -> str:
        return self._sentences[step]

    def _detail(self, step: int) -> str:
        if not self.events:
            return ""
        event = self.events[min(step, len(self.events) - 1)]
        values = f"v = {num(event.v)}"
        if event.alpha is not None or self._trace.pruned:  # Minimax has no window to be unknown.
            values = f"α = {num(event.alpha)}, β = {num(event.beta)}, {values}"
        where = f"node {list(event.path)}" if event.path else "the root"
        return prose(f"At {where}, from MAX's side: {values}") + running_line(
            event.code, event.line
        )

    def _draw(self, figure: Figure, step: int, top: float) -> TreePicture:
        ax, trace = figure.add_axes((0.005, 0, 0.99, top)), self._trace
        picture = make_picture(ax, trace.game, self._graph, trace, self._final, spare=1)
        picture.show(self._looks(step))
        if top < 1 and step < len(self.events):  # A page has no widget to show the code.
            line = "▶ " + source(self.events[step])
            figure.text(0.015, top + 0.02, line, family="monospace", color=GREY, parse_math=False)
        return picture

    def _frame(self, step: int) -> Figure:
        self._live.show(self._looks(step))
        return self._figure

    def _looks(self, step: int) -> dict[Path, Look]:
        if step == len(self.events) and not self._trace.error:
            return self._final
        here = self.events[min(step, len(self.events) - 1)].path if self.events else ()
        while here not in self._graph:  # The search is inside a folded part.
            here = here[:-1]
        looks: dict[Path, Look] = {}
        closed: set[Path] = set()  # Nodes whose remaining children will never be searched.
        for path, final in self._final.items():  # Parents come first.
            times = self._times.get(path, [])
            past = bisect_right(times, step)
            event = self.events[times[past - 1]] if past else None
            active = path == here[: len(path)]
            if event is None and path[:-1] in closed:
                looks[path] = final if final.tone == "faded" else Look(value=final.value)
                closed.add(path)
            elif event is None:
                utility = final.value if self._graph.nodes[path]["player"] is None else ""
                looks[path] = Look("hollow", "faint", utility)
            else:
                done = event.kind in ("leaf", "return") or not active
                value = final.value if done else "" if event.v is None else f"v={num(event.v)}"
                notes = window_notes(event.alpha, event.beta) if active else ("", "")
                looks[path] = Look(
                    "solid", "path" if active else "plain", value, notes, path == here
                )
                if event.kind in ("cut", "return") or not active:
                    closed.add(path)
        return looks
