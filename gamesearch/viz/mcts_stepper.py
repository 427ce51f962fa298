"""Step through Monte Carlo tree search, phase by phase."""

from typing import Any

import ipywidgets as w
from matplotlib.figure import Figure

from ..game import Game, State, whole
from ..search.mcts import MCTS
from .mcts_history import History
from .mcts_narration import sentence
from .mcts_picture import draw_step
from .panel import button, row
from .stepper import Stepper

MAX_ITERATIONS = 50_000


def step_mcts(
    game: Game,
    state: State = None,
    *,
    searcher: type[MCTS] = MCTS,
    iterations: int = 0,
    c: float | None = None,
    seed: int = 0,
    **options: Any,
) -> "MctsStepper":
    """A widget that runs `searcher`, which is MCTS or a subclass, and opens after `iterations`.

    Step 4n is the end of iteration n, when the tree is that of `uct` with the same options.
    """
    if not (isinstance(searcher, type) and issubclass(searcher, MCTS)):
        raise TypeError(f"searcher must be MCTS or a subclass of it, not {searcher!r}")
    whole("iterations", iterations, 0, MAX_ITERATIONS)
    c = searcher(game, state, **options).c if c is None else c
    stepper = MctsStepper(lambda c, seed: searcher(game, state, c=c, seed=seed, **options), c, seed)
    stepper.go(4 * iterations)
    return stepper


class MctsStepper(Stepper):
    size = (10.5, 5.4)

    def __init__(self, make: Any, c: float, seed: int) -> None:
        self._make, self._history = make, History(make(c, seed))
        small = {"layout": {"width": "9em"}, "style": {"description_width": "initial"}}
        self.c = w.BoundedFloatText(c, min=0, max=max(c, 100), step=0.1, description="c", **small)
        self.seed = w.IntText(seed, description="seed", **small)
        self._fork = w.Dropdown(description="Table for depth", options=range(12), **small)
        self._fork.layout.width = "13em"
        super().__init__(row(self.c, self.seed, self._fork))
        self._fork.observe(lambda _: self._refresh(), "value")
        for control in self.c, self.seed:
            control.observe(lambda _: self._rerun(), "value")
        self._restart(40)

    @property
    def search(self) -> MCTS:
        """The search itself, which stands at the furthest step shown so far."""
        return self._history.search

    def go(self, step: int) -> None:
        step = self._history.reach(max(0, min(step, 4 * MAX_ITERATIONS)))
        self._stretch(step)
        if step == self.step:
            self._refresh()
        super().go(step)

    def _stretch(self, step: int) -> None:
        """Keep the slider's end ten iterations ahead, so that Play has somewhere to go."""
        ahead = min(max(self.last, step + 40 * (step >= self.last)), 4 * MAX_ITERATIONS)
        last = len(self._history.steps) - 1 if self._history.finished else ahead
        self._player.max = self.slider.max = last

    def _rerun(self) -> None:
        self._history = History(self._make(self.c.value, self.seed.value))
        self.go(self.step)

    def _refresh(self) -> None:
        if self._history.reach(self.step) < self.step:
            return self._stretch(self.step)  # The search is over, and the slider springs back.
        self._stretch(self.step)
        super()._refresh()

    def _jumps(self) -> list[w.Button]:
        return [
            button("−1 iteration", lambda: self.go((self.step - 1) // 4 * 4)),
            button("+1 iteration", lambda: self.go(self.step // 4 * 4 + 4)),
            button("+100", lambda: self.go(self.step // 4 * 4 + 400)),
        ]

    def _say(self, step: int) -> str:
        return sentence(self._history, self._history.reach(step))

    def _draw(self, figure: Figure, step: int, top: float) -> None:
        draw_step(figure, top, self._history, self._history.reach(step), self._fork.value)
