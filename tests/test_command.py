import pytest
from support import brute

from gamesearch import alphabeta, trace
from gamesearch.cli import main
from gamesearch.course.authoring.exam import exam_trees
from gamesearch.course.checks.stock.oracle import pruned_search


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name, start", [("a.pdf", b"%PDF"), ("b/a.SVG", b"<?xml"), ("a.png", b"\x89PNG")]
)
@pytest.mark.parametrize("style", ["blank", "solved", "pruned"])
def test_tree(tmp_path, name, start, style):
    assert main(["tree", "((3 12) (0.5: 2, 0.5: 4))", "-o", name, "--style", style]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_tree_draws_as_the_typed_one(tmp_path, encoding):
    (tmp_path / "t.txt").write_bytes("((3 –12)\r\n(2 4))\r\n".encode(encoding))
    assert (
        main(["tree", "t.txt", "-o", "a.png"])
        == main(["tree", "[[3,-12],[2,4]]", "-o", "b.png"])
        == 0
    )
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


@pytest.mark.parametrize(
    "command, reason",
    [
        ("tree (1,2 -o a.png", "never closed"),
        ("tree missing.txt -o a.png", "no file"),
        ("tree (1,2) -o a.docx", ".pdf, .svg or .png"),
        ("tree (1,2) -o mine.png", "exists"),
        ("exam --deep --depth 3", "at least 4"),
        ("exam --cutoffs 9", "too rare"),
        ("exam -n 99999999", "1,000"),
        ("exam --branching 6 --depth 5", "do not fit"),
        ("assignment 42 out", "no lesson"),
        ("assignment 00 out", "no exercises"),
        ("tournament nowhere", "not a folder"),
        ("tournament . --log a.csv -o a.csv", "different files"),
        ("exam --cutoffs=-1", "from 0"),
        ("tree . -o a.png", "no file"),
        ("tournament .", "two agents"),
        ("lab mine.png --copy-only", "mine.png"),
    ],
)
def test_mistakes_get_one_line(tmp_path, capsys, command, reason):
    (tmp_path / "mine.png").write_text("mine")
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line and (tmp_path / "mine.png").read_text() == "mine"


def test_lab_copies_without_overwriting(tmp_path):
    (mine := tmp_path / "02_minimax.ipynb").write_text("my work")
    assert main(["lab", ".", "--copy-only"]) == 0
    assert (tmp_path / "00_start_here.ipynb").exists() and not (tmp_path / "solutions").exists()
    assert main(["lab", ".", "--copy-only", "--solutions"]) == 0
    assert (tmp_path / "solutions" / mine.name).exists() and mine.read_text() == "my work"


@pytest.mark.parametrize("depth, cutoffs, deep", [(3, 2, False), (4, 3, True)])
def test_exam_trees_are_alike(depth, cutoffs, deep):
    games = exam_trees(12, 2, depth, cutoffs, deep, False, seed=1)
    assert [g.initial for g in games] == [
        g.initial for g in exam_trees(12, 2, depth, cutoffs, deep, False, 1)
    ]
    assert len({game.initial for game in games}) == 12
    for game in games:
        run = trace(alphabeta, game)
        assert len({path[:-1] for path in run.pruned}) == cutoffs
        assert [brute(game, child) for child in game.initial.children].count(run.result.value) == 1
        assert (len(pruned_search(game.initial, lost="deep")) > len(run.visited)) == deep


@pytest.mark.parametrize("options", ["", "--deep", "--chance", "--chance --cutoffs 1"])
def test_exam_pdfs(tmp_path, options):
    assert main(["exam", "-n", "2", *options.split()]) == 0
    assert all(
        b"/Count 2" in (tmp_path / "exam" / name).read_bytes()
        for name in ("sheets.pdf", "keys.pdf")
    )
