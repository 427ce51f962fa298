from itertools import combinations

import pytest
from support import TEXTBOOK, Countdown, variant

import gamesearch as gs
from gamesearch import alphabeta, trace, viz
from gamesearch.games import ConnectFour, Isolation, Ledge, Nim, Pig, TicTacToe, TreeGame
from gamesearch.heuristics import isolation_mobility, pig_lead
from gamesearch.viz.style import png

BOARD = TicTacToe()
TREES = {
    "textbook": lambda: viz.draw_tree(trace(alphabeta, TreeGame(TEXTBOOK))),
    "one leaf": lambda: viz.draw_tree(trace(alphabeta, TreeGame(3))),
    "uneven": lambda: viz.draw_tree(
        trace(alphabeta, TreeGame.parse("(1 (-200 (3 4.25) 5) ((6)) -inf)"))
    ),
    "3^3": lambda: viz.draw_tree(trace(alphabeta, TreeGame.random(3, 3, seed=0))),
    "2^6": lambda: viz.draw_tree(trace(alphabeta, TreeGame.random(2, 6, seed=0))),
    "4^6": lambda: viz.draw_tree(trace(alphabeta, TreeGame.random(4, 6, seed=0))),
    "chain": lambda: viz.draw_tree(trace(alphabeta, Countdown(60))),
    "wide": lambda: viz.draw_tree(
        trace(alphabeta, Isolation(), depth=2, evaluate=isolation_mobility)
    ),
    "dice": lambda: viz.draw_tree(trace(gs.star1, Pig(), depth=2, evaluate=pig_lead), horizon=2),
    "boards": lambda: viz.draw_tree(
        trace(alphabeta, BOARD, BOARD.parse("XOX .O. .X.")), boards=True
    ),
    "a whole game": lambda: viz.draw_tree(ConnectFour()),
}


def labels(ax):
    return [text for text in ax.texts if text.get_text().strip()]


@pytest.fixture(params=[False, True], ids=["laptop", "projector"])
def either_size(request):
    viz.projector(request.param)
    yield
    viz.projector(False)


@pytest.mark.parametrize("draw", TREES.values(), ids=TREES)
def test_labels_never_overlap(draw, either_size):
    ax = draw()
    assert png(ax.figure).startswith(b"\x89PNG")
    boxes = {t: t.get_window_extent().padded(-2) for t in labels(ax) if t.get_text() != "⋯"}
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []


def test_the_textbook_marks():
    ax = TREES["textbook"]()
    assert {"≤2", "α=3", "β=∞", "MAX", "MIN", "14"} <= {text.get_text() for text in labels(ax)}
    assert len(ax.lines[0].get_xdata()) == 2  # Two cut marks.


def test_a_large_tree_owns_up_to_its_summary():
    assert any("more nodes were visited" in text.get_text() for text in labels(TREES["4^6"]()))


def test_probabilities_label_their_edges():
    ax = viz.draw_tree(TreeGame.parse("((1/3: 7, 2/3: 8) (0.25: 7, 0.75: 8))"))
    assert {"1/3", "2/3", "0.25", "0.75"} <= {text.get_text() for text in labels(ax)}


@pytest.mark.parametrize(
    "game", [BOARD, ConnectFour(), Isolation(), Nim(), Ledge(), Pig(), Countdown()], ids=repr
)
def test_boards_show_the_state(game):
    moved = game.play(["roll", 6] if isinstance(game, Pig) else game.actions(game.initial)[:1])
    assert png(viz.draw_board(game).figure) != png(viz.draw_board(game, moved).figure)


def test_users_text_stays_text():
    nasty = r"<b>$\nonsense{$"
    game = variant(describe=lambda *_: nasty, actions=lambda *_: [nasty])
    assert png(viz.draw_tree(game, boards=True, title=nasty).figure)
    assert png(viz.plot_lines({nasty: {1: 1}, "_b": {1: 2}}, nasty, nasty).figure)
    assert "<b>" not in viz.show_table([{nasty: nasty}])._repr_html_()
    stepper = viz.step_search(trace(alphabeta, game))
    stepper.go(stepper.last)
    assert "<b>" not in stepper._sentence.value + stepper.details.value


def test_source_is_the_real_source():
    assert repr(viz.show_source(alphabeta, "max_value")).startswith("def max_value(")
    assert "ucb1(" in repr(viz.show_source(gs.MCTS, "score"))


def test_costs_count_nodes():
    costs = viz.measure_depths(gs.minimax, ConnectFour(), depths=[1, 3], evaluate=lambda *_: 0)
    assert [(c["nodes"], c["leaves"]) for c in costs.values()] == [(8, 7), (400, 343)]
    assert viz.plot_costs({"minimax": costs})[1].get_yscale() == "log"
