from gamesearch import MAX, MIN, Game
from gamesearch.shapes import Circle, Text


class Trio(Game):
    """A grid game with no picture: two in a row on a strip, where a player may also pass."""

    initial = ("....", MAX)

    def player(self, state):
        return state[1]

    def actions(self, state):
        return [(0, col) for col, mark in enumerate(state[0]) if mark == "."] + ["pass"]

    def result(self, state, action):
        cells, mover = list(state[0]), state[1]
        if action != "pass":
            cells[action[1]] = "A" if mover is MAX else "B"
        return "".join(cells), mover.opponent

    def is_terminal(self, state):
        return "AA" in state[0] or "BB" in state[0] or "." not in state[0]

    def utility(self, state, player):
        score = ("AA" in state[0]) - ("BB" in state[0])
        return score if player is MAX else -score

    def grid(self, state):
        return [state[0]]


class Bowls(Game):
    """A game with its own picture: take a seed from a bowl, and the last seed wins."""

    initial = ((2, 1), MAX)

    def player(self, state):
        return state[1]

    def actions(self, state):
        return [bowl for bowl, seeds in enumerate(state[0]) if seeds]

    def result(self, state, action):
        bowls = tuple(seeds - (bowl == action) for bowl, seeds in enumerate(state[0]))
        return bowls, MIN if state[1] is MAX else MAX

    def is_terminal(self, state):
        return not any(state[0])

    def utility(self, state, player):
        return -1 if player is state[1] else 1

    def picture(self, state):
        bowls = [Circle(bowl, 0, fill="tan", action=bowl) for bowl in range(2)]
        return bowls + [Text(bowl, 0, seeds, size=0.4) for bowl, seeds in enumerate(state[0])]
