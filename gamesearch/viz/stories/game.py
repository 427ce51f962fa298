"""A game, move by move."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ...arena.results import forfeit_in_full, forfeiter
from ...game import CHANCE, MAX, MIN, Action, Game, Player, State
from ..scene.boards import board, last_move
from ..scene.geometry import Scene
from .frame import Frame, Row, Table

RECENT = 8  # Moves listed beside the board.


class Move(NamedTuple):
    before: State
    action: Action


def position(game: Game, state: State, last: Move | None) -> Scene:
    """The board, with the last move ringed."""
    scene = board(game, state)
    ring = last_move(board(game, last.before), last.action) if last else []
    return Scene([*scene.shapes, *ring], scene.box, scene.description)


def told(game: Game, move: Move, names: Mapping[Player, str]) -> str:
    """One move as a sentence."""
    player = game.player(move.before)
    who = "Chance" if player is CHANCE else names[player]
    return f"{who} {game.describe_move(move.before, move.action)}."


def players(game: Game, state: State, names: Mapping[Player, str]) -> Table:
    """Who has which pieces, and whose turn it is."""
    mover = None if game.is_terminal(state) else game.player(state)
    rows = []
    for player in MAX, MIN:
        pieces = game.describe_player(player)
        side = str(player) if pieces == str(player) else f"{pieces}, {player}"
        turn = " ◀ to move" if player is mover else ""
        rows.append(Row((f"{names[player]}: {side}{turn}",), marked=player is mover))
    return Table((), tuple(rows))


def recent(game: Game, moves: Sequence[Move], names: Mapping[Player, str]) -> Table:
    """The latest moves, newest first."""
    numbered = list(enumerate(moves, 1))[: -RECENT - 1 : -1]
    return Table((), tuple(Row((f"{n}. {told(game, move, names)}",)) for n, move in numbered))


def outcome(row: Mapping[str, Any]) -> str:
    """How a tournament's game ended, in a few words."""
    if row["forfeit"]:
        return f"{forfeiter(row)} forfeits"
    return f"{row['winner']} wins" if row["winner"] else "a draw"


class GameStory:
    """Step n is the position after n actions of a tournament's game."""

    def __init__(self, game: Game, actions: Sequence[Action], row: Mapping[str, Any]) -> None:
        self.game, self.row = game, row
        self.states = list(accumulate(actions, game.result, initial=game.initial))
        self.moves = [Move(*pair) for pair in zip(self.states, actions, strict=False)]
        self.names = {MAX: row["first"], MIN: row["second"]}

    def reach(self, step: int) -> int:
        return min(step, len(self.moves))

    def frame(self, step: int) -> Frame:
        game, state, moves = self.game, self.states[step], self.moves[:step]
        details = [players(game, state, self.names), recent(game, moves, self.names)]
        return Frame(
            self._caption(step), position(game, state, moves[-1] if step else None), details
        )

    def _caption(self, step: int) -> str:
        row = self.row
        text = f"{row['first']} is MAX and {row['second']} is MIN."
        if step:
            move = self.moves[step - 1]
            drawn = row.get("seats", "")[step - 1 : step] == "-"
            opening = drawn and self.game.player(move.before) is not CHANCE
            text = f"Move {step}{', of the set opening' if opening else ''}: "
            text += told(self.game, move, self.names)
        if step == len(self.moves):
            text += f" {row['winner']} wins." if row["winner"] else " It is a draw."
            text += f" {forfeiter(row)} {forfeit_in_full(row)}." if row["forfeit"] else ""
        return text
