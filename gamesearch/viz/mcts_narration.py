"""What to say about each phase of a Monte Carlo search: a sentence, and for two, a table."""

from itertools import pairwise
from math import isinf

from .._notation import action_name, num, plural
from ..game import CHANCE
from ..search.mcts import MCTS
from .mcts_history import History

ROWS = 9
Table = tuple[str, list[list[str]]]  # A title, and rows that begin with the headings.


def sentence(history: History, step: int) -> str:
    done, text = history.steps[step], "The tree is only its root. Step forward to begin."
    if step:
        text = f"Iteration {done.iteration:,}, {done.phase}: {PHASES[done.phase](history, step)}"
    if history.finished and step == len(history.steps) - 1:
        solved = history.root.player is None or history.root.state in history.search.proofs
        why = "The root's value is known" if solved else "It was interrupted"
        text += " " + (history.problem or why + ", so the search stops.")
    return text


def _selection(history: History, step: int) -> str:
    node = history.steps[step].node
    moves = " → ".join(action_name(n.action) for n in node.lineage()[-2::-1][:8])
    why = "ends the game" if node.player is None else "has a move that is not in the tree yet"
    if node.player and (stats := history.stats(node, step)) and stats.proven:
        why = "is proven"
    if not moves:
        return f"the root {why}, so we stay there."
    forks = zip(pairwise(node.lineage()[::-1]), history.scores[step], strict=True)
    for (parent, child), row in () if history.search.prove else forks:
        if row and row[parent.children.index(child)] < max(row) - 1e-9:
            return f"the code goes down {moves}, passing over a better score than {child.action}'s."
    return f"follow the best score at each choice ({moves}) to a node that {why}."


def _expansion(history: History, step: int) -> str:
    selected, node = history.steps[step - 1].node, history.steps[step].node
    added = len(history.children(selected, step)) - len(history.children(selected, step - 1))
    if not added:
        return "nothing is added, because this node is finished or has had no playout yet."
    return f"add {plural(added, 'node', 'nodes')}, and go on from the move {node.action}."


def _simulation(history: History, step: int) -> str:
    moves = len(history.playouts[step][0])
    how = f"after {plural(moves, 'move', 'moves')} outside the tree" if moves else "with no playout"
    return f"{how}, the result is {num(history.steps[step].utility)} for MAX."


def _backpropagation(history: History, step: int) -> str:
    return "each node on the path counts the result for the player who moved into it."


PHASES = {f.__name__[1:]: f for f in (_selection, _expansion, _simulation, _backpropagation)}


def scores(history: History, step: int, depth: int) -> Table:
    """How a selection chose at this depth of its path. The winner comes first."""
    depth = min(depth, len(history.scores[step]) - 1)
    node, chosen = history.steps[step].node.lineage()[::-1][depth : depth + 2]
    if node.player is CHANCE:
        return f"Chance gives {chosen.action}", []
    children = history.children(node, step)
    scored = zip(children.items(), history.scores[step][depth], strict=False)
    ranked = sorted(scored, key=lambda item: (item[0][0] is not chosen, -item[1]))[:ROWS]
    formula = "=UCB1" if type(history.search).score is MCTS.score else "=score"
    prior = getattr(history.search, "prior", None)
    rows = [["move", "N", *(["prior"] if prior else []), "mean Q", "+bonus", formula]]
    for (child, stats), score in ranked:
        bonus, total = ("∞" if isinf(x) else f"{x:.3f}" for x in (score - stats.mean, score))
        name = "▶" * (child is chosen) + action_name(child.action)
        extra = [f"{prior(node, child):.2f}"] if prior else []
        terms = (f"{stats.mean:.3f}", bonus) if stats.visits else ("new", "")
        rows.append([name, str(stats.visits), *extra, *terms, stats.proven or total])
    more = f" ({ROWS} of {len(children)})" if len(children) > ROWS else ""
    return f"{node.player} chooses at depth {depth}{more}", rows


def changes(history: History, step: int) -> Table:
    """The numbers that a backpropagation changed, from the root down."""
    rows = [["node", "side", "N", "Q"]]
    for node in history.steps[step].node.lineage()[::-1]:
        old, new = (history.stats(node, when) for when in (step - 1, step))
        if old and new:
            name = action_name(node.action) if node.parent else "root"
            means = f"{old.mean:.2f}→{new.mean:.2f}"
            rows.append([name, str(node.side), f"{old.visits}→{new.visits}", means])
    if len(rows) > ROWS + 1:
        rows[ROWS:-1] = [["⋮"] * 4]
    return "What changed, and for whom", rows
