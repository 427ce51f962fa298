from contextlib import suppress
from itertools import product
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import trees

from gamesearch import solve
from gamesearch.games import Chance, ConnectFour, Ledge, Max, TicTacToe, TreeGame


@pytest.mark.parametrize(
    "text",
    [
        "[[3, -12], [inf, 4.5], 7]",
        "((3 -12) (∞ 4.5) 7)",
        "{<3; −12>; {+Inf;4.5;};7,}",
        "\ufeff((3\u00a0–12)\r\n (infinity\u20094.5)\r\n 7)\r\n",
        "'((3 -12) (inf 4.5) 7)'",
        "```\ntree = [[3, -12], [inf, 4.5], 7]\n```",
        "“[[3, -12], [inf, 4.5], 7].”",
        "(3, − 1\u200b2) (∞, 9/2) 7",
        "# week 3\nMAX（min(3，-12), MIN[∞ 45e-1], ７）",
    ],
)
def test_trees_as_people_type_them(text):
    assert TreeGame.parse(text).initial == TreeGame([[3, -12], [inf, 4.5], 7]).initial


@pytest.mark.parametrize(
    "text",
    ["Max(Chance((0.9, 4), (0.1, -6)), 2)", "((0.9: 4, 0.1: -6) 2)", "[chance(90%:4 1/10:−6), 2]"],
)
def test_chance_text(text):
    assert TreeGame.parse(text).initial == TreeGame(Max(Chance((0.9, 4), (0.1, -6)), 2)).initial


@pytest.mark.parametrize(
    "text, message",
    [
        (" ", "empty"),
        ("((1 2) (3 4)", "line 1, column 1: .* never closed"),
        ("(1 2)\n (3 4]", "line 2, column 6"),
        ("(1 x)", "column 4.*'x'"),
        ("(1 ())", "column 4.*empty"),
        ("(1,,2)", "missing"),
        ("(3-5)", "'3-5'"),
        ("(1.2.3)", "'1.2.3'"),
        ("(nan 1)", "'nan'"),
        ("(1,5 2,5)", "decimal comma"),
        ("(1,5; 2)", "decimal comma"),
        ("[1,000, 2]", "ambiguous"),
        ("(1'500 2)", "column 3"),
        ("(1/0)", "zero"),
        ("(0.5: 1, 0.4: 2)", "sum to 0.9"),
        ("(1.5: 1, -0.5: 2)", "negative"),
        ("(0.5: 1, 2)", "every child"),
        ("1: 2", "brackets"),
        ("__import__('os')", "expected a number"),
        ("(" * 5000, "100 levels"),
        ("1:" * 5000, "100 levels"),
        ("1 " * 100_000, "limit"),
        ("9" * 50_000 + "x", "expected a number"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_trees(text, message):
    with pytest.raises(ValueError, match=message):
        TreeGame.parse(text)


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="levels"):
        TreeGame(loop)


@given(trees(chance=True))
def test_trees_round_trip(nested):
    tree = TreeGame(nested).initial
    assert TreeGame.parse(repr(tree)).initial == tree


@given(st.text("()[]<>,;:/%.-−+e0129 \n|XO_∞") | st.text())
def test_any_text_gives_a_result_or_one_line(text):
    for read in (
        TreeGame.parse,
        TicTacToe().parse,
        ConnectFour().parse,
        ConnectFour().from_moves,
        Ledge,
    ):
        try:
            assert read(text) is not None
        except ValueError as error:
            assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize(
    "text",
    [
        "XO. ... ..X",
        "xo_/___/__x",
        "XO------X",
        "xo-\r\n---\r\n--x\r\n",
        "XO.|...|..X",
        "XO. … ..X",
        '"XO. ... ..X"',
        "X O . . . . . . X",
        "\ufeff X | O |   \n---+---+---\n   |   |   \n---+---+---\n   |   | X ",
        "X|O|\n-----\n||\n-----\n||X",
        "┌─┬─┬─┐\n│X│O│ │\n│ │ │ │\n│ │ │X│\n└─┴─┴─┘",
        "X\tO\t\r\n\t\t\r\n\t\tX\r\n",
        "```\n\tXO.\n\t...\n\t..X\n```",
        "0 1 2\nX O .\n. . .\n. . X",
        "X\tO\t.\n.\t.\t.\n.\t.\tX",
    ],
)
def test_boards_as_people_type_them(text):
    assert TicTacToe().parse(text) == "XO......X"


def test_exactly_the_reachable_boards_are_accepted():
    for game, cells in (TicTacToe(), 9), (ConnectFour(3, 3, 3), 9):
        accepted = set()
        for marks in product("XO.", repeat=cells):
            with suppress(ValueError):
                accepted.add(game.parse("".join(marks)))
        assert accepted == set(solve(game))


@pytest.mark.parametrize(
    "read, text, message",
    [
        (TicTacToe().parse, "XO. .Q. ...", "row 2, cell 2"),
        (TicTacToe().parse, "XO. .. ...", "row 2 has 2"),
        (TicTacToe().parse, "XO. ...", "2 rows"),
        (ConnectFour(2, 2, 2).parse, "X. ..", "floating"),
        (ConnectFour().from_moves, "4403", "move 3 is 0"),
        (ConnectFour().from_moves, "1111111", "move 7 .* full"),
        (ConnectFour().from_moves, "12121212", "move 8 .* over"),
        (ConnectFour().from_moves, "44a", "number 3"),
        (Ledge, "0110", "exactly one gold"),
        (Ledge, "0132", "cell 2"),
    ],
)
def test_bad_boards(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    "form", ["{}{}{}", " {} {}\u00a0{}\r\n", "[{}, {}, {}]", "\ufeff'{};{};{}'"]
)
def test_move_strings_and_rows(form):
    assert ConnectFour().from_moves(form.format(4, 4, 5)) == ConnectFour().play([3, 3, 4])
    assert Ledge(form.format(0, 2, 1)).initial == Ledge([0, 2, 1]).initial


def test_wide_boards_read_two_digit_columns():
    game = ConnectFour(6, 12)
    assert game.from_moves("11 1") == game.play([10, 0])
