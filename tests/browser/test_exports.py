"""Saved pages and slides, with no kernel and no network."""

import nbconvert
import pytest
from in_lab import LAPTOP, press, words
from support import ROOT, TEXTBOOK, variant

from gamesearch import alphabeta, trace, viz
from gamesearch.games import Nim, TreeGame


@pytest.fixture
def visit(browser):
    context = browser.new_context(viewport=LAPTOP, offline=True)

    def open_file(path):
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()


def test_a_saved_search_steps(visit, tmp_path):
    viz.step_search(trace(alphabeta, TreeGame(TEXTBOOK))).save(tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    view = page.locator(".gs-view")
    assert view.bounding_box()["height"] == LAPTOP["height"] and "≤2" not in words(view)
    page.keyboard.press("End")
    assert "≤2" in words(view) and "the value is 3" in view.inner_text()
    page.emulate_media(color_scheme="dark")
    assert view.evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(17, 17, 17)"


def test_a_file_of_some_steps_moves_among_them(visit, tmp_path):
    viz.step_mcts(Nim()).save(tmp_path / "a.html", steps=[4, 12, 40])
    view = visit(tmp_path / "a.html").locator(".gs-view")
    seen = []
    for button in "Forward", "Forward", "Forward", "Back", "Start":
        press(view, button)
        seen.append(words(view)[0])
    assert seen == ["N=3", "N=10", "N=10", "N=3", "N=1"]
    assert "holds steps 4, 12, 40" in view.inner_text()


def test_users_text_stays_text(visit, tmp_path):
    nasty = "</script><i>$x$"
    game = variant(describe=lambda *_: nasty, actions=lambda *_: [nasty])
    viz.step_search(trace(alphabeta, game)).save(tmp_path / "a.html")
    view = visit(tmp_path / "a.html").locator(".gs-view")
    press(view, "Forward")
    assert nasty in words(view) and nasty in view.locator(".gs-caption").inner_text()
    assert view.page.locator("i").count() == 0


@pytest.mark.parametrize("kind", ["html", "slides"])
def test_a_converted_lesson_steps(visit, tmp_path, kind):
    lesson = ROOT / "notebooks" / "03_alpha_beta.ipynb"
    page, _ = nbconvert.get_exporter(kind)().from_filename(str(lesson))
    (tmp_path / "a.html").write_text(page, "utf-8")
    view = visit(tmp_path / "a.html").locator(".gs-view").first
    press(view, "Forward")
    assert "α=−∞" in words(view) and "≤2" not in words(view)
    view.page.keyboard.press("End")
    assert "≤2" in words(view)
