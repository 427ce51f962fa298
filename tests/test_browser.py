"""The lessons in real JupyterLab, in a real browser."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from support import ROOT, eventually

LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
# nbval runs the lessons at full size. Here the widgets are on trial, so experiments are cut down.
SMALL = {"GAMES": 2, "TREES": 2, "POSITIONS": 12, "EPISODES": 2, "SEEDS": 1, "EXAMPLES": 1000}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
OPEN = """async path => {
    for (const notebook of [...jupyterapp.shell.widgets("main")]) notebook.dispose();
    await jupyterapp.serviceManager.sessions.shutdownAll();
    await (await jupyterapp.commands.execute("docmanager:open", {path})).context.ready;
}"""
# An error in a widget's callback reaches no cell, so listen to the kernel itself.
LISTEN = """() => {
    window.faults = [];
    window.pending = new Set();
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    kernel.anyMessage.connect((_, {msg: {header, parent_header, content}, direction}) => {
        if (direction == "send" && header.msg_type == "comm_msg") pending.add(header.msg_id);
        if (content.execution_state == "idle") pending.delete(parent_header.msg_id);
        if (header.msg_type == "error") faults.push(content.ename + ": " + content.evalue);
        if (content.name == "stderr") faults.push(content.text);
    });
}"""
TOUCH = """async () => {
    const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
    const controls = [
        ":not(.widget-play, .widget-gridbox) > button", ".widget-gridbox > :first-child",
        "select", "input[type=checkbox]", "input[type=number]", "[role=slider]",
    ].map(kind => ".gs-panel " + kind);
    const found = [...document.querySelectorAll(controls.join())];
    for (const control of found) {
        if (control.matches("select")) control.selectedIndex = control.selectedIndex ? 0 : 1;
        if (control.matches("[type=number]")) control.value = 1;
        if (control.matches("select, [type=number]"))
            control.dispatchEvent(new Event("change", {bubbles: true}));
        else if (control.matches("[role=slider]"))
            control.dispatchEvent(new KeyboardEvent("keydown", {key: "Left", bubbles: true}));
        else control.click();
        do await pause(10); while (pending.size);
    }
    return found.length;
}"""


@pytest.fixture(scope="module")
def browser():
    names = os.environ.get("GAMESEARCH_BROWSER"), "chromium", "google-chrome", "chromium-browser"
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        path = None
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs Playwright, and Chromium on PATH or named by GAMESEARCH_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """`gamesearch lab` on a copy of the course. Yields a function that opens a lesson."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex(16)
    (home / "course").mkdir()
    for name in LESSONS:
        text = (ROOT / "notebooks" / name).read_text("utf-8")
        for setting, value in SMALL.items():
            text = re.sub(f'"{setting} = [0-9_]+', f'"{setting} = {value}', text)
        (home / "course" / name).write_text(text, "utf-8")
    for name, values in SETTINGS.items():
        file = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folders = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "workspaces"}
    options = f"--ip=127.0.0.1 --port={port} --ServerApp.port_retries=0 --no-browser"
    server = subprocess.Popen(
        [sys.executable, "-m", "gamesearch", "lab", home / "course", *options.split()]
        + ["--LabApp.expose_app_in_browser=True"],
        env=os.environ | {k: str(home / v) for k, v in folders.items()} | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )

    def answers():
        with suppress(OSError):
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api").read()

    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.set_default_timeout(90_000)

    def visit(name):
        page.evaluate(OPEN, name)
        idle(page)
        page.evaluate(LISTEN)
        return page

    try:
        assert eventually(answers)
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        idle(page)
        visit.first = page.evaluate("jupyterapp.shell.currentWidget.title.label")
        yield visit
    finally:
        page.close()
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            with suppress(psutil.Error):
                process.kill()
        server.wait()


def idle(page):
    page.wait_for_function(
        f"{KERNEL}?.status == 'idle' && {KERNEL}.connectionStatus == 'connected'"
    )


def cell(page, code):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=code)).last


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def changes_picture(place, action):
    picture = place.locator(".jp-OutputArea img").first
    before = picture.get_attribute("src")
    action()
    assert eventually(lambda: picture.get_attribute("src") != before)


def shows(place, text):
    place.locator(".jp-OutputArea").get_by_text(text).first.wait_for()


