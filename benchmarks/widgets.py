"""The steppers in JupyterLab, in Chromium, from a key or a click to a changed picture."""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
from matplotlib.figure import Figure

from .timing import race

SETUP = "from gamesearch import *\nfrom gamesearch.games import *\nfrom gamesearch.viz import *"
VIEWS = {
    "search, 40 nodes": "step_search(trace(alphabeta, TreeGame.random(3, 3, seed=0)))",
    "search, 127 nodes": "step_search(trace(alphabeta, TreeGame.random(2, 6, seed=0)))",
    "MCTS, Connect Four": "step_mcts(ConnectFour(), iterations=200)",
}
# From the event's own time stamp until the new picture is in the page and has been laid out.
WATCH = """view => {
    window.times = [];
    let began;
    for (const kind of ["keydown", "click"])
        view.addEventListener(kind, event => began = event.timeStamp, true);
    new MutationObserver(() => {
        view.querySelector("svg").getBBox();
        if (began) times.push(performance.now() - began);
        began = 0;
    }).observe(view, {attributeFilter: ["data-step"]});
}"""


def stepper() -> Iterator[str]:
    from playwright.sync_api import sync_playwright

    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from in_lab import FLAGS, chromium, press, serve

    peer = 1000 * race(_redraw)[0]
    yield f"networkx draws the 40 nodes as a PNG in {peer:.0f} ms"
    with sync_playwright() as playwright, TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        with serve(browser, Path(home)) as lab:
            for number, (name, code) in enumerate(VIEWS.items()):
                lab.run(f"{number}.ipynb", SETUP, code)
                view = lab.view(code)
                view.evaluate(WATCH)
                view.focus()
                times = _times(lab, lambda: lab.page.keyboard.press("ArrowRight"), 60, 150)
                yield f"{name}, a key: {_summary(times)}, {peer / median(times):.0f}x networkx"
            yield f"+100 iterations: {_summary(_times(lab, lambda: press(view, '+100'), 15, 1000))}"


def _redraw() -> None:
    graph, figure = nx.balanced_tree(3, 3), Figure(figsize=(10, 4))
    nx.draw_networkx(graph, nx.bfs_layout(graph, 0), ax=figure.subplots())
    figure.savefig(BytesIO(), format="png")


def _times(lab: Any, act: Any, repeats: int, pause: int) -> list[float]:
    lab.page.evaluate("times = []")
    for done in range(1, repeats + 1):
        act()
        lab.page.wait_for_function(f"times.length >= {done}")
        lab.page.wait_for_timeout(pause)
    return lab.page.evaluate("times")


def _summary(times: list[float]) -> str:
    return f"median {median(times):.1f} ms, slowest {max(times):.0f} ms"


BENCHMARKS = [stepper]
