from edgewise.views.declarations import NoQuestion, View, ask_once
from edgewise.views.graph.payload import Graph, OwnGraphs, graph, own_graphs

VIEWS = (
    View("graph", NoQuestion, Graph, graph, ask_once),
    View(
        "own-graphs",
        NoQuestion,
        OwnGraphs,
        own_graphs,
        lambda network: [NoQuestion()] if network.own_networks else [],
    ),
)
