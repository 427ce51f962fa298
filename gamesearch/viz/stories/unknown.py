"""A search of a tree with an unknown leaf, which ends on the answer for every x."""

from collections.abc import Sequence
from dataclasses import replace

from ...textbook.answers import range_table
from ...textbook.unknown import Path, Range, exact
from ...tracing import Trace
from .frame import Frame, Note, Row, Table
from .search import SearchStory


class UnknownStory(SearchStory):
    def __init__(self, trace: Trace, unknown: Path, ranges: Sequence[Range]) -> None:
        super().__init__(trace)
        x = exact(dict(trace.state.nodes())[unknown].value)
        headings, *cells = range_table(trace.state, unknown, ranges)
        rows = (Row(row, span.holds(x)) for row, span in zip(cells, ranges, strict=True))
        self.answer: list[Table | Note] = [Table(headings, tuple(rows))]
        if any("[" in row[-1] for row in cells):
            self.answer.append(Note("[2,1] is the first child of the root's second child."))

    def frame(self, step: int) -> Frame:
        frame = super().frame(step)
        return replace(frame, details=self.answer) if step == len(self.events) else frame
