"""Who meets whom in one round of a Swiss tournament."""

from collections.abc import Callable, Mapping, Sequence

Pair = tuple[str, str]


def pair_up(
    waiting: Sequence[str], ratings: Mapping[str, float], meetings: Callable[[str, str], int]
) -> list[Pair]:
    """From the top down, give each agent the nearest-rated opponent of those it has met least.

    There are no byes: an agent that is left over meets one who already has a match.
    """
    queue, pairs = sorted(waiting, key=lambda name: -ratings[name]), []
    while queue:
        name = queue.pop(0)
        others = queue or [other for other in ratings if other != name]
        costs = {
            other: (meetings(name, other), abs(ratings[name] - ratings[other])) for other in others
        }
        opponent = min(others, key=costs.__getitem__)
        if queue:
            queue.remove(opponent)
        pairs.append((name, opponent))
    return pairs
