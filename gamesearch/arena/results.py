"""What a tournament showed, and how sure we can be of it."""

import csv
from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from math import log10, sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._files import FileName, create
from ..game import Action, Game, branches
from . import log

if TYPE_CHECKING:
    from pandas import DataFrame


def interval(wins: float, games: int) -> tuple[float, float, float]:
    """The share of wins, and the two ends of its 95% Wilson interval."""
    if not 0 <= wins <= games or games == 0:
        raise ValueError(f"cannot have {wins} wins in {games} games")
    share, z = wins / games, 1.959964
    centre = share + z * z / (2 * games)
    spread = z * sqrt(share * (1 - share) / games + (z / (2 * games)) ** 2)
    low, high = ((centre + side * spread) / (1 + z * z / games) for side in (-1, 1))
    return share, max(0, min(low, share)), min(1, max(high, share))


def read_log(path: FileName, game: Game | None = None) -> "Results":
    """The results in a tournament's log, finished or not. Give the `game` to replay them."""
    settings, rows, _ = log.read(Path(path).expanduser())
    if settings is None:
        raise ValueError(f"{path} is empty")
    if game is not None and repr(game) != settings.get("game"):
        raise ValueError(f"{path} is a log of {settings.get('game')}, not of {game!r}")
    return Results(game, list(settings["agents"]), rows.values())


class Results:
    """`games` has a row a game, and `rows` the same as dicts. `played[a, b]` counts a pair's.

    A draw counts as half a win in scores and ratings.
    """

    def __init__(self, game: Game | None, names: list[str], rows: Iterable[log.Row]) -> None:
        from pandas import DataFrame

        self.game, self.names = game, names
        self.rows = sorted(rows, key=lambda row: row["number"])
        self.games = DataFrame(self.rows, columns=[*log.FIELDS, "worker"]).set_index("number")
        self.played: Counter[tuple[str, str]] = Counter()
        self._won: Counter[tuple[str, str]] = Counter()
        for row in self.rows:
            for pair in permutations((row["first"], row["second"])):
                self.played[pair] += 1
                self._won[pair] += row["winner"] == pair[0]

    def _points(self, name: str, other: str) -> float:
        return (self.played[name, other] + self._won[name, other] - self._won[other, name]) / 2

    def score(self, name: str, opponent: str) -> tuple[float, float, float]:
        """One agent's share of the points against another, with its 95% interval."""
        if not self.played[name, opponent]:
            raise ValueError(f"{name!r} did not play {opponent!r}; the agents are {self.names}")
        return interval(self._points(name, opponent), self.played[name, opponent])

    def win_rates(self) -> "DataFrame":
        """Each row's score against each column, as text: "90% (70–97)"."""
        from pandas import DataFrame

        table = DataFrame("", index=self.names, columns=self.names)
        for pair in +self.played:
            share, low, high = self.score(*pair)
            table.loc[pair] = f"{share:.0%} ({100 * low:.0f}–{100 * high:.0f})"
        return table.rename_axis("agent")

    def ratings(self) -> dict[str, float]:
        """Elo ratings with mean 1500, from a Bradley-Terry fit.

        Each pairing gets one imaginary draw, so that a perfect score has a finite rating.
        """
        strength = dict.fromkeys(self.names, 1.0)
        rivals = {a: [b for b in self.names if self.played[a, b]] for a in self.names}
        points = {a: sum(self._points(a, b) + 0.5 for b in rivals[a]) for a in self.names}
        for _ in range(2000):  # Zermelo's iteration.
            before = dict(strength)
            for a in filter(rivals.get, self.names):
                pulls = [(self.played[a, b] + 1) / (strength[a] + strength[b]) for b in rivals[a]]
                strength[a] = points[a] / sum(pulls)
            if all(abs(strength[a] / before[a] - 1) < 1e-8 for a in self.names):
                break
        mean = sum(map(log10, strength.values())) / len(strength)
        return {name: 1500 + 400 * (log10(s) - mean) for name, s in strength.items()}

    def standings(self) -> "DataFrame":
        """A row an agent, best rating first. `low` and `high` bound `score` at 95%."""
        from pandas import DataFrame

        rows = []
        for name, rating in sorted(self.ratings().items(), key=lambda item: -round(item[1], 3)):
            games = sum(self.played[name, other] for other in self.names)
            won = sum(self._won[name, other] for other in self.names)
            lost = sum(self._won[other, name] for other in self.names)
            forfeits = sum(who == name for who, _ in self.forfeits())
            score = interval((games + won - lost) / 2, games) if games else (None,) * 3
            drawn = games - won - lost
            rows.append((name, round(rating), games, won, drawn, lost, forfeits, *score))
        columns = "agent rating games won drawn lost forfeits score low high"
        return DataFrame(rows, columns=columns.split()).set_index("agent").round(3)

    def forfeits(self) -> list[tuple[str, str]]:
        """Who forfeited each forfeited game, and how."""
        lost = (row for row in self.rows if row["forfeit"])
        return [(r["second" if r["winner"] == r["first"] else "first"], r["forfeit"]) for r in lost]

    def actions(self, number: int) -> list[Action]:
        """The actions of one game, ready for `game.play`."""
        if self.game is None:
            raise ValueError("to replay a log, name its game: read_log(path, game)")
        if number not in self.games.index:
            raise ValueError(f"there is no game {number}")
        state, actions = self.game.initial, []
        for index in self.games.loc[number, "moves"]:
            legal = branches(self.game, state)
            if index not in range(len(legal)):
                raise ValueError(f"game {number} has a move that {self.game!r} does not allow")
            actions.append(legal[int(index)])
            state = self.game.result(state, actions[-1])
        return actions

    def move_times(self, name: str) -> list[float]:
        """The seconds that each of an agent's moves took."""
        return [
            seconds
            for row in self.rows
            for seconds, seat in zip(row["times"], row.get("seats", ""), strict=False)
            if seat != "-" and row["first" if seat == "1" else "second"] == name
        ]

    def to_csv(self, path: FileName, overwrite: bool = False) -> None:
        """Write the standings for a spreadsheet."""
        table = self.standings().rename(index=_as_text)
        with create(path, overwrite) as file:
            file.write(table.to_csv(quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig"))

    def __repr__(self) -> str:
        return f"<Results of {len(self.rows)} games between {len(self.names)} agents>"


def _as_text(name: Any) -> str:
    """A leading apostrophe keeps "=1+1" from running, and "007" from becoming 7."""
    return name if name[:1].isalpha() and name.upper() not in ("TRUE", "FALSE") else "'" + name
