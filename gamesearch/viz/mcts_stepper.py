"""Step through Monte Carlo tree search, phase by phase."""

from math import isinf
from textwrap import fill
from typing import Any

import ipywidgets as w
from matplotlib.figure import Figure

from .._numbers import num
from ..game import CHANCE, Game, State, whole
from ..search.mcts import MCTS
from .boards import draw_board
from .mcts_history import History
from .mcts_picture import draw_step
from .narration import plural
from .panel import button, row
from .stepper import Stepper
from .style import FADED, GREY, INK, ORANGE, YELLOW
from .trees import action_name

PHASES = ("selection", "expansion", "simulation", "backpropagation")
MAX_ITERATIONS = 50_000
ROWS = 9  # Of a table beside the tree.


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
    size = (10.5, 5.0)

    def __init__(self, make: Any, c: float, seed: int) -> None:
        self._make, self._history, self._problem = make, History(make(c, seed)), ""
        small = {"layout": {"width": "9em"}, "style": {"description_width": "initial"}}
        self.c = w.BoundedFloatText(c, min=0, max=max(c, 100), step=0.1, description="c", **small)
        self.seed = w.IntText(seed, description="seed", **small)
        self._fork = w.Dropdown(description="Table for depth", options=[0], **small)
        self._fork.layout.width = "13em"
        super().__init__(row(self.c, self.seed, self._fork))
        self._fork.options = range(12)
        self._fork.value = 0
        self._fork.observe(lambda _: self._refresh(), "value")
        for control in self.c, self.seed:
            control.observe(lambda _: self._rerun(), "value")
        self._restart(40)

    @property
    def search(self) -> MCTS:
        """The search itself, which stands at the furthest step shown so far."""
        return self._history.search

    def go(self, step: int) -> None:
        step = self._reach(max(0, min(step, 4 * MAX_ITERATIONS)))
        self._stretch(step)
        if step == self.step:
            self._refresh()
        super().go(step)

    def _reach(self, step: int) -> int:
        try:
            return self._history.reach(step)
        except Exception as error:
            self._problem = f" The next phase raised {type(error).__name__}: {error}"
            return len(self._history.steps) - 1

    def _stretch(self, step: int) -> None:
        """Keep the slider's end ten iterations ahead, so that Play has somewhere to go."""
        ahead = min(max(self.last, step + 40 * (step >= self.last)), 4 * MAX_ITERATIONS)
        last = len(self._history.steps) - 1 if self._history.finished else ahead
        self._player.max = self.slider.max = last

    def _rerun(self) -> None:
        self._history, self._problem = History(self._make(self.c.value, self.seed.value)), ""
        self.go(self.step)

    def _refresh(self) -> None:
        if self._reach(self.step) < self.step:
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
        step = self._reach(step)
        done, over = self._history.steps[step], self._history.finished
        last = over and step == len(self._history.steps) - 1
        ending = (self._problem or " The root's value is known, so the search stops.") * last
        if step == 0:
            return "The tree is only its root. Step forward to begin." + ending
        sentence = getattr(self, "_say_" + done.phase)(step)
        return f"Iteration {done.iteration:,}, {done.phase}: {sentence}{ending}"

    def _say_selection(self, step: int) -> str:
        node = self._history.steps[step].node
        moves = " → ".join(action_name(None, n.action) for n in node.lineage()[-2::-1][:8])
        why = "ends the game" if node.player is None else "has a move that is not in the tree yet"
        if node.player and (stats := self._history.stats(node, step)) and stats.proven:
            why = "is proven"
        if not moves:
            return f"the root {why}, so we stay there."
        return f"follow the best score at each choice ({moves}) to a node that {why}."

    def _say_expansion(self, step: int) -> str:
        history = self._history
        selected, node = history.steps[step - 1].node, history.steps[step].node
        added = len(history.children(selected, step)) - len(history.children(selected, step - 1))
        if not added:
            return "nothing is added, because this node is finished or has had no playout yet."
        return f"add {plural(added, 'node', 'nodes')}, and go on from the move {node.action}."

    def _say_simulation(self, step: int) -> str:
        done, (actions, _) = self._history.steps[step], self._history.playouts[step]
        how = f"after {plural(len(actions), 'move', 'moves')} outside the tree"
        return (
            f"{how if actions else 'with no playout'}, the result is {num(done.utility)} for MAX."
        )

    def _say_backpropagation(self, step: int) -> str:
        return "each node on the path counts the result for the player who moved into it."

    def _draw(self, figure: Figure, step: int, top: float) -> None:
        step = self._reach(step)
        done = self._history.steps[step]
        draw_step(figure.add_axes((0, 0, 0.66, 0.92 * top)), self._history, step)
        for i, phase in enumerate(PHASES):
            now = phase == done.phase
            box = {"facecolor": YELLOW if now else "none", "edgecolor": ORANGE if now else FADED}
            look: Any = {"color": INK if now else GREY, "weight": "bold" if now else "normal"}
            x, name = 0.125 + i / 4, f"{i + 1}  {phase}"
            figure.text(x, 0.955 * top, name, ha="center", va="center", size=12, bbox=box, **look)
        side = figure.add_axes((0.67, 0.02 * top, 0.32, 0.87 * top), xticks=[], yticks=[])
        side.spines[:].set(color=GREY, linestyle="--" if done.phase == "simulation" else "-")
        if done.phase == "selection" and self._history.scores[step]:
            self._table(side, *self._scores(step))
        elif done.phase == "backpropagation":
            self._table(side, *self._changes(step))
        else:
            self._position(side, step)

    def _position(self, side: Any, step: int) -> None:
        done = self._history.steps[step]
        actions, state = self._history.playouts.get(step, ((), done.node.state))
        titles = {"expansion": "The playout will start here", "simulation": "Outside the tree"}
        self._heading(side, titles.get(done.phase, "The root"))
        draw_board(self._history.game, state, ax=side.inset_axes((0.12, 0.3, 0.8, 0.56)))
        if done.phase == "simulation":
            moves = " → ".join(action_name(None, action) for action in actions[:60]) or "no moves"
            text = fill("Playout: " + moves, 34, max_lines=3, placeholder=" …")
            text += f"\nResult for MAX: {num(done.utility)}"
            side.text(0.04, 0.02, text, size=self._type(side), color=INK, parse_math=False)

    def _scores(self, step: int) -> tuple[str, list[list[str]], int]:
        history = self._history
        depth = min(self._fork.value or 0, len(history.scores[step]) - 1)
        node, chosen = history.steps[step].node.lineage()[::-1][depth : depth + 2]
        if node.player is CHANCE:
            return f"Chance gives {chosen.action}", [], -1
        children = history.children(node, step)
        scored = zip(children.items(), history.scores[step][depth], strict=False)
        ranked = sorted(scored, key=lambda item: (item[0][0] is not chosen, -item[1]))[:ROWS]
        stock = type(self.search).score is MCTS.score
        prior = getattr(self.search, "prior", None)
        rows = [
            [
                "move",
                "N",
                *["prior"] * bool(prior),
                "mean",
                "+explore",
                "=UCB1" if stock else "=score",
            ]
        ]
        for (child, stats), score in ranked:
            bonus, total = ("∞" if isinf(x) else f"{x:.3f}" for x in (score - stats.mean, score))
            name = "▶" * (child is chosen) + action_name(None, child.action)
            extra = [f"{prior(node, child):.2f}"] if prior else []
            mean, bonus = (f"{stats.mean:.3f}", bonus) if stats.visits else ("new", "")
            total = "proven" if stats.proven else total
            rows.append([name, str(stats.visits), *extra, mean, bonus, total])
        more = f" ({ROWS} of {len(children)})" if len(children) > ROWS else ""
        return f"{node.player} chooses at depth {depth}{more}", rows, 1

    def _changes(self, step: int) -> tuple[str, list[list[str]], int]:
        rows, nodes = [["node", "side", "N", "Q"]], self._history.steps[step].node.lineage()
        for node in nodes[::-1]:
            old, new = (self._history.stats(node, when) for when in (step - 1, step))
            if old and new:
                name = action_name(None, node.action) if node.parent else "root"
                means = f"{old.mean:.2f}→{new.mean:.2f}"
                rows.append([name, str(node.side), f"{old.visits}→{new.visits}", means])
        rows[ROWS:-1] = [["⋮"] * 4] if len(rows) > ROWS + 1 else []
        return "What changed, and for whom", rows, -1

    def _type(self, side: Any) -> float:
        return min(11, side.figure.get_figwidth() * 1.05)

    def _heading(self, side: Any, text: str) -> None:
        size = self._type(side) + 0.5
        side.text(0.5, 0.94, text, ha="center", size=size, weight="bold", parse_math=False)

    def _table(self, side: Any, title: str, rows: list[list[str]], marked: int) -> None:
        self._heading(side, title)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        size = min(
            self._type(side), side.figure.get_figwidth() * 36 / (sum(widths) + 2 * len(widths))
        )
        for i, cells in enumerate(rows):
            text = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
            box = {"facecolor": YELLOW, "linewidth": 0, "pad": 2} if i == marked else None
            look = {"family": "monospace", "size": size, "color": GREY if i == 0 else INK}
            side.text(0.5, 0.85 - 0.08 * i, text, ha="center", bbox=box, parse_math=False, **look)
