"""Writes the test vectors that hold the page's selection and scoring to Python's.

Each is a fit's `graph` view, and what the edge table makes of it at some thresholds.
"""

import json
import sys
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np

import edgewise
from edgewise.examples import all_examples
from edgewise.exports.display import Display
from edgewise.exports.methods import reference_sentence, selection_sentence
from edgewise.models.fitting import fit_network
from edgewise.models.registry import get_model
from edgewise.reading.reference import Reference
from edgewise.results.kinds import AnyEstimate, PenaltyPath, WithPosterior

# By name, an example and the options that are added to its own.
FITS = {
    "posterior": ("sachs", {}),
    "posterior with rules": ("sachs", {"model": "neighbourhood"}),
    "difference": ("donors", {}),
    "wide inclusion": ("regulons", {}),
    "inclusion with regulators": ("sachs", {"model": "nodewise", "regulators": ["raf", "pkc"]}),
    "penalty path": ("sachs", {"model": "glasso"}),
    "directed graph": ("sachs", {"model": "hill-climb"}),
    "moral graph": ("sachs", {"model": "hill-climb", "moralise": True}),
    "graph posterior": ("pathway", {}),
}


def fitted(name, options):
    example = next(one for one in all_examples() if one.name == name)
    request = {"recipe": example.recipe.model_dump(exclude_defaults=True)} | example.request
    with TemporaryDirectory() as folder:
        network = edgewise.fit(example.write(Path(folder)), **request | options)
    every_third = Reference(name="Any", pairs=list(combinations(network.markers, 2))[::3])
    return replace(network, reference=example.reference or every_third)


def with_probabilities(network, levels):
    """The same posterior, with these probabilities in turn at δ = 0, and sizes that often tie."""
    estimate = network.estimate
    sizes = {rule: 0.05 + size.round(1) for rule, size in estimate.posterior.sizes.items()}
    inclusion = np.resize(levels, len(estimate.pairs))
    posterior = replace(estimate.posterior, inclusion=inclusion, sizes=sizes)
    return replace(network, estimate=replace(estimate, posterior=posterior))


def in_two_populations(network):
    """Every condition against the control, with half of the donors' cells as each population."""
    samples = tuple(
        replace(sample, population="xy"[sample.donor < "D5"]) for sample in network.prepared.samples
    )
    model, prepared = get_model("compare"), replace(network.prepared, samples=samples)
    return replace(fit_network(prepared, model, model.options()), reference=network.reference)


def networks():
    found = {name: fitted(*fit) for name, fit in FITS.items()}
    kinds = {type(network.estimate) for network in found.values()}
    assert kinds == set(get_args(get_args(AnyEstimate)[0])), "Add the new kind to FITS."
    found["differences by population"] = in_two_populations(found["difference"])
    # Ties at a threshold and at a rate, sums that end on a half, and gaps that rounding closes.
    found["ties"] = with_probabilities(found["posterior"], [1, 0.95, 0.9, 0.75, 0.5, 0.9, 0])
    close = [0.50001, 0.90004, 0.89996, 2e-5, 0.49999, 4e-5, 0.99999]
    found["near ties"] = with_probabilities(found["posterior with rules"], close)
    return found


def displays(network):
    estimate, table = network.estimate, network.table()
    if table.sure is None:
        levels = estimate.penalties if isinstance(estimate, PenaltyPath) else table.score
        thresholds = [None, *np.unique(levels)[::2].tolist(), 0.1125, 0.3125, 1234.5]
        return [Display(threshold=threshold) for threshold in thresholds]
    cuts = [{}, *({"threshold": one} for one in (0.1, 0.5, 0.74, 0.9, 0.99))]
    cuts += [{"false_discovery_rate": rate} for rate in (0, 0.01, 0.025, 0.05, 0.2)]
    if not isinstance(estimate, WithPosterior):
        return [Display(**cut) for cut in cuts]
    return [
        Display(delta=delta, rule=rule, **cut)
        for delta, rule, cut in product((None, 0, 0.05, 0.6), estimate.posterior.sizes, cuts)
    ]


def case(network, graph, display):
    table = network.table(display)
    scoring, arrow, known = table.scoring(), table.arrow, table.in_reference
    pairs, listed = table.pairs.tolist(), {(edge.source, edge.target) for edge in graph.edges}

    def named(rows):
        return " ".join(
            f"{pairs[row][0]}{'>' if arrow[row] else '-'}{pairs[row][1]}{'*' * int(known[row])}"
            for row in rows
        )

    return {
        "asked": display.model_dump(include={"delta", "rule", "threshold", "false_discovery_rate"}),
        "order": named(row for row in table.best if not graph.wide or (*pairs[row],) in listed),
        "lines": named(table.lines),
        "strengths": table.strength[table.lines].tolist(),
        "expected_false": table.expected_false,
        "found": scoring.found,
        "average_precision": scoring.average_precision,
        "sentences": [selection_sentence(network, display), reference_sentence(network, display)],
    }


def vector(name, network):
    graph = edgewise.view(network, "graph")
    cases = [case(network, graph, display) for display in displays(network)]
    return {"name": name, "graph": graph.model_dump(mode="json"), "cases": cases}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps([vector(*named) for named in networks().items()]))
