from edgewise.views.declarations import NoQuestion, View
from edgewise.views.evidence import edge, marker, overviews, response

VIEWS = (
    View("edge", edge.Pair, edge.EdgeEvidence, edge.edge_evidence, edge.offline_pairs),
    View(
        "response",
        response.Axes,
        response.ResponseCurve,
        response.response_curve,
        response.offline_axes,
    ),
    View(
        "marker",
        marker.Marker,
        marker.MarkerEvidence,
        marker.marker_evidence,
        marker.offline_markers,
    ),
    View(
        "correlations",
        NoQuestion,
        overviews.Correlations,
        overviews.correlations,
        overviews.when_narrow,
    ),
    View(
        "histograms", NoQuestion, overviews.Histograms, overviews.histograms, overviews.when_narrow
    ),
)
