import re

import pytest
import styles
from PIL import Image
from support import TEXTBOOK, Countdown

import gamesearch as gs
from gamesearch import MCTS, MIN, alphabeta, trace, viz
from gamesearch.arena import agent, random_agent, tournament
from gamesearch.course import practice
from gamesearch.games import ConnectFour, Isolation, Ledge, Nim, Pig, TicTacToe, TreeGame


def captions(stepper):
    return [stepper._say(step) for step in range(stepper.last + 1)]


@pytest.mark.parametrize(
    "search", [alphabeta, styles.pair, styles.one_function, styles.children_first]
)
def test_the_stepper_explains_the_cut(search):
    stepper = viz.step_search(trace(search, TreeGame(TEXTBOOK)))
    story = captions(stepper)
    stepper.go(story.index("2 ≤ α = 3, so MAX will never come here: skip the other 2 children."))
    assert "α = 3" in stepper.details.value and "v = 2" in stepper.details.value
    assert re.search("▶.*(break|return)", stepper.details.value)
    assert "value is 3" in story[-1] and "7 leaves examined and 2 leaves pruned" in story[-1]


def test_negamax_is_recognised_and_told_from_maxs_side():
    def mine(game, state):
        return gs.negamax(game, state)

    story = captions(viz.step_search(trace(mine, TreeGame([[3, 12], [2, 4]]))))
    assert "MIN's first option gives 3, so v = 3." in story
    assert "−" not in "".join(story).replace("−∞", "")


def test_a_childs_score_called_v_is_not_the_running_value():
    def hard(game, state, alpha=-99, beta=99):
        if game.is_terminal(state):
            return game.utility(state, gs.MAX)
        for action in game.actions(state):
            v = hard(game, game.result(state, action), alpha, beta)
            alpha, beta = (alpha, min(beta, v)) if state.player is MIN else (max(alpha, v), beta)
        return beta if state.player is MIN else alpha

    story = captions(viz.step_search(trace(hard, TreeGame([[3, 12], [4, 5]]))))
    assert "The child gives 12, no better for MIN than 3, so v stays." in story


def test_a_selection_that_is_not_the_best_is_pointed_out():
    class Contrary(MCTS):
        def choose(self, node):
            return min(node.children, key=lambda child: self.score(node, child))

    for searcher in MCTS, Contrary:
        story = "".join(captions(viz.step_mcts(Nim(), searcher=searcher, iterations=9)))
        assert ("passing over a better score" in story) == (searcher is Contrary)


def test_a_proven_move_is_labelled_for_whoever_made_it():
    history = viz.step_mcts(Nim(17), prove=True, iterations=99)._history
    labels = [
        (node.state[0], past[-1].proven) for node, past in history._stats.items() if node.parent
    ]
    assert {(stones % 4 == 0, label) for stones, label in labels if label} <= {
        (True, "wins"),
        (False, "loses"),
    }
    assert history.stats(history.root, 999).proven == "wins"


@pytest.mark.parametrize("game", [Nim(13), Ledge(), TicTacToe()], ids=repr)
def test_a_proof_shows_at_once_on_every_node_with_that_state(game):
    history = viz.step_mcts(game, prove=True)._history
    for step in range(1, 1000):
        step = history.reach(step)
        for node in history._stats:
            proven = node.state in history.search.proofs
            assert bool(history.stats(node, step).proven) == proven


def test_going_back_restores_the_picture():
    for stepper in viz.step_search(trace(alphabeta, TreeGame(TEXTBOOK))), viz.step_mcts(Nim()):
        pictures = [stepper.go(step) or stepper.picture for step in (3, 4, 500, 4, 3)]
        assert pictures == pictures[::-1] and len(set(pictures)) == 3


def test_chance_large_trees_and_failed_searches_can_be_stepped():
    dice = viz.step_search(trace(gs.expectiminimax, TreeGame.parse("((0.9: 4, 0.1: -6) 2)")))
    assert "This outcome adds 0.1 × −6 to the average, so v = 3 so far." in captions(dice)
    with pytest.raises(ValueError) as caught:
        trace(gs.minimax, TicTacToe(), max_nodes=300)
    stepper = viz.step_search(caught.value.trace)
    for step in 100, stepper.last:
        stepper.go(step)
    assert "error" in stepper.caption


def test_a_typo_keeps_the_last_tree():
    stepper = viz.type_a_tree()
    (box, search), problem = stepper.controls.children[1].children, stepper.controls.children[2]
    before, box.value = stepper.picture, "((1 2) <b"
    search.click()
    assert "column 9" in problem.value and stepper.picture == before
    stepper.go(20)
    box.value = "(1 2)"
    search.click()
    assert (problem.value, stepper.step) == ("", 0) and "value is 2" in captions(stepper)[-1]


@pytest.mark.parametrize("options", [{}, {"expansion": "all"}, {"prove": True}], ids=str)
@pytest.mark.parametrize("game", [TicTacToe(), Pig(10), Ledge(), Countdown()], ids=repr)
def test_the_mcts_stepper_runs_uct(game, options):
    stepper, search = (
        viz.step_mcts(game, iterations=60, seed=4, **options),
        MCTS(game, seed=4, **options),
    )
    assert search.run(iterations=60) == gs.uct(game, iterations=60, seed=4, **options)
    history, step = stepper._history, stepper.step
    history.reach(step + 100)  # What comes later must not leak back.
    pairs = [(history.root, search.root)]
    for shown, real in pairs:
        assert history.stats(shown, step)[1:3] == (real.visits, real.total)
        pairs += zip(history.children(shown, step), real.children, strict=True)
    for back, phase in enumerate(["backpropagation", "simulation", "expansion", "selection"]):
        stepper.go(step - back)
        assert phase in stepper.caption


