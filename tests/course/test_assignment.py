import csv
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import ROOT

from gamesearch.cli import main

LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))[1:]
LOOP = """
def limited(game, state, depth, evaluate):
    while True:
        try:
            pass
        except:
            pass
"""
STOCK = """
def limited(game, state, depth, evaluate):
    return alphabeta(game, state, depth=depth, evaluate=evaluate)
"""
OWN = [
    ("markdown", "", "# Week 3"),
    (
        "code",
        "setup",
        "from gamesearch.course import Exercise, check\nfrom gamesearch.games import Nim",
    ),
    ("markdown", "exercise-1", "Return a winning move in Nim, or None."),
    (
        "code",
        "exercise-1",
        'def winning(game, state):\n    """A move."""\n    raise NotImplementedError',
    ),
    (
        "code",
        "exercise-1",
        "def won(answer):\n"
        "    'piles that are won'\n"
        "    assert all(answer(Nim(n), Nim(n).initial) == n % 4 for n in (1, 2, 7))\n"
        "def lost(answer):\n"
        "    assert answer(Nim(8), Nim(8).initial) is None, 'A pile of 8 is lost.'\n"
        "nim = Exercise('nim', [won, lost])",
    ),
    ("code", "exercise-1", "check(nim, winning)"),
    ("code", "solution-1", "CYCLE = 4\ndef winning(game, state): return state[0] % CYCLE or None"),
]


def write(path, cells):
    make = {"code": new_code_cell, "markdown": new_markdown_cell}
    made = [make[kind](text, metadata={"tags": tag.split()}) for kind, tag, text in cells]
    nbformat.write(new_notebook(cells=made), path)
    return str(path)


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_source_notebook_holds_working_solutions(tmp_path, lesson):
    assert main(["assignment", lesson, str(tmp_path), "--points", "12"]) == 0
    cells, names = nbformat.read(tmp_path / lesson, 4).cells, {"__name__": "__main__"}
    answers = [cell for cell in cells if cell.metadata.nbgrader.solution]
    assert all("BEGIN SOLUTION" in cell.source and len(cell.source) > 99 for cell in answers)
    code = [cell for cell in cells if cell.cell_type == "code"]
    for cell in code:
        exec(cell.source, names)  # A part's cell raises unless it passed.
    checked = sum(cell.id.endswith("-check") for cell in code)
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in code) == 12 * checked > 0


@pytest.mark.parametrize(
    "cells, reason",
    [
        (OWN[:2], "has no exercises"),
        (OWN[:-1], "tag a code cell solution-1"),
        (OWN[:3] + OWN[4:], "a stub that raises"),
        ([*OWN[:-1], ("code", "solution-1", "def other(): pass")], "no function 'winning'"),
        ([*OWN[:-1], ("code", "solution-1", "def winning(g, s): return 1")], "own solutions"),
    ],
)
def test_a_notebook_that_cannot_be_set_says_why(tmp_path, capsys, cells, reason, impatient):
    assert main(["assignment", write(tmp_path / "03_mine.ipynb", cells), str(tmp_path / "ps")]) == 1
    assert reason in capsys.readouterr().err and not (tmp_path / "ps").exists()


def test_a_file_is_never_mistaken_for_a_lesson_or_replaced(tmp_path, capsys):
    assert main(["assignment", str(tmp_path / "03_typo.ipynb"), str(tmp_path)]) == 1
    assert (
        main(["assignment", write(tmp_path / "03_mine.ipynb", OWN), str(tmp_path), "--force"]) == 1
    )
    (tmp_path / "03_cut.ipynb").write_text('{"cells": [')
    assert main(["assignment", str(tmp_path / "03_cut.ipynb"), str(tmp_path / "ps")]) == 1
    said = capsys.readouterr().err
    assert "no lesson" in said and "itself" in said and "not a Jupyter notebook" in said


def test_through_nbgrader(tmp_path):
    pytest.importorskip("nbgrader")

    def nbgrader(*arguments):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # For alembic.
        env = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1", "PATH": path}
        subprocess.run(
            [sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True, env=env
        )

    source, stock, own = tmp_path / "source" / "ps", "04_evaluation.ipynb", "03_mine.ipynb"
    assert main(["assignment", "4", str(source)]) == 0
    assert main(["assignment", write(tmp_path / own, OWN), str(source)]) == 0
    book = nbformat.read(source / stock, 4)
    book.cells = [cell for cell in book.cells if cell.id[:2] in ("se", "q2", "q3")]
    for cell in book.cells:  # The instructor makes one question worth 20, and one worth 5.
        if "points" in cell.metadata.nbgrader:
            cell.metadata.nbgrader.points *= 2 if cell.id.startswith("q2") else 0.5
    nbformat.write(book, source / stock)
    nbgrader("generate_assignment", "ps")
    right = {c.id: c.source for name in (stock, own) for c in nbformat.read(source / name, 4).cells}
    changes = {
        "right": {},
        "partly": {
            "q1-answer": "def winning(game, state): return state[0] % 4",
            "q2-answer": right["q2-answer"].replace("squash(lead)", "lead"),
            "q3-answer": LOOP,
        },
        "shadowing": {
            "q1-answer": "from numpy import *\ndef winning(game, state): return 5",
            "q2-answer": "from numpy import *\ndef open_lines(g, s): raise NotImplementedError",
            "q3-answer": STOCK,
        },
    }
    for student, change in changes.items():
        (folder := tmp_path / "submitted" / student / "ps").mkdir(parents=True)
        for name in stock, own:
            book = nbformat.read(tmp_path / "release/ps" / name, 4)
            for cell in (cell for cell in book.cells if cell.id.endswith("-answer")):
                assert "NotImplementedError" in cell.source
                assert "SOLUTION" not in cell.source and "CYCLE" not in cell.source
                cell.source = (right | change)[cell.id]
            nbformat.write(book, folder / name)
    nbgrader("autograde", "ps")
    nbgrader("export")
    grades = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    scores = {row["student_id"]: float(row["score"]) for row in grades}
    assert scores == {"right": 10 + 20 + 5, "partly": 5 + 10 + 0, "shadowing": 0}
    marked = (tmp_path / "autograded/shadowing/ps" / stock).read_text("utf-8")
    assert "hands the work to the course's own alphabeta" in marked
