"""Any function, line by line."""

from collections.abc import Sequence
from types import CodeType
from typing import Any

from ...search.mcts import MCTS
from ..scene.boards import board
from ..scene.geometry import Scene
from ..scene.looks import final_looks, move_names, numerals_for
from ..scene.outline import fitted, is_written_out
from ..scene.tree import TreeScene
from ..source import source_of
from .frame import Frame, Listing, Note, Row, Table
from .mcts import MctsStory

# A line that has run: its code and number, the variables after it, and what it returned, if it did.
Line = tuple[CodeType, int, dict[str, str], str | None]


class LineStory:
    """`subject` is what the function was given: a `(game, state)` pair, a search, or None."""

    def __init__(self, lines: Sequence[Line], subject: Any) -> None:
        self.lines, self.scene = lines, _scene_of(subject)
        named = [code for code, *_ in lines if not code.co_name.startswith("<")]
        self.sources = {code: source_of(code) for code in dict.fromkeys(named)}

    def reach(self, step: int) -> int:
        return min(step, len(self.lines) - 1)

    def frame(self, step: int) -> Frame:
        code, line, variables, returned = self.lines[step]
        earlier = [then for other, _, then, _ in self.lines[:step] if other is code]
        changed = [k for k in variables if earlier and earlier[-1].get(k) != variables[k]]
        caption = f"Line {line} has run"
        if returned is not None:
            caption += f", and {code.co_name.strip('<>')} gives back {returned}"
        elif changed:
            caption += ": now " + ", ".join(f"{name} = {variables[name]}" for name in changed[:3])
        rows = [Row((f"{name} = {value}",), name in changed) for name, value in variables.items()]
        listing, table = self._listing(code, line), Table((), tuple(rows))
        if self.scene is None:
            return Frame(caption + ".", listing, [table])
        return Frame(caption + ".", self.scene, [listing, table])

    def _listing(self, code: CodeType, line: int) -> Listing | Note:
        """The function that holds this line. A comprehension has code of its own, but no source."""
        for owner, source in [(code, self.sources.get(code, "")), *self.sources.items()]:
            index = line - owner.co_firstlineno
            if owner.co_filename == code.co_filename and 0 <= index < source.count("\n"):
                return Listing(source, index)
        source = source_of(code)
        return Listing(source, line - code.co_firstlineno) if source else Note("No source to show.")


def _scene_of(subject: Any) -> Scene | None:
    if isinstance(subject, MCTS):
        return MctsStory(subject).tree(0, clickable=False)
    if subject is None:
        return None
    game, state = subject
    if not is_written_out(game):
        return board(game, state)
    graph = fitted(game, state, None, 500)
    looks = final_looks(game, graph, None, numerals_for(game, graph, None))
    every = {path: [look] for path, look in looks.items()}
    return TreeScene(graph, every, (450, 335), move_names(graph, actions=True)).scene(looks)
