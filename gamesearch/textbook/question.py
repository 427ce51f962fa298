"""A typed tree with its settings, as the typing box, the worksheet and the command take it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..game import MAX, MIN, Player
from ..games.naming import lettered
from ..games.reading.tree_objects import Builder
from ..games.reading.tree_text import read_tree
from .conventions import Conventions, Problem


@dataclass(frozen=True)
class Question:
    """With `branching`, the text is a flat list. With `letters`, every node gets a name."""

    text: str
    conventions: Conventions = Conventions()
    first: Player = MAX
    branching: int | None = None
    letters: bool = False

    @cached_property
    def _nested(self) -> Any:
        if self.first not in (MAX, MIN):
            raise ValueError(f"first must be MAX or MIN, not {self.first!r}")
        return read_tree(self.text, self.branching)

    @cached_property
    def unknown(self) -> tuple[int, ...] | None:
        """The way to the leaf that was typed as ?, if one was."""
        builder = Builder(unknown=0)
        builder.node(self._nested, self.first)
        return builder.unknown_path

    def problem(self, x: float | None = None) -> Problem:
        """The tree, with `x` for its unknown leaf."""
        top = Builder(x).node(self._nested, self.first)
        return Problem(lettered(top) if self.letters else top, self.conventions)