def test_a_playout_may_end_at_a_proven_state():
    game = Nim(30)
    history = viz.step_mcts(game, iterations=20, prove=True)._history
    for step, (_, end) in history.playouts.items():
        assert history.search.proofs[end][0] == history.steps[step].utility
        assert end[0] <= history.steps[step].node.state[0]


def test_the_playout_shown_is_the_one_played():
    game = ConnectFour()
    history = viz.step_mcts(game, iterations=20)._history
    for step, (actions, end) in history.playouts.items():
        path = [node.action for node in history.steps[step].node.lineage()[-2::-1]]
        assert game.play([*path, *actions]) == end and game.is_terminal(end)
        assert game.utility(end, gs.MAX) == history.steps[step].utility


def test_a_students_subclass_and_its_errors():
    class Optimist(MCTS):
        def simulate(self, node):
            return 1 if self.root.visits < 2 else 1 / 0

    stepper = viz.step_mcts(Nim(), searcher=Optimist, iterations=5)
    assert stepper.step == 10 and "ZeroDivisionError" in stepper.caption


def test_changing_c_reruns_to_the_same_step():
    stepper = viz.step_mcts(TicTacToe(), iterations=50)
    before, stepper.c.value = stepper.picture, 0
    assert (stepper.step, stepper.search.c) == (200, 0) and stepper.picture != before


def test_export(tmp_path):
    for name, stepper in ("a", viz.type_a_tree("(1 2)")), ("b", viz.step_mcts(Nim())):
        stepper.save(tmp_path / f"{name}.pdf", range(4))
        stepper.save(tmp_path / f"{name}.gif", range(4))
        assert b"/Count 4" in (tmp_path / f"{name}.pdf").read_bytes()
        with Image.open(tmp_path / f"{name}.gif") as gif:
            assert gif.n_frames == 4
        with pytest.raises(FileExistsError):
            stepper.save(tmp_path / f"{name}.pdf")


def test_play_undo_hint_and_sides():
    game = Nim(5)
    match = viz.play_against(game, agent(alphabeta), hint=alphabeta)
    match.hint()
    assert [b.description for b in match._moves.children] == ["1  [1]", "2  [−1]", "3  [−1]"]
    match.click(2)
    assert "The agent wins" in match.message
    match.click(1)
    match.undo()
    assert match.state == game.initial
    match.side.value = MIN
    assert match.state == (4, MIN)


@pytest.mark.parametrize(
    "game", [TicTacToe(), ConnectFour(), Isolation(4, 4), Pig(10), Ledge()], ids=repr
)
def test_any_game_can_be_played_to_the_end(game):
    match = viz.play_against(game, random_agent())
    match.hint()
    while not game.is_terminal(match.state):
        match.click(game.actions(match.state)[-1])
    assert re.search("win|draw", match.message)


def test_clicks_out_of_turn_do_nothing_and_agents_may_fail():
    def meddler(game, state):
        match.click((2, 2))
        return game.actions(state)[0]

    match = viz.play_against(TicTacToe(), meddler)
    match.click((1, 1))
    assert match.state == "O...X...."
    match = viz.play_against(TicTacToe(), lambda *_: "nonsense", side=MIN)
    assert "illegal move" in match.message


def test_a_beginner_can_beat_the_lowest_level():
    match, wins = viz.play_against(TicTacToe(), agent(alphabeta), level="beginner"), 0
    for _ in range(10):
        match.new_game()
        for cell in ((r, c) for r in range(3) for c in range(3)):
            match.click(cell)
        wins += "You win" in match.message
    assert wins >= 3


def test_explore_redraws():
    panel = viz.explore(lambda stones=3: viz.draw_board(Nim(stones)), stones=(1, 9, 1))
    before, panel.controls.children[1].children[0].value = panel.picture, 7
    assert panel.picture != before


@pytest.mark.parametrize("equality", [True, False])
def test_practice_marks_each_node(equality):
    sheet = practice(seed=3, cut_on_equality=equality)
    for path, name in sheet._names.items():
        sheet.pruned[name].value = path not in sheet._answers and path[:-1] in sheet._answers
        if name in sheet.values and path in sheet._answers:
            sheet.values[name].value = f" ≤ {sheet._answers[path]}"
    assert not any(sheet.mark().values())
    sheet.values["B"].value, sheet.pruned["D1"].value = "99", True
    assert [name for name, verdict in sheet.mark().items() if verdict] == ["B", "D1"]


def test_replay_and_heat_map():
    results = tournament(
        Nim(5), {"$a^$": agent(alphabeta), "<b>": random_agent()}, games=4, opening=0
    )
    stepper = viz.replay(results)
    stepper.go(stepper.last)
    assert "$a^$ wins" in stepper.caption and "<b>" not in stepper._sentence.value
    assert viz.style.png(viz.plot_heat_map(results).figure)
