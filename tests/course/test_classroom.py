"""From a class's export and an instructor's game to standings and reports."""

import csv
import json
import os
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from support import ROOT

from gamesearch.cli import main
from gamesearch.course.classroom import archive
from gamesearch.course.classroom.roster import roster
from gamesearch.course.classroom.sources import notebook

GAME = """
from enum import Enum
from gamesearch import MAX, Game

class Step(Enum):
    SHORT, LONG = 1, 2

class Race(Game):
    initial = (0, MAX)
    def player(self, state): return state[1]
    def actions(self, state): return list(Step)
    def result(self, state, action): return state[0] + action.value, state[1].opponent
    def is_terminal(self, state): return state[0] >= 7
    def utility(self, state, player): return -1 if player is state[1] else 1

BASELINES = {"Plod": lambda game, state: Step.SHORT}
"""
FIRST = "def choose_move(game, state):\n    return game.actions(state)[0]\n"
PERFECT = """
from race import Race, Step
from util import left
def choose_move(game, state):
    assert isinstance(game, Race)
    return Step.SHORT if left(state) % 3 == 1 else Step.LONG
"""
CRASH = "def choose_move(game, state):\n    print('<b>at', state[0])\n    return 1 / 0\n"


def book(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


CLASS = {
    "Zoë O'Neil_101_assignsubmission_file_/agent.py": PERFECT,
    "Zoë O'Neil_101_assignsubmission_file_/util.py": "def left(state): return 7 - state[0]",
    "Zoë O'Neil_101_assignsubmission_onlinetext_/onlinetext.html": "Hello",
    "liwei_2002_55501_agent.py": "raise SystemExit",
    "liwei_LATE_2002_55599_agent-1.py": "from util import choose_move",
    "liwei_2002_55502_util.py": "x = 1",
    "liwei_LATE_2002_55600_util-1.py": FIRST,
    "=cmd_0303_55503_work.ipynb": book("%matplotlib inline\nn = 0", "while True: pass", FIRST),
    "crash_4004.py": CRASH,
    "Essay Only_505_assignsubmission_file_/essay.pdf": "%PDF",
    "typo_6006_55504_agent.py": "def choose_move(:",
    "__MACOSX/._crash_4004.py": "\0",
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("race.py").write_text(GAME)


def export(files, name="class.zip", top="CS1 Project/"):
    with ZipFile(name, "w", ZIP_DEFLATED) as zipped:
        for path, text in files.items():
            zipped.writestr(top + path, text)
    return name


def standings():
    rows = csv.DictReader(Path("standings.csv").read_text("utf-8-sig").splitlines())
    return {row["name"]: row for row in rows}


def test_from_a_messy_zip_to_reports_and_a_resubmission(capsys, no_process_left):
    command = (
        "tournament class.zip --game race.py:Race --games 2 --seconds 5 --log log --openings 0"
    )
    export(CLASS)
    assert main(command.split()) == 0
    out, err = capsys.readouterr()
    assert "4 of 6 students entered" in out and "12 games to play" in out
    assert "6 of 12 games ended in a forfeit, by crash_4004" in out
    assert "only essay.pdf" in err and "SyntaxError" in err
    table = standings()
    assert list(table)[3:] == ["crash"] and table["Zoë O'Neil"]["id"] == "'101"
    assert table["'=cmd"]["id"] == "'0303" and table["liwei"]["forfeits"] == "0"
    report = Path("standings-reports/crash_4004/report.txt").read_text("utf-8")
    assert "(agent.py, line 3: return 1 / 0)" in report and "<b>at 0" in report
    assert "gs-view" in Path("standings-reports/liwei (2002)/lost-game.html").read_text("utf-8")
    assert "Not entered" in Path("standings-reports/typo (6006)/report.txt").read_text("utf-8")

    before = Path("log").read_bytes()
    export(CLASS | {"crash_4004-1.py": FIRST})
    assert main([*command.split(), "--force"]) == 0
    assert Path("log").read_bytes().startswith(before)
    _, *new = map(json.loads, Path("log").read_bytes()[len(before) :].splitlines())
    assert len(new) == 6 and all("crash_4004" in (row["first"], row["second"]) for row in new)
    assert "6 of 12 games came from the log" in capsys.readouterr().out
    assert standings()["crash"]["forfeits"] == "0"


def test_a_released_folder_of_scripts(capsys, no_process_left):
    files = {
        "Zoë, B.PY": FIRST.replace("\n", "\r\n").encode("utf-8-sig"),
        "team-1.py": b"from _shared import choose_move",
        "_shared.py": FIRST.encode(),
        "old.py": ("# café\n" + FIRST).encode("cp1252"),
        "late.py.txt": FIRST.encode(),
    }
    if sys.platform == "linux":
        files[os.fsdecode(b"caf\xe9.py")] = FIRST.encode()
    Path("in").mkdir()
    for name, data in files.items():
        Path("in", name).write_bytes(data)
    command = [
        "tournament",
        "in",
        "--game=race.py:Race",
        "--format",
        "baselines",
        "--games=1",
        "--seconds=5",
    ]
    assert main(command) == 0
    assert set(standings()) - {"caf?"} == {"Zoë, B", "team-1", ""}
    err = capsys.readouterr().err
    assert "old.py is not saved as UTF-8" in err and "late.py.txt" in err and "Forfeit" not in err
    assert main(command) == 1 and "--force" in capsys.readouterr().err


def test_lesson_11_is_both_the_game_and_an_entry(capsys):
    lesson = ROOT / "notebooks/11_your_own_game.ipynb"
    export({"a_1001_20001_11_your_own_game.ipynb": lesson.read_bytes()}, top="")
    command = ["tournament", "class.zip", f"--game={lesson}:Kalah", "--format=baselines"]
    assert main([*command, "--dry-run"]) == 0
    out = capsys.readouterr().out
    assert "In: a (1001)" in out and "40 games to play" in out
    assert not Path("standings.csv").exists()


@pytest.mark.parametrize(
    "path, name, number, own",
    [
        ("Ann Lee_17_assignsubmission_file/src/a.py", "Ann Lee", "17", "src/a.py"),
        ("Ann Lee_17_assignsubmission_file_my_agent.py", "Ann Lee", "17", "my_agent.py"),
        ("leeann_late_123_456789_my_agent-2.py", "leeann", "123", "my_agent.py"),
        ("lee_ann_20261234_agent (1).ipynb", "lee_ann", "20261234", "agent.ipynb"),
        ("ann_20261234-1/helper.py", "ann", "20261234", "helper.py"),
        ("ann/agent.py", "ann", "", "agent.py"),
        ("agent_2.py", "agent_2", "", "agent_2.py"),
    ],
)
def test_names_in_exports(path, name, number, own):
    (student, _), _ = roster(archive.files_in(Path(export({path: "", "zz.py": ""}))))
    assert (student.name, student.id, str(student.uploads[0].path)) == (name, number, own)


def test_only_what_the_agent_needs_is_taken_from_a_notebook():
    cells = [
        "import math, os\n!pip install x\nW = {}; game = slow()",
        "for k in range(3):\n    W[k] = math.pi\nplay(game)",
        "this is not Python",
        "@cache\ndef score(game): return W[0]",
        "def choose_move(game, state): return score(game)\nprint(choose_move(game, 0))",
    ]
    source = notebook(book(*cells).encode(), "x").defining("choose_move")
    assert all(part in source for part in ("import math", "W = {}", "W[k]", "@cache"))
    assert not any(part in source for part in ("slow", "play", "print", "pip"))


@pytest.mark.parametrize(
    "files, options, reason",
    [
        ({"../a.py": FIRST}, "", "leads outside"),
        ({"a/..\\..\\b.py": FIRST}, "", "leads outside"),
        ({"C:/a.py": FIRST}, "", "leads outside"),
        ({"/a.py": FIRST}, "", "leads outside"),
        ({"a.py": "#" * 2_000_000}, "", "unpacks to more"),
        ({}, "--game race.py:Step", "raised TypeError"),
        ({}, "--game race.py:Nope", "no Game called"),
        ({}, "--game race.py", "FILE.py:Class"),
        ({}, "--game broken.py:Race", "breaks a rule"),
        ({}, "--game tictactoe --openings [[[0,0],[0,0]]]", "opening 1: move 2"),
        ({}, "--openings [[os]]", "takes a number"),
    ],
)
def test_refusals(capsys, monkeypatch, files, options, reason):
    monkeypatch.setattr(archive, "MAX_BYTES", 1_000_000)
    Path("broken.py").write_text(GAME.replace("else 1", "else 5"))
    assert main(["tournament", export(files, top=""), *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line


def test_the_manuals_recipe_for_grades(capsys):
    export(
        {"student/agent.py": PERFECT, "student/util.py": "left = lambda s: 7 - s[0]"}, top="class/"
    )
    ZipFile("class.zip").extractall()
    options = "--game race.py:Race --format baselines --games 2 --seconds 5 --openings 0"
    assert main(["tournament", "class", *options.split()]) == 0
    page = (ROOT / "docs/teaching.md").read_text("utf-8")
    capsys.readouterr()
    exec("#" + page.split("```python\n# grade.py")[1].split("```")[0], {})
    grade = json.loads(capsys.readouterr().out)
    assert grade["score"] == 66.7 and "Won 1, drew 0 and lost 1" in grade["output"]


def test_of_two_agents_the_later_upload_is_entered(capsys):
    uploads = {"a_111_20002_new.py": FIRST, "a_111_20001_old.py": FIRST, "b.py": FIRST}
    assert main(["tournament", export(uploads), "--dry-run"]) == 0
    assert "20002_new.py (in place of a_111_20001_old.py)" in capsys.readouterr().out
