"""What a view shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..scene.geometry import Scene

Message = tuple[Any, ...]  # The name of what to do, then its arguments: text and numbers only.


@dataclass(frozen=True)
class Link:
    """What a shape or a button does, as its `action`.

    A click goes to `step`, or else sends `message` to the kernel. Pointing shows `card`.
    """

    label: str
    step: int | None = None
    message: Message | None = None
    card: tuple["Block", ...] = ()


@dataclass(frozen=True)
class Note:
    text: str
    strong: bool = False


@dataclass(frozen=True)
class Buttons:
    links: tuple[Link, ...]


class Row(NamedTuple):
    cells: tuple[str, ...]
    marked: bool = False
    link: Link | None = None


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Listing:
    """Source code, and the index of the line that is running."""

    source: str
    line: int


@dataclass(frozen=True)
class Stages:
    """A few names in a row, with the current one lit."""

    names: tuple[str, ...]
    current: str


@dataclass(frozen=True)
class Film:
    """A scene that is reached by playing through earlier ones. On paper, only the last shows."""

    scenes: tuple[Scene, ...]
    milliseconds: int


Block = Scene | Film | Note | Buttons | Table | Listing | Stages


@dataclass(frozen=True)
class Frame:
    caption: str
    picture: Block | None
    details: Sequence[Block] = ()


class Story(Protocol):
    """Frames numbered from 0."""

    def reach(self, step: int) -> int:
        """This step if there is one, and otherwise the last."""

    def frame(self, step: int) -> Frame: ...
