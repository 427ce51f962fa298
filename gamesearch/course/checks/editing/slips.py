"""Find a slip by trying small edits of the student's own code until every case passes."""

import re
from collections.abc import Callable, Container
from itertools import groupby
from time import process_time
from typing import Any

from ....tracing import source
from ..exercise import Case
from ..findings import Quote, Slip
from ..meter import Arc, Failure
from ..origins import statements
from .edits import NO_TEST, OTHER_FUNCTION, Edit
from .variants import Piece, Variants

MOST = 2  # Slips that are offered, where they are as likely as each other.
# There are so many such edits that they are tried later.
COMMONEST = "a name", "what is used", OTHER_FUNCTION
# A statement can often be moved to make up for a fault elsewhere, so only a suspect one is.
MOVES = "the order of the statements", "whether it belongs before the loop"
REMOVALS = "whether it belongs here", "how it leaves the loop"
Changes = list[tuple[Piece, Edit]]


class SlipFinder:
    """`fails(case, answer)` tries one case on a short budget, and `examine(make)` tries all.

    `covered` holds the steps that `examine` last ran. The search ends at the CPU time `stop`.
    """

    def __init__(
        self,
        variants: Variants,
        case: Case,
        fails: Callable[[Case, Any], Failure | None],
        examine: Callable[[Callable[[], Any]], Failure | None],
        covered: set[Arc],
        stop: float,
    ) -> None:
        self.variants, self.fails, self.examine = variants, fails, examine
        self.telling = [case]  # Cases that have caught a variant out, and may catch others.
        self.halfway: list[Changes] = []  # Edits that mend the first case, but not every case.
        self.switched_off: list[Slip] = []
        self.near: Changes = []
        self.ran: set[tuple[str, int]] = set()
        self.covered = covered
        self.stop = stop

    def find(self, lines: set[tuple[str, int]], suspects: set[int], exits: bool) -> list[Slip]:
        """The slips of the likeliest sort that has any. `lines` ran in the failing case.

        Where there are several, those among `suspects`, which led to the wrong step, come first.
        Without `exits`, cutoffs are left alone: pruning less can hide a wrong choice of move.
        An edit that only switches some code off is the last resort, since what is wrong may be
        in what that code is given.
        """
        self.ran = lines
        near = [change for change in self.variants.edits if _is_near(change, lines)]
        near = sorted((c for c in near if exits or not _guards_an_exit(c)), key=_likelihood)
        near = [c for c in near if c[1].kind not in MOVES or c[1].line in suspects]
        self.near = near
        for _, group in groupby(near, key=_likelihood):
            changes = sorted(group, key=lambda change: change[1].line not in suspects)
            found = self._mends([[change] for change in changes])
            if found := found or self._mends(self._pairs(), first_only=True):
                return [s for s in found if suspects & {q.line for q in s.quotes}] or found
        return self.switched_off[:1]

    def _pairs(self) -> list[Changes]:
        """A slip made twice, as in both halves of a search: a halfway edit, and one like it."""
        firsts = [changes[0] for changes in self.halfway if len(changes) == 1]
        self.halfway = []
        return [
            [first, second]
            for first in firsts
            for second in self.near
            if first[1].is_echoed_by(second[1])
        ]

    def _mends(self, candidates: list[Changes], first_only: bool = False) -> list[Slip]:
        found: dict[Any, Slip] = {}
        for changes in candidates:
            lines = tuple(sorted({edit.line for _, edit in changes}))
            if process_time() > self.stop or len(found) == (1 if first_only else MOST):
                break
            if (changes[0][0], lines) not in found and self._passes(changes):
                quotes = {piece.quote(edit.line): None for piece, edit in changes}
                if silenced := self._silenced(*changes[0]):
                    self.switched_off.append(Slip(silenced, changes[0][1].kind, switches_off=True))
                else:
                    found[changes[0][0], lines] = Slip(list(quotes), changes[0][1].kind)
        return list(found.values())

    def _silenced(self, piece: Piece, edit: Edit) -> list[Quote]:
        """A test that the variant just tried lacks, or an early exit that it no longer takes."""
        file = piece.code.co_filename
        if edit.kind == NO_TEST:
            return [piece.quote(edit.line)]
        if edit.kind in MOVES and re.match(r"if \S+ in ", piece.quote(edit.line).text):
            return [piece.quote(edit.line)]  # A look-up that comes too late is not used.
        if edit.kind == OTHER_FUNCTION:  # The call may now go round a look-up.
            ran = (piece.quote(line) for name, line in sorted(self.ran) if name == file)
            if look_ups := [quote for quote in ran if re.match(r"if \S+ (not )?in ", quote.text)]:
                return look_ups[:1]
        arcs = [(a, b) for name, a, b in self.covered if name == file]
        reached, text = {b for _, b in arcs}, source(piece.code, edit.line)
        one_way = len({b for a, b in arcs if a == edit.line}) == 1
        if text.startswith("if ") and text.endswith(":") and one_way:
            return [piece.quote(edit.line)]
        for line in sorted(line for name, line in self.ran if name == file):
            statement, text = statements(file).get(line), piece.quote(line).text
            if statement and statement.guard and text.startswith(("break", "return")):
                removed = line == edit.line and edit.kind in REMOVALS
                if removed or line not in reached:
                    return [piece.quote(statement.guard), piece.quote(line)]
        return []

    def _passes(self, changes: Changes) -> bool:
        for number, case in enumerate(self.telling):
            answer = self.variants.make(changes)
            if answer is None or self.fails(case, answer):
                if number:
                    self.halfway.append(changes)
                return False
        if failure := self.examine(lambda: self.variants.make(changes)):
            self.telling.append(failure.case)
            self.halfway.append(changes)
        return failure is None


def _likelihood(change: tuple[Piece, Edit]) -> tuple[int, bool]:
    return change[1].tier, change[1].kind in COMMONEST


def _guards_an_exit(change: tuple[Piece, Edit]) -> bool:
    piece, edit = change
    first, second = source(piece.code, edit.line), source(piece.code, edit.line + 1)
    return first.startswith("if ") and (first.endswith("break") or second == "break")


def _is_near(change: tuple[Piece, Edit], lines: Container[tuple[str, int]]) -> bool:
    """Whether an edit could alter the failing run. Defaults and globals run no line."""
    piece, edit = change
    if piece.is_outside_the_body(edit) or edit.field in ("body", "orelse"):
        return True
    return any((piece.code.co_filename, edit.line + near) in lines for near in (0, -1, -2))
