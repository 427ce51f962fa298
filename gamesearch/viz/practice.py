"""A worksheet: do alpha-beta by hand, and have each node marked."""

from collections.abc import Callable, Mapping
from string import ascii_uppercase

import ipywidgets as w

from .._notation import num
from ..game import Game
from ..games import TreeGame
from ..games.text import clean
from .outline import Path
from .pages import marked
from .panel import Panel, button, prose, row
from .trees import fitted

Problem = tuple[Game, Mapping[Path, float]]  # A tree, and what each visited node returns.


class Worksheet(Panel):
    """`values` and `pruned` hold the inputs by node name. `mark()` returns each verdict."""

    def __init__(self, problem: Callable[[int, bool], Problem], seed: int, equality: bool) -> None:
        self._problem, self._seed = problem, seed
        self._rule = w.Checkbox(equality, description="Cut on equality", indent=False)
        self._rule.observe(lambda _: self._pose(), "value")
        self._fields, self._toggles = row(), row()
        tools = button("Mark", self.mark), button("Show answer", self.reveal)
        super().__init__(
            row(*tools, button("New tree", self.new_tree), self._rule),
            w.HTML(prose("Search left to right. Type the v that each node you visit returns:")),
            self._fields,
            w.HTML(prose("Press each branch that is pruned. D2 is the second leaf under D.")),
            self._toggles,
        )
        self._lay_out()

    def new_tree(self) -> None:
        self._seed += 1
        self._lay_out()

    def _lay_out(self) -> None:
        game, _ = self._problem(self._seed, self._rule.value)
        graph = fitted(game, game.initial, None, 715)
        inner = dict(zip((p for p in graph if graph.succ[p]), ascii_uppercase, strict=False))
        self._names = {p: inner.get(p) or f"{inner[p[:-1]]}{p[-1] + 1}" for p in graph}
        small = {"layout": {"width": "6.5em"}, "style": {"description_width": "1.2em"}}
        self.values = {name: w.Text(description=name, **small) for name in inner.values()}
        self.pruned = {name: w.ToggleButton(description=name) for name in self._names.values()}
        self._fields.children = list(self.values.values())
        self._toggles.children = list(self.pruned.values())[1:]
        self._pose()

    def _pose(self) -> None:
        self._game, self._answers = self._problem(self._seed, self._rule.value)
        self.details.value = ""
        self._draw("Your tree", self._names)

    def _draw(self, title: str, marks: Mapping[Path, str]) -> None:
        self._show(marked(self._game, {title: (marks, ())}))

    def reveal(self) -> None:
        self._draw(
            "The answer", {p: f"{self._names[p]}={num(v)}" for p, v in self._answers.items()}
        )

    def mark(self) -> dict[str, str]:
        """What is wrong at each node, or "" where all is right."""
        verdicts = {name: self._verdict(path, name) for path, name in self._names.items()}
        wrong = [f"✗ {name} {verdict}" for name, verdict in verdicts.items() if verdict]
        score = f"{len(verdicts) - len(wrong)} of {len(verdicts)} nodes are right."
        self.details.value = "".join(map(prose, [score, *wrong]))
        ticks = {p: name + ("✗" if verdicts[name] else "✓") for p, name in self._names.items()}
        self._draw(score, ticks)
        return verdicts

    def _verdict(self, path: Path, name: str) -> str:
        skipped = any(self.pruned[self._names[path[:n]]].value for n in range(len(path) + 1))
        if path not in self._answers:
            return "" if skipped else "should be pruned: look at α and β above it."
        if skipped:
            return "should not be pruned: it could still matter when the search gets there."
        if name not in self.values:
            return ""
        typed = clean(self.values[name].value[:50]).strip().lstrip("<>=≤≥ ")
        try:
            value = TreeGame.parse(typed).initial
        except ValueError:
            return "needs a number."
        right = not value.children and value.value == self._answers[path]
        return "" if right else "returns something else: take the best of the children you visited."
