"""The arrows' scores against a reference, with their precision-recall curve."""

import numpy as np

from edgewise.analysis.arrows import ArrowScores, score_arrows
from edgewise.reading.reference import Reference
from edgewise.results.kinds import GraphPosterior
from edgewise.results.network import Network
from edgewise.results.reference import match_reference
from edgewise.stats.metrics import precision_recall
from edgewise.views.figures import POSITIVE, Figure, axis, chance_line, figure, scatter


class Accuracy(ArrowScores):
    curve: Figure


def accuracy(network: Network, estimate: GraphPosterior, reference: Reference) -> Accuracy:
    scores = score_arrows(network, estimate, reference)
    true = match_reference(reference, network.markers).holds(estimate.pairs, directed=True)
    precision, recall = precision_recall(network.table().score, true)
    steps = np.append(0, recall), np.append(precision[0], precision)
    traces = [
        scatter(
            "lines", *steps, name="Ranked by probability", line={"color": POSITIVE, "shape": "vh"}
        ),
        chance_line(1, float(true.mean())),
    ]
    if scores.arrows:
        point = [scores.right / max(1, scores.arcs)], [scores.right / scores.arrows]
        traces.append(scatter("markers", *point, name="Arrows drawn", marker={"size": 11}))
    curve = figure(
        "Precision and recall, counting direction",
        traces,
        xaxis=axis("Share of the reference’s arrows found (recall)", range=[-0.02, 1.02]),
        yaxis=axis("Share that are right (precision)", range=[-0.02, 1.04]),
    )
    return Accuracy(**scores.model_dump(), curve=curve)
