"""A graph's communities, and the node whose known targets are enriched in one."""

import numpy as np

from edgewise.core.arrays import Array

SMALLEST_COMMUNITY = 3


def louvain(pairs: Array, seed: int) -> tuple[list[Array], float | None]:
    import networkx as nx

    if not len(pairs):
        return [], None
    graph = nx.Graph(pairs.tolist())
    groups = nx.community.louvain_communities(graph, seed=seed)
    kept = [np.array(sorted(group)) for group in groups if len(group) >= SMALLEST_COMMUNITY]
    return sorted(kept, key=len, reverse=True), nx.community.modularity(graph, groups)


def enriched_source(members: Array, arcs: Array, nodes: int) -> tuple[int, int]:
    """The source, and its arcs into `members`: none unless a Bonferroni binomial test passes."""
    from scipy.special import bdtrc

    inside = np.bincount(arcs[np.isin(arcs[:, 1], members), 0], minlength=nodes)
    share = np.bincount(arcs[:, 0], minlength=nodes) / nodes
    p_values = np.where(inside > 0, bdtrc(inside - 1, len(members), share), 1)
    best, tests = (
        int(p_values.argmin()),
        max(1, int(np.count_nonzero(share))) * nodes / len(members),
    )
    return best, int(inside[best]) if p_values[best] * tests < 0.05 else 0
