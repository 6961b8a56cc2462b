"""Whether a graph makes two nodes independent given others.

Without arrows, they are so when every path between them passes through a given node. With arrows
(d-separation) the rule turns round where two arrowheads meet: a path passes there only if that
node, or one downstream of it, is given.
"""

from collections import defaultdict, deque
from collections.abc import Collection

Arcs = list[list[int]]


def open_path(arcs: Arcs, first: int, second: int, given: set[int], *, directed: bool) -> list[int]:
    """A shortest path that `given` leaves open, or none."""
    steps = defaultdict(list)
    for parent, child in arcs:
        steps[parent].append((child, directed, False))
        steps[child].append((parent, False, directed))
    opened = ancestors(arcs, given)
    # A state is a node, and whether the path entered it by an arrowhead.
    before: dict[tuple[int, bool], tuple[int, bool] | None] = {(first, False): None}
    waiting = deque(before)
    while waiting:
        state = waiting.popleft()
        node, by_head = state
        if node == second:
            path = [node]
            while (earlier := before[state]) is not None:
                path.append(earlier[0])
                state = earlier
            return path[::-1]
        for other, head_there, head_here in steps[node]:
            passes = node in opened if by_head and head_here else node not in given
            if passes and other != first and (other, head_there) not in before:
                before[other, head_there] = state
                waiting.append((other, head_there))
    return []


def ancestors(arcs: Arcs, nodes: Collection[int]) -> set[int]:
    """The nodes themselves and their ancestors."""
    parents = defaultdict(list)
    for parent, child in arcs:
        parents[child].append(parent)
    found, newest = set(nodes), set(nodes)
    while newest:
        newest = {parent for node in newest for parent in parents[node]} - found
        found |= newest
    return found
