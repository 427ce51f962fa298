"""The Python source in a script or a notebook."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import decode_source
from symtable import symtable
from typing import NamedTuple

WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +([\w-]+\.py) *\n(.*)", re.DOTALL)


def script(data: bytes, name: str) -> str:
    try:
        if b"\0" not in data:
            return decode_source(data)
    except (SyntaxError, UnicodeError):
        pass
    raise ValueError(f"{name} is not saved as UTF-8, so Python cannot run it")


class Notebook(NamedTuple):
    """`written` holds the files that its %%writefile cells write."""

    cells: list[str]
    written: dict[str, str]

    def defining(self, *names: str) -> str:
        """The statements that these names depend on, in order. Its experiments are left out."""
        statements = list(_statements(self.cells))
        needed = {*names, "*"}
        kept: set[int] = set()
        while new := {i for i, (node, _) in enumerate(statements) if needed & _sets(node)} - kept:
            kept |= new
            needed |= {name for i in new for name in _reads(statements[i][0])}
        return "\n".join(statements[i][1] for i in sorted(kept)) + "\n"


def notebook(data: bytes, name: str) -> Notebook:
    try:
        cells = json.loads(data)["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(f"{name} is not a notebook that Jupyter could open") from None
    written = {found[1]: found[2] for cell in code if (found := WRITEFILE.fullmatch(cell))}
    return Notebook(code, written)


def _statements(cells: Iterable[str]) -> Iterator[tuple[ast.stmt, str]]:
    """A cell that cannot be parsed could not have been run either."""
    from IPython.core.inputtransformer2 import TransformerManager

    for cell in cells:
        with suppress(SyntaxError, ValueError):
            text = TransformerManager().transform_cell(re.sub(r"\A\s*%%(time|capture).*", "", cell))
            symtable(text, "cell", "exec")
            for node in ast.parse(text).body:
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
                lines = "\n".join(text.split("\n")[first - 1 : node.end_lineno])
                whole = lines if hasattr(node, "body") else ast.get_source_segment(text, node)
                yield node, whole or ""


def _sets(node: ast.AST) -> set[str]:
    """The global names that a statement binds, or changes in place."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(node, ast.ImportFrom) and node.module == "__future__":
        return {"*"}
    if isinstance(node, ast.Lambda | ast.comprehension) or _is_main_guard(node):
        return set()
    if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(node, ast.Tuple):
        return _root(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):  # weights.append(3)
        return _root(node.value.func) if isinstance(node.value.func, ast.Attribute) else set()
    return {name for child in ast.iter_child_nodes(node) for name in _sets(child)}


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _reads(node: ast.stmt) -> set[str]:
    """The global names that it uses. A function's own variables are not among them."""
    top = symtable(ast.unparse(node), "cell", "exec")
    scopes, names = [top], set()
    for scope in scopes:  # The list grows as it is read.
        scopes += scope.get_children()
        used = (symbol for symbol in scope.get_symbols() if symbol.is_referenced())
        names |= {symbol.get_name() for symbol in used if scope is top or symbol.is_global()}
    return names