def type_a_tree_and_step(page):
    stepper = cell(page, "type_a_tree(")
    for text, outcome in ("((3 12 8) (2 4", "never closed"), ("(5 7)", "Start at the root"):
        stepper.get_by_placeholder("Type a tree").fill(text)
        press(stepper, "Search this tree")
        shows(stepper, outcome)
    press(stepper, "End")
    shows(stepper, "the value is 7")
    stepper.get_by_placeholder("Type a tree").fill("((3 12 8) (2 4 6) (14 5 2))")
    changes_picture(stepper, lambda: press(stepper, "Search this tree"))
    said, readout = [], stepper.locator(".widget-readout")
    while not said or "Done" not in said[-1]:
        before = stepper.locator(".gs-text").first.inner_text()
        press(stepper, "Forward")
        assert eventually(lambda: readout.inner_text() == str(len(said) + 1))
        assert eventually(lambda b=before: stepper.locator(".gs-text").first.inner_text() != b)
        said.append(stepper.locator(".gs-text").first.inner_text())
    assert any("2 ≤ α = 3, so MAX will never come here" in sentence for sentence in said)
    assert "the value is 3" in said[-1] and "2 leaves pruned" in said[-1]
    changes_picture(stepper, lambda: press(stepper, "Back"))
    sheet = cell(page, "practice()")
    changes_picture(sheet, lambda: press(sheet, "Mark"))


def play_connect_four(page):
    match = cell(page, "play_against(")
    squares, status = match.locator(".gs-discs button"), match.locator(".gs-text").first

    def discs():
        return [text.strip() for text in squares.all_inner_texts()]

    while "Your move" in status.inner_text():
        before = discs()
        time.sleep(0.15)  # A quicker click counts as made while the agent was thinking.
        squares.nth(before.index("")).click()
        assert eventually(
            lambda b=before: discs().count("O") > b.count("O") or "win" in status.inner_text()
        )
        assert eventually(lambda: re.search("Your move|win|draw", status.inner_text()))
    assert "The agent wins" in status.inner_text() and discs().count("X") == discs().count("O") >= 4
    press(match, "New game")
    assert eventually(lambda: not any(discs()), 10)


def step_through_the_phases(page):
    stepper = cell(page, "small = step_mcts(")
    for phase in "selection", "expansion", "simulation", "backpropagation":
        changes_picture(stepper, lambda: press(stepper, "Forward"))
        shows(stepper, f"Iteration 8, {phase}")
    press(stepper, "+100")
    shows(stepper, "Iteration 108, backpropagation")
    stepper.locator(".widget-play button").first.click()
    shows(stepper, "Iteration 109, expansion")


def move_the_depth_slider(page):
    slider = cell(page, "explore(")
    changes_picture(slider, lambda: slider.get_by_role("slider").press("ArrowRight"))


STORIES = {
    "03_alpha_beta.ipynb": type_a_tree_and_step,
    "04_evaluation.ipynb": play_connect_four,
    "05_horizon_effect.ipynb": move_the_depth_slider,
    "07_monte_carlo.ipynb": step_through_the_phases,
}


def run(page, command="notebook:run-all-cells"):
    assert page.evaluate("name => jupyterapp.commands.execute(name)", command) is not False
    idle(page)


def test_the_course_opens_on_lesson_00_with_its_pictures(lab):
    page = lab(lab.first)
    assert lab.first == LESSONS[0]
    assert eventually(lambda: page.locator(".jp-OutputArea img").count() == 4)
    assert page.get_by_text("Error displaying widget").count() == 0


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_and_its_widgets_work(lab, name):
    run(page := lab(name))
    widgets = (ROOT / "notebooks" / name).read_text("utf-8").count("to get its controls")
    assert eventually(lambda: page.locator(".gs-panel").count() == 2 * widgets)
    if name in STORIES:
        STORIES[name](page)
    assert page.evaluate(TOUCH) >= widgets
    assert page.evaluate("faults") == []
    said = " ".join(page.locator(".jp-OutputArea").all_inner_texts())
    assert not re.search("Error displaying|Loading widget|raised|hint failed|⚠", said)


def test_a_timed_tournament_can_be_interrupted(lab):
    page = lab(LESSONS[0])
    start = "from gamesearch import arena, games; import psutil\n"
    play = "arena.tournament(games.Isolation(), arena.isolation_agents(), seconds=9, games="
    agents = "[p for p in psutil.Process().children(True) if 'serve()' in str(p.cmdline())]"
    execute = f"code => {KERNEL}.requestExecute({{code}}).done.then(reply => reply.content)"
    page.evaluate(f"code => void (window.reply = ({execute})(code))", f"{start}{play}99)")
    everyone = psutil.Process().children
    assert eventually(lambda: any("serve()" in str(p.as_dict(["cmdline"])) for p in everyone(True)))
    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    assert page.evaluate("reply")["ename"] == "KeyboardInterrupt"
    assert eventually(lambda: page.evaluate(execute, f"assert not {agents}")["status"] == "ok")
    again = f"{play}2, pairs=[('Random', 'Greedy')])"
    assert page.evaluate(execute, f"assert len({again}.games) == 2")["status"] == "ok"
