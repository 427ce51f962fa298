"""Pictures of a tournament."""

from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..arena.results import Results
from .boards import draw_board
from .charts import finish
from .stepper import Stepper
from .style import INK, SERIES, WHITE, Panels, panels


def plot_heat_map(results: Results, *, ax: Axes | None = None) -> Axes:
    """Each row's score against each column, strongest agents first."""
    names = list(results.standings().index)
    size = min(10, 3 + 0.55 * len(names))
    ax = ax or panels(width=size + 1.5, height=size - 1)
    scores = np.full((len(names), len(names)), np.nan)
    for name, opponent in +results.played:
        y, x = names.index(name), names.index(opponent)
        scores[y, x] = share = results.score(name, opponent)[0]
        if len(names) <= 16:
            ink = WHITE if share < 0.55 else INK
            ax.text(x, y, f"{share:.0%}", ha="center", va="center", color=ink, size=11)
    image = ax.imshow(scores, cmap="cividis", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="the row's share of the points")
    finish(ax, "opponent", "agent").grid(False)
    look: dict[str, Any] = {"parse_math": False, "size": min(11, 400 / len(names))}
    labels = [name[:20] for name in names]
    ax.set_xticks(range(len(names)), labels, rotation=35, ha="right", **look)
    ax.set_yticks(range(len(names)), labels, **look)
    return ax


def plot_move_times(results: Results, names: list[str], seconds: float) -> list[Axes]:
    """How long each of these agents took over its moves, against a limit of `seconds`."""
    axes = Panels(np.atleast_1d(panels(len(names), height=3)))
    for number, (ax, name) in enumerate(zip(axes, names, strict=True)):
        times, limit = 1000 * np.array(results.move_times(name)), 1000 * seconds
        ax.hist(times, bins=44, range=(0, 1.1 * limit), color=SERIES[number % len(SERIES)])
        ax.axvline(limit, color=INK, ls="--")
        ax.text(limit, 0.97, "limit ", ha="right", va="top", transform=ax.get_xaxis_transform())
        finish(ax, "time for one move (ms)", "moves", name)
    return axes


def replay(results: Results) -> Stepper:
    """A widget that steps through any game of a tournament."""
    if results.games.empty:
        raise ValueError("this tournament has no games yet")
    return Replay(results)


class Replay(Stepper):
    size = (6.0, 3.6)

    def __init__(self, results: Results) -> None:
        self._results = results
        titles = {
            f"{r['number']}: {r['first']} v {r['second']}": r["number"] for r in results.rows
        }
        self.game = w.Dropdown(description="Game", options=titles)
        self.game.observe(lambda _: self._load(), "value")
        super().__init__(self.game)
        self._load()

    def _load(self) -> None:
        self._actions = self._results.actions(self.game.value)
        self._row = self._results.rows[self.game.index]
        self._restart(len(self._actions))

    def _say(self, step: int) -> str:
        row = self._row
        text = f"{row['first']} is MAX and {row['second']} is MIN."
        text += f" Move {step}: {self._actions[step - 1]}." if step else ""
        if step == len(self._actions):
            text += f" {row['winner']} wins." if row["winner"] else " It is a draw."
            text += f" The other agent {row['forfeit']}." if row["forfeit"] else ""
        return text

    def _draw(self, figure: Figure, step: int, top: float) -> None:
        if game := self._results.game:
            ax = figure.add_axes((0.06, 0.08 * top, 0.88, 0.9 * top))
            draw_board(game, game.play(self._actions[:step]), ax=ax)
