"""A few figures, pinned as images. To accept a change, look at it, then run this file."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support import TEXTBOOK

from gamesearch import alphabeta, expectiminimax, trace, viz
from gamesearch.games import ConnectFour, Isolation, Nim, TicTacToe, TreeGame

FOLDER = Path(__file__).parent / "baselines"
FOUR, NOUGHTS, KNIGHTS = ConnectFour(), TicTacToe(), Isolation(5, 6)
DICE = TreeGame.parse("((0.5: (2 4), 0.5: (7 4)) (0.25: (6 0), 0.75: (5 8)))")
FIGURES = {
    "pruned": lambda: viz.draw_tree(trace(alphabeta, TreeGame(TEXTBOOK))),
    "chance": lambda: viz.draw_tree(trace(expectiminimax, DICE)),
    "boards": lambda: viz.draw_tree(Nim(4, 2), boards=True, horizon=2),
    "connect_four": lambda: viz.draw_board(FOUR, FOUR.from_moves("44453552")),
    "tictactoe": lambda: viz.draw_board(NOUGHTS, NOUGHTS.parse("XXO O.. ...")),
    "isolation": lambda: viz.draw_board(KNIGHTS, KNIGHTS.play([(2, 2), (0, 5), (4, 3), (1, 3)])),
}


def image(name):
    FIGURES[name]().figure.savefig(file := BytesIO(), format="png")
    return Image.open(file).convert("RGB")


def blurred(picture):
    """Blurring forgives the pixel or so by which font engines differ."""
    return np.asarray(picture.convert("RGB").filter(ImageFilter.GaussianBlur(3)), dtype=float)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_looks_as_it_did(name):
    with Image.open(FOLDER / f"{name}.png") as pinned:
        now = image(name)
        assert now.size == pinned.size
        assert np.abs(blurred(now) - blurred(pinned)).max() < 45


if __name__ == "__main__":
    for name in FIGURES:
        image(name).quantize(128).save(FOLDER / f"{name}.png", optimize=True)
