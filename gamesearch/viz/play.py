"""Play any game against any agent, by clicking."""

from collections.abc import Callable
from functools import partial
from random import Random
from time import perf_counter
from typing import Any

import ipywidgets as w
from IPython import get_ipython

from .._notation import num
from ..arena.agents import Agent, proposals, start
from ..arena.match import check_entry, legal, winner_of
from ..arena.process import explain
from ..game import CHANCE, MAX, MIN, Action, Game, Player, State
from ..games import ConnectFour, Isolation, TicTacToe
from ..search.contract import roll
from ..search.mcts import uct
from . import style
from .boards import draw_board
from .panel import Panel, bundle, button, prose, row
from .style import BLUE, GREY, INK, RED, SKY, WHITE, YELLOW, offscreen, png

LEVELS = {"beginner": 0.75, "easy": 0.4, "medium": 0.15, "full strength": 0.0}  # Random moves.
PATIENCE = 1.0  # Seconds after which an agent that yields is asked for no more.
FACES: dict[type, dict[str, tuple[str, str, str]]] = {  # A cell's text, ink and paper.
    TicTacToe: {"X": ("X", BLUE, WHITE), "O": ("O", RED, WHITE)},
    ConnectFour: {"X": ("X", WHITE, RED), "O": ("O", INK, YELLOW)},
    Isolation: {"X": ("♞", BLUE, WHITE), "O": ("♘", RED, WHITE), "#": ("", INK, GREY)},
}


def play_against(
    game: Game,
    agent: Agent,
    *,
    side: Player = MAX,
    level: str = "full strength",
    hint: Callable[[Game, State], Any] | None = None,
    seed: int = 0,
) -> "Match":
    """A widget in which you play `side`. Lower levels mix random moves into the agent's.

    The Hint button values each move with the searcher `hint`, or else with a short `uct`.
    """
    check_entry(game, [agent], None)
    if side not in (MAX, MIN) or level not in LEVELS:
        raise ValueError(f"side must be MAX or MIN, and level one of {list(LEVELS)}")
    return Match(game, agent, side, level, hint, seed)


