"""Small networks that stand in for a table of values or moves, and training them by self-play."""

import warnings
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from math import inf, sqrt
from random import Random
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

from .arena import agent, progress
from .arena.agents import Agent
from .arena.match import random_opening, roll
from .game import CHANCE, MAX, MIN, Action, Game, Result, State, whole
from .games import ConnectFour, TicTacToe
from .search.mcts import MCTS
from .search.mcts_tree import Node

__all__ = ["PUCT", "PolicyNetwork", "ValueNetwork", "encode_board", "self_play"]

Encode = Callable[[Game, State], Any]


def encode_board(game: Game, state: State) -> Any:
    """Two inputs a cell: 1 where the mover has a piece, and then 1 where the opponent has."""
    if not isinstance(game, TicTacToe | ConnectFour):
        raise TypeError(
            f"there is no stock encoding for {game!r}: pass encode=(game, state) -> list"
        )
    cells = "".join(game.grid(state))
    return [
        cell == mark for mark in ("XO" if game.player(state) is MAX else "OX") for cell in cells
    ]


class Network:
    """A scikit-learn perceptron over `encode(game, state)`. It starts with random weights."""

    def __init__(self, game: Game, model: Any, blank: Any, encode: Encode, seed: int) -> None:
        self.game, self.model, self.encode = game, model, encode
        self._rng = np.random.default_rng(seed)
        model.set_params(learning_rate_init=0.004, random_state=np.random.RandomState(seed))
        self._epoch(self._inputs([game.initial]), blank)

    @property
    def nbytes(self) -> int:
        """The size of the weights."""
        return sum(array.nbytes for array in self.model.coefs_ + self.model.intercepts_)

    def _inputs(self, states: Sequence[State]) -> Any:
        rows = np.array([self.encode(self.game, state) for state in states], np.float32)
        return rows.reshape(len(states), -1)

    def _epoch(self, inputs: Any, targets: Any, **options: Any) -> None:
        self.model.batch_size = min(128, len(inputs))
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Training interrupted")  # scikit-learn hides Ctrl-C.
            try:
                self.model.partial_fit(inputs, targets, **options)
            except UserWarning:
                raise KeyboardInterrupt from None

    def _train(self, states: Sequence[State], targets: Callable[[], Any], epochs: int) -> None:
        if not len(states):
            raise ValueError("there are no states to learn from")
        inputs = self._inputs(states)
        with threadpool_limits(1):  # On matrices this small, more threads only get in the way.
            for _ in range(whole("epochs", epochs, 1)):
                self._epoch(inputs, targets())

    def _outputs(self, states: Sequence[State]) -> Any:
        """The forward pass. For one state, `predict` would spend most of its time on checks."""
        *hidden, last = zip(self.model.coefs_, self.model.intercepts_, strict=True)
        signal = self._inputs(states)
        for weights, biases in hidden:
            signal = np.maximum(signal @ weights + biases, 0)
        return signal @ last[0] + last[1]


class ValueNetwork(Network):
    """Guesses MAX's value. Calling it with `(game, state)` makes it an `evaluate` function."""

    def __init__(
        self,
        game: Game,
        hidden: Sequence[int] = (64, 64),
        *,
        encode: Encode = encode_board,
        seed: int = 0,
    ) -> None:
        low, high = game.utility_range
        if not 0 < high - low < inf:
            raise ValueError(f"a value network needs a finite utility_range, not {(low, high)}")
        self._middle, self._half = (high + low) / 2, (high - low) / 2
        super().__init__(game, MLPRegressor(hidden_layer_sizes=hidden), [0], encode, seed)

    def _scales(self, states: Sequence[State]) -> Any:
        """The network learns the mover's value in (-1, 1), so both players share what it knows."""
        return np.array([-self._half if self.game.player(s) is MIN else self._half for s in states])

    def fit(
        self, states: Sequence[State], values: Sequence[float], epochs: int = 20
    ) -> "ValueNetwork":
        """Train further on MAX's values of these states."""
        targets = ((np.array(values) - self._middle) / self._scales(states)).astype(np.float32)
        self._train(states, lambda: targets, epochs)
        return self

    def predict(self, states: Sequence[State]) -> Any:
        """MAX's value of each state, strictly inside the game's range."""
        return self._middle + self._scales(states) * self._outputs(states)[:, 0].clip(-0.999, 0.999)

    def __call__(self, game: Game, state: State) -> float:
        return float(self.predict([state])[0])


class PolicyNetwork(Network):
    """Guesses the move. Calling it with `(game, state)` makes it an agent that plays legally.

    `actions` lists every action in the game; by default, those of the initial state.
    """

    def __init__(
        self,
        game: Game,
        hidden: Sequence[int] = (64, 64),
        *,
        encode: Encode = encode_board,
        actions: Sequence[Action] | None = None,
        seed: int = 0,
    ) -> None:
        self._index = {action: i for i, action in enumerate(actions or game.actions(game.initial))}
        super().__init__(game, MLPClassifier(hidden_layer_sizes=hidden), [0], encode, seed)

    def _epoch(self, inputs: Any, targets: Any, **options: Any) -> None:
        # With only two classes, scikit-learn would use one output in place of two.
        super()._epoch(inputs, targets, classes=np.arange(max(3, len(self._index))))

    def _columns(self, actions: Any) -> list[int]:
        try:
            return [self._index[action] for action in actions]
        except KeyError as error:
            raise ValueError(
                f"the action {error} has no output: list them all in actions="
            ) from None

    def fit(
        self, states: Sequence[State], weights: Sequence[Mapping[Action, float]], epochs: int = 20
    ) -> "PolicyNetwork":
        """Train further towards each state's `{action: weight}`, such as visit counts."""
        table = np.zeros((len(states), len(self._index)))
        for row, wanted in zip(table, weights, strict=True):
            row[self._columns(wanted)] = list(wanted.values())
        edges = table.cumsum(axis=1)

        def labels() -> Any:  # A classifier takes one label a state, so each epoch draws one.
            return (edges > self._rng.random((len(edges), 1)) * edges[:, -1:]).argmax(axis=1)

        self._train(states, labels, epochs)
        return self

    def priors(self, state: State) -> dict[Action, float]:
        """A probability for each legal action."""
        actions = self.game.actions(state)
        scores = self._outputs([state])[0, self._columns(actions)]
        odds = np.exp(scores - scores.max())
        return dict(zip(actions, (odds / odds.sum()).tolist(), strict=True))

    def __call__(self, game: Game, state: State) -> Action:
        priors = self.priors(state)
        return max(priors, key=priors.__getitem__)


