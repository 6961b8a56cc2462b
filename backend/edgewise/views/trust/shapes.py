"""Does each marker look like cells drawn from the fitted model?"""

from functools import partial

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.analysis.diagnostics.normality import EDGES, predictive_check
from edgewise.core.arrays import Array
from edgewise.results.network import Network
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.evidence.densities import FEWEST_CELLS
from edgewise.views.figures import MUTED, NEGATIVE, POSITIVE, Figure, axis, figure, numbers, scatter
from edgewise.views.trust.checks import (
    NextStep,
    TrustCheck,
    Verdict,
    change_set_up,
    listed,
    scope,
    table_of,
)

HARMLESS_FAR_SHARE = 0.003
FAR = 4
CORRECTED = NextStep(
    text="Let Edgewise correct for skew and outliers, as it does by default.",
    button="Fit again with the correction",
    refit={"robust": True},
)
ON_RANKS = NextStep(
    text="See which links hold when only the order of each gene's values counts.",
    button="Fit again on ranks",
    refit={"transform": "rank"},
)


def check_shapes(network: Network, cells: CheckedCells) -> TrustCheck:
    count, noun = len(cells.measured), network.prepared.row_noun
    found = predictive_check(cells, network.seed)
    gaps, limit = found.distance, found.limit
    floors = cells.at_floor.mean(axis=0)
    findings = [
        _finding(cells.measured[:, marker], floors[marker], gaps[marker] > limit)
        for marker in range(len(cells.names))
    ]
    order = np.lexsort((-gaps, np.array(findings) == ""))
    odd = [marker for marker in order if findings[marker]]
    robust = bool(network.prepared.recipe.robust)
    # The robust estimator leaves a floor's ties in the cells, and corrects the correlations.
    left = [m for m in odd if not robust or (found.entered_distance[m] > limit and not floors[m])]
    verdict, answer = _conclusion(
        network, *([cells.names[m] for m in each] for each in (odd, left))
    )
    return TrustCheck(
        key="shapes",
        question=f"Do the {noun}s look as the model expects?",
        verdict=verdict,
        answer=answer + scope(network),
        next_step=_remedy(network) if verdict == "caution" else None,
        explanation=f"The band covers 95% of experiments of {count:,} {noun}s simulated from a "
        f"Gaussian model fitted to yours (a posterior predictive check). The gap is the largest "
        f"share of {noun}s that lies on the wrong side of any value; up to {limit:.0%} is harmless "
        "or chance."
        + (
            " Cells at a floor stay piled up: the correction for them is made in the correlations."
            if robust and floors.any()
            else ""
        ),
        gallery=[
            _figure(
                cells.names[m], found.measured[m], found.entered[m] if robust else None, found.band
            )
            for m in order
            if count >= FEWEST_CELLS
        ],
        table=table_of(
            "Each marker as measured",
            ["Marker", "Finding", "Gap", "Predictive p-value"],
            [
                [
                    cells.names[m],
                    findings[m] or "as expected",
                    f"{gaps[m]:.1%}",
                    f"{p:.2f}" if (p := found.p_value[m]) >= 0.01 else "below 0.01",
                ]
                for m in order
            ],
        ),
    )


def _remedy(network: Network) -> NextStep:
    if not isinstance(network.prepared, ExpressionMatrix):
        return CORRECTED
    if network.prepared.recipe.transform == "rank":
        return change_set_up("Ranks cannot part tied values. Leave out the genes named here.")
    return ON_RANKS


def _finding(values: Array, floor: float, departs: bool) -> str:
    if floor:
        return f"{floor:.0%} at the floor"
    if departs:
        skew, kurtosis = (values**3).mean(), (values**4).mean()
        if abs(skew) > 0.5:
            return f"a long {'bright' if skew > 0 else 'dim'} tail"
        return "heavy tails" if kurtosis > 3 else "flat, or two peaks"
    far = (np.abs(values) > FAR).sum()
    return "outliers" if far > max(1, HARMLESS_FAR_SHARE * len(values)) else ""


def _conclusion(network: Network, odd: list[str], left: list[str]) -> tuple[Verdict, str]:
    if not odd:
        return "good", "Yes. Every marker follows a bell curve closely enough."
    departs = f"{listed(odd)} {'departs' if len(odd) == 1 else 'depart'} from a bell curve"
    if not network.prepared.recipe.robust:
        return "caution", f"Not quite: {departs}, which can create false links."
    corrected = "Edgewise corrected for skew, floors and outliers before the fit"
    if left:
        return "neutral", (
            f"Mostly. As measured, {departs}. {corrected}, but left the shape of {listed(left)} "
            "largely as it was, because that fits the links better."
        )
    return "good", f"Yes, after correction. As measured, {departs}; {corrected}."


def _figure(name: str, measured: Array, entered: Array | None, band: Array) -> Figure:
    middles = numbers((EDGES[1:] + EDGES[:-1]) / 2)
    edge = {"width": 1, "color": POSITIVE}
    curve = partial(scatter, "lines", middles, hoverinfo="skip")
    data = [
        {
            "type": "bar",
            "name": "As measured",
            "x": middles,
            "y": numbers(measured),
            "marker": {"color": MUTED, "opacity": 0.45},
        },
        curve(band[0], line=edge, showlegend=False),
        curve(
            band[1], line=edge, name="The model expects", fill="tonexty", fillcolor=f"{POSITIVE}33"
        ),
    ]
    if entered is not None:
        data.append(curve(entered, name="After correction", line={"color": NEGATIVE, "width": 2}))
    return figure(
        name,
        data,
        xaxis=axis("Standard deviations from the sample's mean"),
        yaxis=axis("Share", tickformat=".0%"),
        bargap=0.05,
    )
