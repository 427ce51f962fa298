import csv
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from support import ROOT

from gamesearch.cli import main
from gamesearch.course import check

LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))[1:]
LOOP = """
def limited(game, state, depth, evaluate):
    while True:
        try:
            pass
        except:
            pass
"""


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_source_notebook_holds_working_solutions(tmp_path, lesson):
    assert main(["assignment", lesson, str(tmp_path)]) == 0
    cells, names = (
        nbformat.read(tmp_path / lesson, 4).cells,
        {"__name__": "__main__", "display": repr},
    )
    assert all(
        "BEGIN SOLUTION" in c.source and len(c.source) > 99
        for c in cells
        if c.metadata.nbgrader.solution
    )
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        exec(cell.source, names)
        assert not cell.metadata.nbgrader.grade or names["report"].passed
    assert names["check"] is check


def test_through_nbgrader(tmp_path):
    pytest.importorskip("nbgrader")

    def nbgrader(*arguments):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # For alembic.
        env = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1", "PATH": path}
        subprocess.run(
            [sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True, env=env
        )

    name = "04_evaluation.ipynb"
    assert main(["assignment", "4", str(tmp_path / "source" / "ps")]) == 0
    nbgrader("generate_assignment", "ps")
    answers = {
        cell.id: cell.source for cell in nbformat.read(tmp_path / "source/ps" / name, 4).cells
    }
    changes = {
        "right": {},
        "partly": {"q2-answer": answers["q2-answer"].replace("squash(lead)", "lead")},
        "looping": {"q3-answer": LOOP},
    }
    for student, change in changes.items():
        book = nbformat.read(tmp_path / "release/ps" / name, 4)
        for cell in (cell for cell in book.cells if cell.id.endswith("-answer")):
            assert "SOLUTION" not in cell.source and "NotImplementedError" in cell.source
            cell.source = (answers | change)[cell.id]
        (folder := tmp_path / "submitted" / student / "ps").mkdir(parents=True)
        nbformat.write(book, folder / name)
    nbgrader("autograde", "ps")
    nbgrader("export")
    grades = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    assert {row["student_id"]: float(row["score"]) for row in grades} == {
        "right": 30,
        "partly": 25,
        "looping": 20,
    }
