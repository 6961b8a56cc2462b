from edgewise.analysis.genes import degrees, regulators_of
from edgewise.results.network import Network, is_wide
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.declarations import Analysis, NoQuestion, View
from edgewise.views.genes import bootstrap, methods
from edgewise.views.genes.neighbourhood import GeneQuestion, Neighbourhood, neighbourhood
from edgewise.views.genes.overview import Overview, overview
from edgewise.views.genes.recovery import Recovery, recovery
from edgewise.views.genes.separation import Separation, SeparationQuestion, separation
from edgewise.views.genes.structure import Structure, structure, top_hubs

OFFLINE_REGULATORS = 150


def _of_genes(network: Network) -> bool:
    return isinstance(network.prepared, ExpressionMatrix) or is_wide(network)


def _once(network: Network) -> list[NoQuestion]:
    return [NoQuestion()] if _of_genes(network) else []


def _if_scored(network: Network) -> list[NoQuestion]:
    return _once(network) if is_wide(network) and network.table().scoring() else []


def _hubs_and_regulators(network: Network) -> list[GeneQuestion]:
    if not _of_genes(network):
        return []
    degree = degrees(network.selected_pairs(), len(network.markers))
    regulators = sorted(regulators_of(network), key=lambda gene: -degree[gene])
    genes = dict.fromkeys([*top_hubs(degree), *regulators[:OFFLINE_REGULATORS]])
    return [GeneQuestion(gene=network.markers[gene]) for gene in genes]


VIEWS = (
    View("overview", NoQuestion, Overview, overview, _once),
    View("structure", NoQuestion, Structure, structure, _once),
    View("recovery", NoQuestion, Recovery, recovery, _if_scored),
    View("neighbourhood", GeneQuestion, Neighbourhood, neighbourhood, _hubs_and_regulators),
    View("separation", SeparationQuestion, Separation, separation, lambda _: []),
)
ANALYSES = (
    Analysis(
        "methods",
        "Compare the gene-network methods on this table, at equal numbers of edges",
        methods.MethodsQuestion,
        methods.Methods,
        methods.split,
        methods.run,
        methods.combine,
    ),
    Analysis(
        "bootstrap",
        "How often each edge of a hill-climb network comes back in resamples",
        bootstrap.BootstrapQuestion,
        bootstrap.Bootstrap,
        bootstrap.split,
        bootstrap.run,
        bootstrap.combine,
        uses_reference=False,
    ),
)
