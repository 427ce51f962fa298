"""One sentence for each moment of a traced search."""

from dataclasses import replace

from ..._notation import Numerals, action_name, odds, plural
from ...arena.process import explain
from ...game import CHANCE, MAX, Player
from ...tracing import Event, Trace
from ..scene.outline import Path, is_written_out, searched


class Narrator:
    """`events` are the trace's, with v filled in where the code has no such variable."""

    def __init__(self, trace: Trace, num: Numerals) -> None:
        self.trace, self.nodes, self.num = trace, trace.graph.nodes, num
        self.events: list[Event] = []
        self.sentences: list[str] = []
        self.latest: dict[Path, Event] = {}
        self.answers: dict[Path, float | None] = {}  # What each node last handed to its parent.
        for event in trace.events:
            before = self.latest.get(event.path, event)
            if event.v is None and event.kind != "enter":
                event = replace(event, v=self.running_value(event, before))
            if event.kind in ("leaf", "return"):
                self.answers[event.path] = event.v
            self.sentences.append(getattr(self, "say_" + event.kind)(event, before))
            self.events.append(event)
            self.latest[event.path] = event
        self.sentences.append(self.say_done())

    def player(self, path: Path) -> Player:
        return self.trace.game.player(self.nodes[path]["state"])

    def running_value(self, event: Event, before: Event) -> float | None:
        score = None if event.child is None else self.answers.get(event.child)
        if score is None:
            return self.nodes[event.path].get("value") if event.kind == "return" else before.v
        if self.player(event.path) is CHANCE:
            return (before.v or 0) + score * self.trace.graph.edges[event.path, event.child]["p"]
        best = max if self.player(event.path) is MAX else min
        return score if before.v is None else best(score, before.v)

    def descent(self, path: Path) -> str:
        """The edge above a node, by the label that the picture gives it."""
        p = self.trace.graph.edges[path[:-1], path].get("p")
        if p is None:
            return f"Follow move {action_name(path[-1])}"
        return f"Follow the outcome with probability {odds(p)}"

    def say_enter(self, event: Event, before: Event) -> str:
        player = self.player(event.path)
        where = f"{self.descent(event.path)} to a node" if event.path else "Start at the root,"
        who = "chance decides" if player is CHANCE else f"{player} chooses"
        window = f", with α = {self.num(event.alpha)} and β = {self.num(event.beta)}"
        return f"{where} where {who}{'' if event.alpha is None else window}."

    def say_leaf(self, event: Event, before: Event) -> str:
        if self.trace.game.is_terminal(self.nodes[event.path]["state"]):
            return f"The game is over at this leaf, which is worth {self.num(event.v)} to MAX."
        return f"This is the horizon, so the evaluation guesses: {self.num(event.v)} for MAX."

    def say_update(self, event: Event, before: Event) -> str:
        player, v = self.player(event.path), self.num(event.v)
        score = self.num(self.answers.get(event.child or ()))
        if player is CHANCE:
            p = self.trace.graph.edges.get((event.path, event.child), {}).get("p", 0)
            return f"This outcome adds {odds(p)} × {score} to the average, so v = {v} so far."
        if event.v == before.v:
            return f"The child gives {score}, no better for {player} than {v}, so v stays."
        if before.v is not None and v == self.num(before.v):
            return f"The child gives {score}, and v changes only by floating-point error."
        if before.v is None:
            text = f"{player}'s first option gives {score}, so v = {v}"
        else:
            better = (event.v is not None and event.v > before.v) == (player is MAX)
            verdict, so = ("better", "so") if better else ("worse", "yet")
            text = f"{score} is {verdict} for {player} than {self.num(before.v)}, {so} v = {v}"
        if event.alpha != before.alpha:
            return f"{text}. MAX is now sure of at least that: α = {self.num(event.alpha)}."
        if event.beta != before.beta:
            return f"{text}. MIN can now hold MAX to that: β = {self.num(event.beta)}."
        return text + "."

    def say_cut(self, event: Event, before: Event) -> str:
        skipped = sum(not searched(self.trace, path) for path in self.trace.graph.succ[event.path])
        skip = f"skip the other {'child' if skipped == 1 else f'{skipped} children'}"
        player, v, alpha, beta = self.player(event.path), event.v, event.alpha, event.beta
        if player is CHANCE:
            return f"No luck in the rest could bring the average between α and β: {skip}."
        if v is None or alpha is None or beta is None:
            return f"The code decides to {skip}."
        if player is MAX and v >= beta:
            return f"{self.num(v)} ≥ β = {self.num(beta)}, so MIN will never come here: {skip}."
        if player is not MAX and v <= alpha:
            return f"{self.num(v)} ≤ α = {self.num(alpha)}, so MAX will never come here: {skip}."
        reason = f"below β = {self.num(beta)}" if player is MAX else f"above α = {self.num(alpha)}"
        return f"The code decides to {skip}, although v = {self.num(v)} is {reason}. Is that safe?"

    def say_return(self, event: Event, before: Event) -> str:
        v = self.num(event.v)
        if not self.trace.graph.succ[event.path]:
            return f"Without looking any deeper, as from a table, this node returns {v}."
        if limit := {"≤": "most", "≥": "least"}.get(self.nodes[event.path].get("bound")):
            return f"This node returns {v}, a bound: its true value is at {limit} that."
        return f"This {self.player(event.path)} node is finished, and returns {v}."

    def say_done(self) -> str:
        trace, game = self.trace, self.trace.game
        if trace.error:
            return f"The search stopped here, with an error: it {explain(trace.error)}."
        value = getattr(trace.result, "value", self.nodes[()].get("value"))
        action = getattr(trace.result, "action", None)
        move = "" if action is None else f" and the chosen move is {action_name(action)}"
        seen = plural(len(trace.leaves), "leaf", "leaves")
        tops = [path for path in trace.graph if not searched(trace, path)]
        if is_written_out(game) and trace.depth is None:
            cut = plural(sum(len(self.nodes[p]["state"].leaves()) for p in tops), "leaf", "leaves")
        else:
            cut = plural(len(tops), "branch", "branches")
        return f"Done: the value is {self.num(value)}{move}, with {seen} examined and {cut} pruned."
