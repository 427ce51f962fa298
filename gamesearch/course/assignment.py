"""Make an nbgrader source notebook from a lesson's exercises and their solutions.

In a lesson, `setup` tags the imports and `exercise-N` tags exercise N's text, stub and check.
In its solutions, `solution-N` tags the answer.
"""

import ast
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CODE_POINTS, WRITTEN_POINTS = 10, 5
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


def assignment(lesson: Path) -> str:
    """The source notebook, as JSON."""
    book = nbformat.read(lesson, 4)
    if not _tagged(book, "exercise-1"):
        raise ValueError(f"{lesson.name} has no exercises")
    answers = nbformat.read(lesson.parent / "solutions" / lesson.name, 4)
    title = book.cells[0].source.splitlines()[0]
    cells = [_cell(new_markdown_cell(f"{title}: exercises"), "title")]
    cells += [_cell(new_code_cell("\n".join(c.source for c in _tagged(book, "setup"))), "setup")]
    number = 1
    while exercise := _tagged(book, f"exercise-{number}"):
        solution = "\n\n".join(cell.source for cell in _tagged(answers, f"solution-{number}"))
        cells += _question(f"q{number}", exercise, solution)
        number += 1
    notebook = new_notebook(cells=cells, metadata={"kernelspec": book.metadata.kernelspec})
    return nbformat.writes(notebook)


def _tagged(book: Any, tag: str) -> list[Any]:
    return [cell for cell in book.cells if tag in cell.metadata.get("tags", ())]


def _question(name: str, exercise: list[Any], solution: str) -> list[Any]:
    cells = [_cell(new_markdown_cell(exercise[0].source), name + "-text")]
    if len(exercise) == 1:
        answer = new_markdown_cell(f"{BEGIN}\n{solution}\n{END}")
        return [*cells, _cell(answer, name, solution=True, points=WRITTEN_POINTS)]
    stub, test = (cell.source for cell in exercise[1:])
    test = f"report = {test}\ndisplay(report)\nround({CODE_POINTS} * report.score, 2)"
    return [
        *cells,
        _cell(new_code_cell(fill_in(stub, solution)), name + "-answer", solution=True),
        _cell(new_code_cell(test), name, points=CODE_POINTS),
    ]


def _cell(cell: Any, name: str, solution: bool = False, points: int = 0) -> Any:
    cell.id = name
    cell.metadata["nbgrader"] = {
        "schema_version": 3,
        "grade_id": name,
        "solution": solution,
        "grade": points > 0,
        "locked": not solution,
        "task": False,
    } | ({"points": points} if points else {})
    return cell


def fill_in(stub: str, solution: str) -> str:
    """The stub, with each `raise NotImplementedError` replaced by that function's real body."""
    lines = solution.splitlines()
    bodies: dict[str, str] = {}
    for node in ast.walk(ast.parse(solution)):
        if isinstance(node, ast.FunctionDef):
            start = node.body[0].end_lineno if ast.get_docstring(node) else node.lineno
            bodies.setdefault(node.name, "\n".join(lines[start : node.end_lineno]).strip("\n"))

    def body(match: re.Match[str]) -> str:
        name = re.findall(r"def (\w+)", stub[: match.start()])[-1]
        return f"{match[1]}{BEGIN}\n{bodies[name]}\n{match[1]}{END}"

    return re.sub(r"( +)raise NotImplementedError.*", body, stub)
