"""All the gene-network methods on one table, each at the same numbers of edges."""

from math import comb
from typing import Any

import numpy as np
from pydantic import Field

from edgewise.analysis.genes import in_reference, reference_pairs, regulators_of
from edgewise.analysis.held_out import BASELINE, held_out_rows, scored_sequence
from edgewise.core.errors import InputError
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.models.registry import all_models, get_model
from edgewise.results.network import Network
from edgewise.views.figures import MUTED, SERIES, Figure, chance_line, numbers, scatter
from edgewise.views.genes.recovery import PRECISION, RECALL, line_chart

LADDER = [step * 10**power for power in range(5) for step in (1, 2, 3, 5, 7)]
STEPS = 11
FEWEST_SAMPLES = 20


class MethodsQuestion(Schema):
    most_edges: int | None = Field(
        None, ge=1, le=30_000, description="By default ten a gene, and at most 10,000"
    )


class Links(Schema):
    """Edges, one list a field, which is a third of the size of one object an edge."""

    source: list[int] = Field(description="Index into the genes")
    target: list[int]
    strength: list[float]
    known: list[bool] = Field(description="Whether the reference joins the two")


class MethodCurve(Schema):
    """Lists hold one value for each network size."""

    method: str
    title: str
    given_regulators: bool
    edges: list[int]
    true_links: list[int]
    regulators_reached: list[int] = Field(description="Regulators with at least one edge")
    regulators_with_true_link: list[int]
    log_likelihood: list[float] = Field(description="Gain a sample and gene over having no edges")
    held_out_edges: list[int] = Field(description="Of the networks learnt without those samples")
    held_out_log_likelihood: list[float]
    network: Links = Field(description="At about `side_by_side_edges`")


class Methods(Schema):
    curves: list[MethodCurve]
    side_by_side_edges: int
    reference_pairs: int
    regulators: int
    held_out_samples: int
    figures: list[Figure]


def _sizes(network: Network, question: MethodsQuestion) -> list[int]:
    genes = len(network.markers)
    most = min(question.most_edges or min(10_000, 10 * genes), max(1, comb(genes, 2) // 2))
    return [*(size for size in LADDER if size < 0.9 * most), most][-STEPS:]


def _side_by_side(network: Network, sizes: list[int]) -> int:
    return min(sizes, key=lambda size: abs(size - 2 * len(network.markers)))


def split(network: Network, _: MethodsQuestion) -> list[dict[str, Any]]:
    if len(network.prepared.cells.centred) < FEWEST_SAMPLES:
        raise InputError(
            f"Comparing methods needs at least {FEWEST_SAMPLES} samples, to hold a fifth out."
        )
    models = [model for model in all_models() if model.sequence]
    variants = [(model.name, False) for model in models] + [(BASELINE, False)]
    if network.estimate.regulators is not None:
        able = [model.name for model in models if "regulators" in model.options.model_fields]
        variants += [(method, True) for method in (*able, BASELINE)]
    return [
        {"method": method, "given_regulators": given, "held_out": held_out}
        for method, given in variants
        for held_out in (False, True)
    ]


def run(
    network: Network, question: MethodsQuestion, part: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    method, sizes, regulators = part["method"], _sizes(network, question), regulators_of(network)
    title = "Plain correlation" if method == BASELINE else get_model(method).title
    given = [network.markers[gene] for gene in regulators] if part["given_regulators"] else []
    found = []
    gains: list[float] = []

    def report(stage: str = "", fraction: float | None = None) -> None:
        progress(f"Fitting: {title}", len(gains) / len(sizes))

    for stage, gain in scored_sequence(network, method, sizes, given, part["held_out"], report):
        found.append(stage)
        gains.append(round(gain, 5))
        report()
    edges = [len(stage.pairs) for stage in found]
    if part["held_out"]:
        return {"held_out_edges": edges, "held_out_log_likelihood": gains}
    true = [stage.pairs[in_reference(network, stage.pairs)] for stage in found]
    shown = found[sizes.index(_side_by_side(network, sizes))]
    return {
        "method": method,
        "title": title + (", given regulators" if given else ""),
        "given_regulators": bool(given),
        "edges": edges,
        "true_links": [len(pairs) for pairs in true],
        "regulators_reached": [int(np.isin(regulators, stage.pairs).sum()) for stage in found],
        "regulators_with_true_link": [int(np.isin(regulators, pairs).sum()) for pairs in true],
        "log_likelihood": gains,
        "network": {
            "source": shown.pairs[:, 0].tolist(),
            "target": shown.pairs[:, 1].tolist(),
            "strength": numbers(shown.strength, 3),
            "known": in_reference(network, shown.pairs).tolist(),
        },
    }


def combine(network: Network, question: MethodsQuestion, parts: list[dict[str, Any]]) -> Methods:
    curves = [
        MethodCurve(**whole, **held_out)
        for whole, held_out in zip(parts[::2], parts[1::2], strict=True)
    ]
    known = len(reference_pairs(network))
    regulators = len(regulators_of(network))
    charts = [
        (known, "Links that the reference has", "True links", "true_links"),
        (regulators, "Regulators with at least one edge", "Regulators", "regulators_reached"),
        (known, "Regulators with a true link", "Regulators", "regulators_with_true_link"),
        (1, "Fit to the samples used", "Log-likelihood gain", "log_likelihood"),
        (1, "Fit to held-out samples", "Log-likelihood gain", "held_out_log_likelihood"),
    ]
    figures = [_against_edges(curves, *chart) for wanted, *chart in charts if wanted]
    if known:
        figures.insert(1, _precision_recall(curves, known, comb(len(network.markers), 2)))
    return Methods(
        curves=curves,
        side_by_side_edges=_side_by_side(network, _sizes(network, question)),
        reference_pairs=known,
        regulators=regulators,
        held_out_samples=int(held_out_rows(len(network.prepared.cells.centred)).sum()),
        figures=figures,
    )


def _line(curve: MethodCurve, x: list[Any], y: list[Any]) -> dict[str, Any]:
    names = [model.name for model in all_models() if model.sequence]
    colour = SERIES[names.index(curve.method) % len(SERIES)] if curve.method in names else MUTED
    line = {"color": colour, "width": 2, "dash": "dash" if curve.given_regulators else "solid"}
    return scatter("lines+markers", x, y, name=curve.title, line=line, marker={"size": 4})


def _against_edges(curves: list[MethodCurve], title: str, measure: str, field: str) -> Figure:
    lines = [
        _line(
            curve, curve.held_out_edges if "held" in field else curve.edges, getattr(curve, field)
        )
        for curve in curves
    ]
    return line_chart(title, lines, "Edges", measure)


def _precision_recall(curves: list[MethodCurve], known: int, pairs: int) -> Figure:
    lines = []
    for curve in curves:
        points = [point for point in zip(curve.true_links, curve.edges, strict=True) if point[1]]
        recall = [round(true / known, 5) for true, _ in points]
        lines.append(_line(curve, recall, [round(true / edges, 5) for true, edges in points]))
    chance = chance_line(max(max(curve.true_links) for curve in curves) / known, known / pairs)
    return line_chart("Precision and recall", [*lines, chance], RECALL, PRECISION)