class PUCT(MCTS):
    """AlphaZero's search: `policy` says where to look, and `value` replaces the playout."""

    def __init__(
        self,
        game: Game,
        state: State = None,
        *,
        policy: Any,
        value: Any,
        c: float = 0.5,
        **options: Any,
    ) -> None:
        super().__init__(game, state, c=c, expansion="all", **options)
        self.policy, self.value = policy, value
        self.priors: dict[State, dict[Action, float]] = {}

    def prior(self, parent: Node, child: Node) -> float:
        if parent.state not in self.priors:
            self.priors[parent.state] = self.policy.priors(parent.state)
        return self.priors[parent.state][child.action]

    def score(self, parent: Node, child: Node) -> float:
        bonus = self.prior(parent, child) * sqrt(max(parent.visits, 1)) / (1 + child.visits)
        return (child.mean if child.visits else 1) + self.c * bonus  # Hope for the best.

    def simulate(self, node: Node) -> float:
        if node.player is None:
            return self.game.utility(node.state, MAX)
        return self.value(self.game, node.state)


@dataclass(frozen=True)
class Generation:
    """The two networks after some rounds of self-play."""

    policy: PolicyNetwork
    value: ValueNetwork

    def agent(self, iterations: int = 50, temperature: float = 0) -> Agent:
        """PUCT with these networks. Moves are drawn in proportion to visits^(1/temperature),
        so 0 is the strongest, and higher is easier."""
        if not 0 <= temperature < inf:
            raise ValueError(f"temperature must be finite and not negative, not {temperature}")
        networks = {"policy": self.policy, "value": self.value}
        return agent(_tempered, iterations=iterations, temperature=temperature, **networks)


def _tempered(
    game: Game, state: State, *, iterations: int, temperature: float, seed: int, **networks: Any
) -> Result:
    search = PUCT(game, state, seed=seed, **networks)
    result, children = search.run(iterations=iterations), search.root.children
    if temperature == 0 or not children:
        return result
    most = max(child.visits for child in children)
    child = search.rng.choices(
        children, [(c.visits / most) ** (1 / temperature) for c in children]
    )[0]
    return Result(action=child.action, value=search.estimate(child))


def self_play(
    game: Game,
    generations: int = 10,
    *,
    games: int = 100,
    iterations: int = 30,
    opening: int = 8,
    hidden: Sequence[int] = (64, 64),
    encode: Encode = encode_board,
    actions: Sequence[Action] | None = None,
    seed: int = 0,
) -> list[Generation]:
    """Learn from the rules alone: play `games` games, train on them, and repeat.

    Games start with up to `opening` random plies. The list begins with the untrained
    generation 0. After an interrupt, it holds the generations that had finished.
    """
    policy = PolicyNetwork(game, hidden, encode=encode, actions=actions, seed=seed)
    value, rng = ValueNetwork(game, hidden, encode=encode, seed=seed), Random(seed)
    history = [deepcopy(Generation(policy, value))]
    recent: deque[list[Any]] = deque(maxlen=5 * whole("games", games, 1))
    try:
        for _ in progress(range(whole("generations", generations, 0)), "generations"):
            for _ in range(games):
                start = game.play(random_opening(game, rng.randint(0, opening), rng))
                recent.append(_episode(game, start, Generation(policy, value), iterations, rng))
            states, visits, outcomes = zip(*(row for rows in recent for row in rows), strict=True)
            policy.fit(states, visits, epochs=12)
            value.fit(states, outcomes, epochs=12)
            history.append(deepcopy(Generation(policy, value)))
    except KeyboardInterrupt:
        print(f"Interrupted: generation {len(history) - 1} is the last.")
    return history


def _episode(game: Game, state: State, nets: Generation, iterations: int, rng: Random) -> list[Any]:
    """One game against itself: each state, the visits to its moves, and the final utility."""
    seen = []
    while not game.is_terminal(state):
        if game.player(state) is CHANCE:
            state = game.result(state, roll(game, state, rng))
            continue
        search = PUCT(game, state, policy=nets.policy, value=nets.value, seed=rng.getrandbits(32))
        priors = nets.policy.priors(state)  # Flatten them, so that no move goes untried for ever.
        search.priors[state] = {a: 0.7 * p + 0.3 / len(priors) for a, p in priors.items()}
        action = search.run(iterations=iterations).action
        seen.append((state, {child.action: child.visits for child in search.root.children}))
        state = game.result(state, action)
    return [(earlier, visits, game.utility(state, MAX)) for earlier, visits in seen]
