"""Step through a traced search."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from ...games import TreeGame
from ...search.alphabeta import alphabeta
from ...tracing import Trace, trace
from ..stories.search import SearchStory
from .controls import Button
from .stepper import Stepper


def step_search(trace: Trace) -> Stepper:
    """A view that replays a search: the tree so far, α, β and v, the code, and the reason."""
    if not isinstance(trace, Trace):
        raise TypeError("step_search takes a trace: step_search(trace(alphabeta, game))")
    return SearchStepper(SearchStory(trace))


def type_a_tree(
    text: str = "((3 12 8) (2 4 6) (14 5 2))",
    searcher: Callable[..., Any] = alphabeta,
    **options: Any,
) -> Stepper:
    """`step_search`, with a box to type any tree into. `options` go to `trace`."""
    return TypingStepper(text, searcher, options)


class SearchStepper(Stepper):
    _title, _stage_height, _side = "Search stepper", 350, "36%"


class TypingStepper(SearchStepper):
    """`text` is the box. `code` is a line that opens this view again, on the tree that it shows."""

    _needs_kernel = "type another tree"

    def __init__(self, text: str, searcher: Callable[..., Any], options: dict[str, Any]) -> None:
        self._searcher, self._options = searcher, options
        story = self._story_of(text)
        self.text = w.Textarea(text, placeholder="Type a tree")
        self.code = w.Text(self._line(text), description="To keep it:", disabled=True)
        super().__init__(story, [self.text, Button("Search this tree", self._search), self.code])
        self._when(self.text, self._search)

    def _story_of(self, text: str) -> SearchStory:
        """The search, or as much of it as ran before an error."""
        game = TreeGame.parse(text)
        try:
            return SearchStory(trace(self._searcher, game, **self._options))
        except Exception as error:
            if not hasattr(error, "trace"):
                raise
            return SearchStory(error.trace)

    def _search(self) -> None:
        with self._reporting():
            story = self._story_of(self.text.value)
            self.code.value, self._problem = self._line(self.text.value), ""
            self._tell(story)

    def _line(self, text: str) -> str:
        tree = repr(" ".join(text.split()) if "#" not in text else text)
        arguments = [tree] if self._searcher is alphabeta else [tree, _name(self._searcher)]
        arguments += [f"{name}={_name(value)}" for name, value in self._options.items()]
        if any(argument.endswith("?") for argument in arguments[1:]):
            return f"TreeGame.parse({tree})"
        return f"type_a_tree({', '.join(arguments)})"


def _name(thing: Any) -> str:
    """How code would refer to an argument, or "?" if it has no name."""
    name = getattr(thing, "__name__", "?") if callable(thing) else repr(thing)
    return "?" if "<" in name else name
