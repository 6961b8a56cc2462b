"""Edgewise from Python."""

from edgewise.library.networks import analyse, annotate, export, load, to_networkx, view
from edgewise.library.studies import compare, fit, inspect, populations
from edgewise.results.network import Network
from edgewise.study.recipe import Recipe

__all__ = [
    "Network",
    "Recipe",
    "analyse",
    "annotate",
    "compare",
    "export",
    "fit",
    "inspect",
    "load",
    "populations",
    "to_networkx",
    "view",
]
