"""What a check observed, in a form that can leave its process."""

import linecache
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple


class Quote(NamedTuple):
    """A line of the student's code. `text` is empty if Python does not have the source."""

    function: str
    line: int
    text: str

    def __str__(self) -> str:
        where = f"line {self.line}" + (f", in {self.function}" if self.function else "")
        return f"{where}:  {self.text}" if self.text else where


def quote(code: CodeType, line: int) -> Quote:
    name = code.co_qualname.replace(".<locals>", "").split(".<")[0].rpartition(".")[2]
    return Quote(name.strip("<>"), line, linecache.getline(code.co_filename, line).strip())


class Moment(NamedTuple):
    """A line that has just run, with the variables after it, and what it returned if it did."""

    code: CodeType
    line: int
    variables: dict[str, str]
    returned: str | None = None
    place: int = -1  # In the run's whole history.


@dataclass
class Step:
    """The first wrong step, and what to step through to see it: a trace, or the lines that ran."""

    text: str
    quote: Quote | None
    index: int = 0
    trace: Any = None
    moments: list[Moment] = field(default_factory=list)
    picture: Any = None
    state: Any = None  # For a trace: the node at which it went wrong.
    misinformed: bool = False  # Whether that node was given a window that nothing justifies.
    origins: list[Quote] = field(default_factory=list)  # The lines that led to it.


@dataclass
class Slip:
    """Lines that were changed, and what sort of change it was, after which every case passed."""

    quotes: list[Quote]
    kind: str
    switches_off: bool = False  # Whether the change only stopped these lines from running.


@dataclass
class Findings:
    """The evidence about one failure. Whatever was not observed stays empty."""

    problem: str = ""
    case: str = ""
    step: Step | None = None
    slips: list[Slip] = field(default_factory=list)
    likeness: str = ""


class Mark(NamedTuple):
    """A part was "passed", "wrong", "stopped", "unwritten", "borrowed", "unmarked"."""

    verdict: str
    problem: str = ""


class Patience(NamedTuple):
    """CPU seconds for finding a slip. They limit the advice, and never the score."""

    least: float  # For the search itself.
    whole: float  # For the check as a whole, if that leaves the search more.