class Match(Panel):
    """`state` is the position, `click(action)` moves, and `message` is the line on show."""

    def __init__(
        self, game: Game, agent: Agent, side: Player, level: str, hint: Any, seed: int
    ) -> None:
        self._game, self._agent, self._hint, self._rng = game, agent, hint, Random(seed)
        self._faces = next((f for kind, f in FACES.items() if isinstance(game, kind)), None)
        self._busy, self._ready_at, self.message = False, 0.0, ""
        self._text, self._moves = w.HTML(), row()
        narrow = {"layout": {"width": "auto"}, "style": {"description_width": "initial"}}
        sides = {"first (MAX)": MAX, "second (MIN)": MIN}
        self.side = w.Dropdown(description="You play", options=sides, value=side, **narrow)
        self.level = w.Dropdown(description="Level", options=list(LEVELS), value=level, **narrow)
        self.side.observe(lambda _: self.new_game(), "value")
        tools = map(button, ("New game", "Undo", "Hint"), (self.new_game, self.undo, self.hint))
        self._cells: dict[tuple[int, int], w.Button] = {}
        board = self._board(game) if self._faces and vars(game)["rows"] <= 20 else None
        super().__init__(row(*tools, self.side, self.level), self._text, board or self._moves)
        self.new_game()

    def _board(self, game: Any) -> w.GridBox:
        discs, size = isinstance(game, ConnectFour), min(64, 380 // game.rows) * style.zoom
        shape = w.Layout(width=f"{size:.0f}px", height=f"{size:.0f}px", margin="0", padding="0")
        for r, c in ((r, c) for r in range(game.rows) for c in range(game.cols)):
            cell = button("", partial(self.click, c if discs else (r, c)), f"row {r}, column {c}")
            cell.layout, self._cells[r, c] = shape, cell
        looks = (self._faces or {}) | {".": ("", INK, WHITE), "+": ("", INK, SKY)}
        self._styles = {
            mark: w.ButtonStyle(
                text_color=ink,
                button_color=paper,
                font_size=f"{size * (0.55 if text else 0.27):.0f}px",
            )
            for mark, (text, ink, paper) in looks.items()
        }
        layout = {"grid_template_columns": f"repeat({game.cols}, auto)", "grid_gap": "3px"}
        grid = w.GridBox(list(self._cells.values()), layout=layout | {"width": "fit-content"})
        return grid.add_class("gs-discs" if discs else "gs-squares")

    def new_game(self) -> None:
        self.state = self._game.initial
        self._history: list[State] = []
        self._advance([], fresh=True)

    def click(self, action: Action) -> None:
        """Play a move. A click out of turn, or on an illegal move, does nothing."""
        if self._busy or self._clicked_while_waiting() or action not in self._legal():
            return
        self._history.append(self.state)
        self.state = self._game.result(self.state, action)
        self._advance([f"You played {action}."])

    def undo(self) -> None:
        """Go back to your last decision."""
        if self._history:
            self.state = self._history.pop()
            self._render("Move taken back. Your move.")

    def hint(self) -> None:
        if not (actions := self._legal()):
            return
        game, values = self._game, {}
        budget = max(20, 3000 // len(actions))
        search = self._hint or (lambda g, s: uct(g, s, iterations=budget, prove=True, seed=0))
        try:
            for action in actions:
                value = search(game, game.result(self.state, action)).value
                values[action] = value if self.side.value is MAX else -value
        except Exception as error:
            return self._render(f"The hint failed: {error}")
        best = max(values, key=values.__getitem__)
        notes = {action: num(round(value, 2)) for action, value in values.items()}
        self._render(f"Each move's value, for you: higher is better. Try {best}.", notes)

    def _legal(self) -> list[Action]:
        game, state = self._game, self.state
        yours = not game.is_terminal(state) and game.player(state) is self.side.value
        return list(game.actions(state)) if yours else []

    def _clicked_while_waiting(self) -> bool:
        """The browser's clicks queue up while the agent thinks, and arrive as soon as it stops."""
        kernel = getattr(get_ipython(), "kernel", None)
        clicked = kernel is not None and kernel.get_parent().get("msg_type") == "comm_msg"
        return clicked and perf_counter() - self._ready_at < 0.1

    def _advance(self, story: list[str], fresh: bool = False) -> None:
        """Let the dice and the agent play until it is the human's turn."""
        game, self._busy = self._game, True
        try:
            if fresh:
                start(self._agent, game, self._rng.getrandbits(32))
            while not game.is_terminal(self.state) and not self._legal():
                if game.player(self.state) is CHANCE:
                    action = roll(game, self.state, self._rng)
                    story.append(f"Chance gave {action}.")
                else:
                    self._render("The agent is thinking…")
                    action = self._reply()
                    story.append(f"The agent played {action}.")
                self.state = game.result(self.state, action)
            ending = {self.side.value: "You win!", None: "It is a draw."}
            over = ending.get(winner_of(game, self.state), "The agent wins.")
            story.append(over if game.is_terminal(self.state) else "Your move.")
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            story += [f"The agent {explain(error)}.", "Undo, or start again."]
        self._busy = False
        self._render(" ".join(story[-24:]))
        self._ready_at = perf_counter()

    def _reply(self) -> Action:
        actions, choice = self._game.actions(self.state), None
        if self._rng.random() < LEVELS[self.level.value]:
            return self._rng.choice(actions)
        stop = perf_counter() + PATIENCE
        for choice in proposals(self._agent, self._game, self.state):  # noqa: B007
            if perf_counter() > stop:
                break
        return legal(actions, choice)

    def _render(self, message: str, notes: dict[Action, str] | None = None) -> None:
        self.message, self._text.value, notes = message, prose(message, 2), notes or {}
        if self._cells:
            return self._render_cells(self._game, notes)
        for old in self._moves.children:
            old.close()
        self._moves.children = [
            button(f"{a}  [{notes[a]}]" if notes else str(a), partial(self.click, a))
            for a in self._legal()
        ]
        self._show(self._picture())

    def _render_cells(self, game: Any, notes: dict[Action, str]) -> None:
        grid, actions = game.grid(self.state), self._legal()
        for (r, c), cell in self._cells.items():
            mark, action = grid[r][c], c if isinstance(game, ConnectFour) else (r, c)
            lands = mark == "." and (action != c or r + 1 == game.rows or grid[r + 1][c] != ".")
            text = notes.get(action, "") if lands else (self._faces or {}).get(mark, ("",))[0]
            reachable = isinstance(game, Isolation) and action in actions and len(actions) <= 8
            cell.description = text or "\N{NO-BREAK SPACE}"  # "" would leave the old text showing.
            cell.style = self._styles["+" if reachable else mark]

    def _picture(self) -> bytes:
        figure = offscreen(6, 2.6 if self._cells else 1.6)
        draw_board(self._game, self.state, ax=figure.add_axes((0.06, 0.15, 0.88, 0.8)))
        return png(figure)

    def _stand_in(self) -> dict[str, str]:
        return super()._stand_in() | (bundle(self._picture()) if self._cells else {})
