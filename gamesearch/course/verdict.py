"""What one part of a check reports, and the errors that all checks explain alike."""

import dis
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import isclose
from numbers import Real
from typing import Any

from ..arena.process import explain
from ..games.tree_nodes import Subtree
from ..tracing.watch import OverBudget

Part = Iterator["Verdict | str"]  # A string says what is about to be tried, in case it hangs.
Check = list[Part]
NO_RETURN = "a `return` is missing"
ERRORS = {  # Words in one of Python's messages, and what they usually mean here.
    "NoneType": NO_RETURN,
    "Result.__init__": "a Result needs both fields, by name: Result(action=..., value=...)",
    "Result": "a Result is neither a number nor a pair: read its .value or its .action",
}


@dataclass(frozen=True)
class Verdict:
    """One part of a check. `problem` is empty if it passed."""

    part: str
    problem: str = ""
    tree: Subtree | None = None
    views: dict[str, Any] = field(default_factory=dict)  # How to mark the tree.


class Wrong(Exception):
    """The function is wrong, in the way that the message says."""

    def __init__(self, problem: str, cause: str = "") -> None:
        super().__init__(f"{problem}. Likely cause: {cause}" if cause else problem)


def attempt(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call a student's code, turning what goes wrong into advice."""
    try:
        return function(*arguments, **options)
    except (NotImplementedError, Wrong):
        raise
    except (RecursionError, OverBudget):
        raise Wrong("it never stops: check the base case, and that each call goes deeper") from None
    except (Exception, SystemExit) as error:
        causes = [cause for sign, cause in ERRORS.items() if sign in str(error)]
        raise Wrong(f"it {explain(error)}", *causes[:1]) from None


def number(answer: Any) -> float:
    if answer is None:
        raise Wrong("it returned None", NO_RETURN)
    if not isinstance(answer, Real):
        raise Wrong(f"it gave {answer!r} where a number was expected")
    return float(answer)


def close(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)


def is_empty(function: Any) -> bool:
    """Whether a function's body is only `pass`, `...` or a docstring."""
    ops = {op.opname for op in dis.Bytecode(function)} if hasattr(function, "__code__") else {""}
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    trivial = ops <= {"RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST"}
    return trivial and all(c is None or isinstance(c, str) for c in constants)


def part(name: str, test: Callable[..., None], *arguments: Any) -> Part:
    """Run one test, which raises Wrong if it finds a fault."""
    yield name
    try:
        test(*arguments)
        yield Verdict(name)
    except Wrong as wrong:
        yield Verdict(name, f"Wrong: {wrong}.")
    except NotImplementedError:
        yield Verdict(name, "Not attempted.")
