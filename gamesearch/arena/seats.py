"""Where an agent sits for one game: in this process, or in its own under a clock."""

import _thread
import gc
import random
import signal
import sys
from collections.abc import Iterator
from threading import Timer
from time import perf_counter
from typing import Any

from .._whose import Failed, explain
from ..game import Action, Game, State
from .agents import Agent, TreeAgent, proposals, start
from .process import Child

START_UP = 120  # Seconds for an agent's imports and its `start`.
GRACE = 0.5  # Seconds past the deadline after which an agent's process is killed.


class Seat:
    """An agent with no clock. A failure of the agent is raised as Failed."""

    def __init__(self, agent: Agent, game: Game, seed: int) -> None:
        self.agent, self.game, self.seed = agent, game, seed
        self.used = 0.0  # Seconds that the last move took.

    def start(self) -> None:
        self.guarded(start, self.agent, self.game, self.seed)

    def move(self, state: State) -> Action:
        began = perf_counter()
        actions = self.guarded(list, proposals(self.agent, self.game, state))
        self.used = perf_counter() - began
        if not actions:
            raise Failed("gave no move")
        return actions[-1]

    def finish(self) -> None:
        if isinstance(self.agent, TreeAgent):
            self.agent.search = None

    def guarded(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise Failed(explain(error)) from error


class TimedSeat(Seat):
    """An agent in a process of its own. Its last move before the deadline counts."""

    def __init__(self, agent: Agent, game: Game, seed: int, seconds: float) -> None:
        super().__init__(agent, game, seed)
        self.seconds = seconds

    def start(self) -> None:
        self.child = Child()  # No sooner: two start-ups at once would take another game's core.
        try:
            list(self.child.run(_sit, self.agent, self.game, self.seed, timeout=START_UP))
        except TimeoutError:
            raise Failed(f"took over {START_UP} s to start") from None

    def move(self, state: State) -> Action:
        if self.child.process.poll() is not None:  # It had to be killed after its last move.
            self.start()
        timely: list[Action] = []
        try:
            turn = self.child.run(_think, state, self.seconds, timeout=self.seconds + GRACE)
            for used, *action in turn:
                self.used = used
                if action and used <= self.seconds:
                    timely = action
        except TimeoutError:
            self.used = self.seconds + GRACE
        if not timely:
            raise Failed("ran out of time" if self.used >= self.seconds else "gave no move")
        self.used = min(self.used, self.seconds)
        return timely[0]

    def finish(self) -> None:
        if hasattr(self, "child"):  # The other agent may have failed to start.
            self.child.close()


def seed_globals(seed: int) -> None:
    """Our agents have their own generators, but a student's may well use the global ones."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


# The rest runs in the child.


class TimeUp(BaseException):
    """Raised inside an agent that is still thinking at the deadline."""


_seated: dict[str, Any] = {}


def _sit(agent: Agent, game: Game, seed: int) -> list[None]:
    _seated.update(agent=agent, game=game, thinking=False)
    seed_globals(seed)
    start(agent, game, seed)
    signal.signal(signal.SIGINT, _cut_off)
    sys.setswitchinterval(0.001)
    gc.freeze()  # A full garbage collection could make a move late, so it waits for the answer.
    gc.set_threshold(700, 10, 10**6)
    return []


def _cut_off(number: int, frame: object) -> None:
    if _seated["thinking"]:
        _seated["thinking"] = False
        raise TimeUp


def _think(state: State, seconds: float) -> Iterator[tuple[Any, ...]]:
    """Yield (seconds used, action) for each change of mind, and then (seconds used,)."""
    alarm = Timer(seconds + 0.002, _thread.interrupt_main)
    alarm.start()
    last: list[Action] = []
    began = perf_counter()
    try:
        _seated["thinking"] = True
        for action in proposals(_seated["agent"], _seated["game"], state):
            _seated["thinking"] = False  # Never cut off in the middle of a message.
            if [action] != last:
                last = [action]
                yield perf_counter() - began, action
            _seated["thinking"] = True
            if perf_counter() - began > seconds:
                break
        _seated["thinking"] = False
    except TimeUp:
        pass
    finally:
        _seated["thinking"] = False
        alarm.cancel()
        alarm.join()
    yield (perf_counter() - began,)
    gc.collect()
