from edgewise.views.declarations import NoQuestion, View, ask_once
from edgewise.views.graph.payload import Graph, graph

VIEWS = (View("graph", NoQuestion, Graph, graph, ask_once),)
