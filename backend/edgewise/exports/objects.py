"""A result as the objects of other libraries: a networkx graph, and annotations of an AnnData."""

from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.errors import InputError
from edgewise.exports.cytoscape import shown_edges
from edgewise.exports.display import Display
from edgewise.reading.single_cell import feature_names, feature_types
from edgewise.reading.table import number_repeats
from edgewise.results.network import Network


def as_graph(network: Network, display: Display) -> Any:
    import networkx as nx

    directed = network.estimate.directed
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(network.markers)
    for edge in shown_edges(network, display):
        ends = edge.pop("source"), edge.pop("target")
        graph.add_edge(*ends, **edge)
        if directed and not edge["arrow"]:
            graph.add_edge(*ends[::-1], **edge)
    return graph


def add_network(data: Any, network: Network, key: str) -> None:
    from scipy.sparse import csr_matrix

    table = network.table()
    edges = network.edges().dropna(axis=1, how="all")
    texts = {str(name): edges[name].fillna("").astype(str) for name in edges.select_dtypes(object)}
    data.uns[key] = {"model": network.model, "edges": edges.assign(**texts)}
    if (places := _places(data.var, network)) is None:
        return
    matrices = {key: np.where(table.selected, table.strength, 0)}
    if table.probability is not None:
        matrices[f"{key}_probability"] = table.probability
    for name, values in matrices.items():
        matrix = csr_matrix((values, tuple(places[table.pairs].T)), (data.n_vars, data.n_vars))
        matrix.eliminate_zeros()
        data.varp[name] = matrix if network.estimate.directed else matrix + matrix.T


def add_labels(data: Any, labels: pd.Series, key: str) -> None:
    if len(labels) != data.n_obs:
        raise InputError(
            f"The populations label {len(labels):,} cells, and the AnnData has {data.n_obs:,}. "
            "Find them in this same object."
        )
    data.obs[f"{key}_population"] = labels.array


def _places(features: pd.DataFrame, network: Network) -> Any:
    """Each marker's row of `var`, or None for proteins that lie in `obsm`.

    A gene and an antibody may share a name, so all the markers must be of one type.
    """
    channels = network.prepared.channels or [None] * len(network.markers)
    written = [channel or name for channel, name in zip(channels, network.markers, strict=True)]
    types = feature_types(features)
    kinds = np.zeros(len(features)) if types is None else np.asarray(types, str)
    names = feature_names(features)
    for kind in np.unique(kinds):
        own = np.flatnonzero(kinds == kind)
        known = dict(zip(number_repeats(names[at] for at in own), own, strict=True))
        for wanted in (written, network.markers):
            if all(name in known for name in wanted):
                return np.array([known[name] for name in wanted])
    return None
