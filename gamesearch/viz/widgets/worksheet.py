"""A worksheet: do alpha-beta by hand on the tree itself, and have each answer marked."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from string import ascii_uppercase
from typing import Protocol

import ipywidgets as w

from ...game import Game
from ...shapes import Circle, Shape, Text
from .. import style
from ..figures import PAGE_WIDTH
from ..scene.geometry import Field
from ..scene.layout import Style
from ..scene.looks import final_looks, numerals_for
from ..scene.outline import Path, fitted
from ..scene.tree import Look, TreeScene, cross
from ..stories.frame import Frame, Link, Note, Row, Table
from .controls import Button
from .view import View

FIELD = "≥88✓"  # As wide as a box and its mark.
INSTRUCTIONS = "Run alpha-beta from left to right, and then press Mark."
HELP = (
    Note("Type what each node that you visit returns: 5, or for a bound ≤5 or <=5."),
    Note("Click the circle on each branch that is pruned."),
)


class Problem(Protocol):
    @property
    def game(self) -> Game: ...

    @property
    def answers(self) -> Mapping[Path, str]:
        """What each visited node returns, as the key writes it."""

    def mark_value(self, path: Path, typed: str) -> str:
        """What is wrong with this value for a visited node, if anything."""


class Worksheet(View):
    """`values` and `pruned` hold the inputs by node name. `mark()` returns each verdict."""

    _title, _needs_kernel, _side = "Worksheet", "fill it in", "24%"

    def __init__(self, problem: Callable[[int, bool], Problem], seed: int, equality: bool) -> None:
        self._make, self._seed = problem, seed
        self._rule = w.Checkbox(equality, description="Cut on equality")
        self._answer = Button("Show answer", self._toggle_answer)
        tools = Button("Mark", self.mark), self._answer, Button("New tree", self.new_tree)
        super().__init__([*tools, self._rule])
        self._when(self._rule, self._pose)
        self._lay_out()

    def new_tree(self) -> None:
        self._seed += 1
        self._lay_out()

    def _lay_out(self) -> None:
        game = self._make(self._seed, self._rule.value).game
        graph = fitted(game, game.initial, None, PAGE_WIDTH)
        inner = dict(zip((p for p in graph if graph.succ[p]), ascii_uppercase, strict=False))
        self._names = {p: inner.get(p) or f"{inner[p[:-1]]}{p[-1] + 1}" for p in graph}
        self._bare = final_looks(game, graph, None, numerals_for(game, graph, None))
        room = {p: [Look(value=FIELD) if p in inner else self._bare[p]] for p in graph}
        size = 680 / style.zoom, 340 / style.zoom
        self._tree = TreeScene(graph, room, size, style=Style("beside"))
        self.values = {name: w.Text(description=name) for name in inner.values()}
        self.pruned = {name: w.ToggleButton(description=name) for name in self._names.values()}
        for kind, inputs in ("value", self.values), ("branch", self.pruned):
            for name, control in inputs.items():
                control.observe(lambda _, key=(kind, name): self._edited(key), "value")
        self._pose()

    def _pose(self) -> None:
        self._problem_set = self._make(self._seed, self._rule.value)
        self._marks: dict[tuple[str, str], str] = {}  # What is wrong with each value and branch.
        self._show(INSTRUCTIONS)

    def _show(self, caption: str, answer: bool = False) -> None:
        self._caption, self._revealed = caption, answer
        self._answer.description = "Hide answer" if answer else "Show answer"
        self._redraw()

    def _edited(self, key: tuple[str, str]) -> None:
        self._marks.pop(key, None)
        self._show(INSTRUCTIONS)

    def _on_type(self, name: str, text: str) -> None:
        self.values[name].value = text

    def _on_cut(self, name: str) -> None:
        self.pruned[name].value = not self.pruned[name].value

    def reveal(self) -> None:
        self._show("The answer. Yours is kept: press Hide answer to go back to it.", answer=True)

    def _toggle_answer(self) -> None:
        if self._revealed:
            self._show(INSTRUCTIONS)
        else:
            self.reveal()

    def mark(self) -> dict[str, str]:
        """What is wrong at each node, or "" where all is right."""
        self._marks, verdicts = {}, {}
        for path, name in self._names.items():
            branch, value = self._mark_branch(path), self._mark_value(path)
            verdicts[name] = branch or value
            in_play = not self._is_cut(path[:-1]) and self._is_searched(path[:-1])
            if path and (in_play or (branch and self.pruned[name].value)):
                self._marks["branch", name] = branch
            if name in self.values and (self._is_searched(path) or value):
                self._marks["value", name] = value
        self._show(self._tally() if any(verdicts.values()) else "Every value and cut is right.")
        return verdicts

    def _tally(self) -> str:
        values = [fault for (kind, _), fault in self._marks.items() if kind == "value"]
        due = [p for p in self._names if not self._is_searched(p) and self._is_searched(p[:-1])]
        extra = sum(self.pruned[self._names[p]].value for p in self._problem_set.answers)
        cuts = f"Cuts: {sum(map(self._is_cut, due))} of {len(due)} found"
        cuts += f", and {extra} made that should not be" if extra else ""
        return f"Values: {values.count('')} of {len(values)} right. {cuts}."

    def _is_cut(self, path: Path) -> bool:
        return any(self.pruned[self._names[path[:n]]].value for n in range(len(path) + 1))

    def _is_searched(self, path: Path) -> bool:
        return path in self._problem_set.answers

    def _mark_branch(self, path: Path) -> str:
        if self._is_cut(path) and self._is_searched(path):
            return "should not be pruned: it could still matter when the search gets there."
        if not self._is_cut(path) and not self._is_searched(path):
            return "should be pruned: look at α and β above it."
        return ""

    def _mark_value(self, path: Path) -> str:
        if (field := self.values.get(self._names[path])) is None:
            return ""
        if self._is_searched(path):
            return self._problem_set.mark_value(path, field.value)
        return (
            "is never visited, so it returns nothing: leave it empty."
            if field.value.strip()
            else ""
        )

    def _make_frame(self, step: int) -> Frame:
        answers, looks, over = self._problem_set.answers, {}, []
        skipped = (lambda path: path not in answers) if self._revealed else self._is_cut
        for path, bare in self._bare.items():
            if skipped(path):
                looks[path] = Look("faded", "faint", bare.value)
                if not skipped(path[:-1]):
                    over.append(cross(*self._tree.layout.along(path, 0.36), 4.5, ("cross", path)))
            else:
                looks[path] = Look(value=answers[path] if self._revealed else bare.value)
            over += self._letter(path, looks[path])
            if not self._revealed:
                over += self._handle(path) + self._field(path)
        wrong = [
            Row((f"✗ {self._called(kind, name)} {fault}",))
            for (kind, name), fault in self._marks.items()
            if fault and not self._revealed
        ]
        scene = self._tree.scene(looks, over=over)
        return Frame(self._caption, scene, [Table((), tuple(wrong))] if wrong else HELP)

    def _called(self, kind: str, name: str) -> str:
        if kind == "value":
            return name
        return (
            f"The branch to {name}" if name in self.values else f"Leaf {name[1:]} under {name[0]}"
        )

    def _letter(self, path: Path, look: Look) -> list[Shape]:
        if self._names[path] not in self.values:
            return []
        (x, y), player = self._tree.layout.at[path], self._tree.graph.nodes[path]["player"]
        y += {"MAX": 4.5, "MIN": -4.5}.get(player.name, 0)  # Where a triangle is widest.
        colour = "grey" if look.tone == "faded" else "paper"
        return [Text(x, y, self._names[path], size=10.5, bold=True, colour=colour)]

    def _tick(self, key: tuple[str, str], x: float, y: float) -> list[Shape]:
        if key not in self._marks:
            return []
        sign, colour = ("✗", "red") if self._marks[key] else ("✓", "green")
        return [Text(x, y, sign, size=12, bold=True, colour=colour, key=key)]

    def _handle(self, path: Path) -> list[Shape]:
        if not path:
            return []
        name, (x, y) = self._names[path], self._tree.layout.along(path, 0.7)
        cut = self.pruned[name].value
        link = Link(f"{'Restore' if cut else 'Prune'} {name}", message=("cut", name))
        key, outline = ("branch", name), "red" if cut else "grey"
        handle = Circle(x, y, 7.5, outline=outline, thickness=1.2, action=link, key=("cut", name))
        if key not in self._marks:  # Once it is marked, the circle holds the mark.
            handle = replace(handle, radius=6, fill="red" if cut else "paper")
        return [handle, *self._tick(key, x, y)]

    def _field(self, path: Path) -> list[Shape]:
        name, (x, y) = self._names[path], self._tree.layout.at[path]
        if name not in self.values:
            return []
        link = Link(f"Value of {name}", message=("type", name))
        typed = self.values[name].value
        field = Field(x + 31, y, 34, 21, text=typed, thickness=1, action=link, key=name)
        return [field, *self._tick(("value", name), x + 55, y)]
