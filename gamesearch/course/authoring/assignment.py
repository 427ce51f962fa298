"""Make an nbgrader source notebook from a lesson's exercises and their solutions.

In a lesson, `setup` tags the imports, and `exercise-N` tags exercise N's text, its stub, the call
of `check`, and any other code that it needs. `solution-N` tags the answer, in the same notebook
or in the one of the same name in `solutions/` beside it. An exercise with a cell tagged
`all-or-nothing` gives no partial credit, as where students are handed code that nearly works.

nbgrader gives a test cell all its points unless it raises, or ends in a number. So each part of a
check has a cell that raises, and points are only in the metadata, where an instructor edits them.
"""

import ast
import json
import re
from pathlib import Path
from textwrap import dedent, indent
from typing import Any, NamedTuple

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..checks.checking import find_exercise

CODE_POINTS, WRITTEN_POINTS = 10, 5
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
IMPORT = "from gamesearch.course import check  # Again, in case an answer has reused the name."


class Question(NamedTuple):
    """One exercise. `answer` is its stub with the solution filled in, and `call` checks it."""

    name: str
    text: str
    given: list[str]  # Other code.
    answer: str
    call: ast.Call | None
    all_or_nothing: bool = False


def assignment(lesson: Path, points: float = CODE_POINTS) -> str:
    """The source notebook, as JSON. A code exercise is worth `points`."""
    if not 0 < points <= 1000:
        raise ValueError(f"points must be more than 0 and at most 1,000, not {points:g}")
    book, beside = _read(lesson), lesson.parent / "solutions" / lesson.name
    solutions = book.cells + (_read(beside).cells if beside.is_file() else [])
    tags = {tag for cell in book.cells for tag in _tags(cell)}
    numbers = sorted(int(tag[9:]) for tag in tags if re.fullmatch("exercise-[0-9]+", tag))
    if not numbers:
        raise ValueError(f"{lesson.name} has no exercises: tag their cells exercise-1, exercise-2")
    questions = [_question(number, book.cells, solutions) for number in numbers]
    # An instructor's checks come before any answer, so that no answer can change their names.
    checks = [code for question in questions for code in question.given if "Exercise(" in code]
    setup = [cell.source for cell in _tagged(book.cells, "setup") if cell.cell_type == "code"]
    first = next((cell.source for cell in book.cells if cell.cell_type == "markdown"), "")
    title = first.splitlines()[0] if first.startswith("#") else f"# {lesson.stem}"
    cells = [_cell(new_markdown_cell(f"{title}: exercises"), "title")]
    cells.append(_cell(new_code_cell("\n".join(setup)), "setup"))
    cells += [_cell(new_code_cell(code), f"check-{i}") for i, code in enumerate(checks, 1)]
    for question in questions:
        given = [code for code in question.given if code not in checks]
        cells += _cells(question._replace(given=given), cells, points, lesson)
    kernel = book.metadata.get("kernelspec") or {"name": "python3", "display_name": "Python 3"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def _read(path: Path) -> Any:
    try:
        return nbformat.reads(json.dumps(json.loads(path.read_bytes())), 4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is not a Jupyter notebook") from None


def _tags(cell: Any) -> list[str]:
    return [re.sub(r"[ _]", "-", tag.strip().lower()) for tag in cell.metadata.get("tags", ())]


def _tagged(cells: list[Any], tag: str) -> list[Any]:
    return [cell for cell in cells if tag in _tags(cell)]


def _question(number: int, cells: list[Any], solutions: list[Any]) -> Question:
    own = [c for c in _tagged(cells, f"exercise-{number}") if f"solution-{number}" not in _tags(c)]
    text = "\n\n".join(cell.source for cell in own if cell.cell_type == "markdown")
    codes = [cell.source for cell in own if cell.cell_type == "code" and cell.source.strip()]
    calls = {code: call for code in codes if (call := _check_in(code))}
    kind = "code" if calls else "markdown"
    answers = [c.source for c in _tagged(solutions, f"solution-{number}") if c.cell_type == kind]
    stubs = [code for code in codes if BEGIN in code or "raise NotImplementedError" in code]
    if len(calls) > 1 or len(stubs) != len(calls) or calls.keys() & stubs:
        raise ValueError(
            f"exercise {number} needs one cell with a stub that raises NotImplementedError, and "
            "another that ends in check(...); or neither, for a written answer"
        )
    if not answers and not (stubs and BEGIN in stubs[0]):
        raise ValueError(f"exercise {number} has no solution: tag a {kind} cell solution-{number}")
    solution = "\n\n".join(answers)
    given = [code for code in codes if code not in stubs and code not in calls]
    if not calls:
        return Question(f"q{number}", text, given, f"{BEGIN}\n{solution}\n{END}", None)
    ((code, call),) = calls.items()
    if lead := "\n".join(code.splitlines()[: call.lineno - 1]).strip():
        given.append(lead)
    answer = stubs[0] if BEGIN in stubs[0] else fill_in(stubs[0], solution)
    all_or_nothing = bool(_tagged(own, "all-or-nothing"))
    return Question(f"q{number}", text, given, answer, call, all_or_nothing)


def _check_in(code: str) -> ast.Call | None:
    """The call of `check` that a cell ends in."""
    try:
        last: Any = ast.parse(code).body[-1]
    except (SyntaxError, IndexError):
        return None
    call = getattr(last, "value", None)
    is_check = isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] == "check"
    return call if is_check and len(call.args) == 2 else None  # type: ignore[union-attr]


def _cells(question: Question, earlier: list[Any], points: float, lesson: Path) -> list[Any]:
    name, text, given, answer, call, all_or_nothing = question
    cells = [_cell(new_markdown_cell(text), name + "-text")]
    cells += [_cell(new_code_cell(code), f"{name}-given-{i}") for i, code in enumerate(given, 1)]
    if call is None:
        return [
            *cells,
            _cell(new_markdown_cell(answer), name, solution=True, points=WRITTEN_POINTS),
        ]
    cells.append(_cell(new_code_cell(answer), name + "-answer", solution=True))
    own_work = ", ".join(map(ast.unparse, call.keywords)) or "own_work=True"
    report = f"{name}_report"
    line = f"{report} = check({', '.join(map(ast.unparse, call.args))}, {own_work})"
    cells.append(_cell(new_code_cell(f"{IMPORT}\n\n{line}\n{report}"), name + "-check"))
    if isinstance(which := call.args[0], ast.Constant):
        parts = list(find_exercise(str(which.value)).parts)
    else:
        parts = _parts_by_running([*earlier, *cells], report, lesson)
    tests = [f"{report}.require({part!r})" for part in parts]
    if all_or_nothing:
        tests = ["\n".join(tests)]
    for number, (test, share) in enumerate(zip(tests, _shares(points, len(tests)), strict=True), 1):
        cells.append(_cell(new_code_cell(test), f"{name}-part-{number}", points=share))
    return cells


def _parts_by_running(cells: list[Any], report: str, lesson: Path) -> list[str]:
    """The parts of an instructor's own exercise. Their solution has to pass it."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    last = f"assert {report}.passed, {report}\nimport json\nprint(json.dumps(list({report}.marks)))"
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    book = new_notebook(cells=[new_code_cell(source) for source in [*sources, last]])
    try:
        NotebookClient(book, resources={"metadata": {"path": lesson.parent}}).execute()
    except CellExecutionError as error:
        problem = f"{error.ename}: {error.evalue}"
        raise ValueError(f"with its own solutions, {lesson.name} stops at {problem}") from None
    return json.loads(book.cells[-1].outputs[-1].text)


def _shares(points: float, parts: int) -> list[float]:
    """Nearly equal shares, in quarters where they allow it, so that they add up exactly."""
    unit = 0.25 if points % 0.25 == 0 and points >= parts / 4 else points / parts
    each, extra = divmod(round(points / unit), parts)
    return [unit * (each + 1)] * extra + [unit * each] * (parts - extra)


def _cell(cell: Any, name: str, solution: bool = False, points: float = 0) -> Any:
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
    """The stub, with each `raise NotImplementedError` replaced by that function's real body.

    Whatever else the solution defines goes inside that body, where students will not see it.
    """
    try:
        lines, module, stubs = solution.splitlines(), ast.parse(solution), ast.parse(stub)
    except SyntaxError as error:
        raise ValueError(f"a stub or its solution is not plain Python: {error}") from None
    bodies: dict[str, str] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = node.body[bool(ast.get_docstring(node)) and len(node.body) > 1]
            text = "\n".join(lines[first.lineno - 1 : node.end_lineno])
            bodies.setdefault(node.name, " " * first.col_offset + text[first.col_offset :])

    known = {getattr(node, "name", None) or ast.dump(node) for node in stubs.body}
    extra = [n for n in module.body if (getattr(n, "name", None) or ast.dump(n)) not in known]
    helpers = "".join(ast.unparse(node) + "\n" for node in extra if not isinstance(node, ast.Expr))

    def body(match: re.Match[str]) -> str:
        name = ["", *re.findall(r"def (\w+)", stub[: match.start()])][-1]
        if name not in bodies:
            raise ValueError(f"the solution has no function {name!r}, which its stub has")
        return indent(f"{BEGIN}\n{helpers}{dedent(bodies[name])}\n{END}", match[1])

    return re.sub(r"([ \t]+)raise NotImplementedError.*", body, stub)
