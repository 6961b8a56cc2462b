import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edgewise.analysis.refits import prepare_again
from edgewise.core.errors import InputError, LimitError
from edgewise.core.progress import silent
from edgewise.models.fitting import fit_network
from edgewise.models.registry import get_model
from edgewise.reading.reference import Reference
from edgewise.results.reference import match_reference
from edgewise.simulation.graphs import simulate_network
from edgewise.stats.metrics import average_precision
from edgewise.stats.pairs import partial_correlations
from edgewise.study.prepared import Cells
from edgewise.study.summarise.from_cells import prepare_cells
from edgewise.views.trust.replicates import REPLICATES
from edgewise.views.trust.sensitivity import SENSITIVITY
from tests.trust.fits import fitted


def analyse(analysis, network, **question):
    """As a worker runs it: parts and outcomes travel as JSON."""
    asked = analysis.question(**question)
    parts = json.loads(json.dumps(analysis.split(network, asked)))
    outcomes = [analysis.run(network, asked, part, silent) for part in parts]
    return analysis.combine(network, asked, json.loads(json.dumps(outcomes)))


def linked_by_outliers(count):
    """m1 and m2 share nothing but a few wild cells; m3 and m4 are truly linked."""
    cells = np.random.default_rng(1).normal(size=(count, 5))
    cells[:, 3] += cells[:, 2]
    cells[::200, :2] += 12
    return cells


@pytest.mark.parametrize("model", ["sparse", "hill-climb"])
def test_ranks_expose_a_link_made_by_outliers(model):
    check = analyse(SENSITIVITY, fitted(linked_by_outliers(2000), model))
    [row] = check.table.rows
    assert set(row[0].split()) >= {"m1", "m2"}
    assert [row[1][:3], row[-1][:2]] == ["yes", "no"]
    assert check.verdict == "caution"
    assert check.answer.startswith("Yes.")
    assert " – ".join(check.next_step.pair) in check.answer


def test_ranks_on_a_stored_subset_blame_nothing_on_its_size():
    cells = linked_by_outliers(60_000)
    cells[:, 4] += 0.17 * cells[:, 2]
    network = fitted(cells)
    kept = Cells(*(own[:150] for own in vars(network.prepared.cells).values() if own is not None))
    network = replace(network, prepared=replace(network.prepared, cells=kept))
    assert network.edges()["selected"].sum() == 3
    assert [row[0] for row in analyse(SENSITIVITY, network).table.rows] == ["m1 – m2"]


def test_a_denser_prior_raises_probabilities_and_a_sparser_one_lowers_them():
    network = fitted(simulate_network("random", 10, 1).draw(80, 1))
    [chart] = analyse(SENSITIVITY, network).figures
    means = {trace["name"]: np.mean(trace["x"]) for trace in chart.data}
    assert means["A sparser prior"] < means["This fit"] < means["A denser prior"]


@pytest.mark.parametrize("size", [90, 900])
def test_subsets_stay_centred_within_samples_and_adjusted(size):
    rng = np.random.default_rng(2)
    sample, covariate = np.arange(3000) % 3, rng.normal(size=(3000, 1))
    cells = rng.normal(size=(3000, 3)) + 5 * sample[:, None] + 2 * covariate
    prepared = prepare_cells(cells, sample=sample, covariates=covariate, robust=True)
    again = prepare_again(prepared, np.arange(size))
    assert again.count == size
    assert again.correlation() == pytest.approx(np.eye(3), abs=3 / np.sqrt(size))


def test_small_subsets_keep_their_donors_and_no_prior_is_tried_in_vain():
    cells = np.random.default_rng(2).normal(size=(2000, 3))
    prepared = prepare_cells(cells, sample=np.arange(2000) % 4)
    samples = tuple(replace(sample, donor=sample.name) for sample in prepared.samples)
    prepared, sparse = replace(prepared, samples=samples), get_model("sparse")
    assert [each.donor for each in prepare_again(prepared, np.arange(80)).samples] == list("0123")
    network = fit_network(prepared, sparse, sparse.options())
    assert SENSITIVITY.split(network, SENSITIVITY.question()) == ["ranks"]


def test_more_cells_find_more_of_the_network():
    truth = simulate_network("hub", 10, 2)
    network = fitted(truth.draw(4000, 1))
    pairs = [
        tuple(truth.markers[m] for m in pair) for pair in network.estimate.pairs[truth.edges()]
    ]
    network = replace(network, reference=Reference(name="truth", pairs=pairs))
    answer = analyse(REPLICATES, network, sizes=[1500, 40], models=["sparse", "glasso"], subsets=4)
    few, many = answer.rows[:2]
    assert [(row.size, row.subsets) for row in answer.rows] == [(40, 4), (1500, 2)] * 2
    assert answer.full_links == 9
    assert few.confirmed < 7 < 8 <= many.confirmed <= many.selected
    assert few.against_reference < 0.9 < many.against_reference
    assert answer.check.answer.startswith("About 1,500 cells.")


@pytest.mark.parametrize(
    ("question", "error", "words"),
    [
        ({"sizes": [600]}, InputError, "sizes up to 500"),
        ({"models": ["compare"]}, InputError, "Choose from: sparse"),
        ({"sizes": list(range(20, 32)), "subsets": 50}, LimitError, "the limit is 400"),
    ],
)
def test_a_study_that_cannot_run_is_refused_at_once(question, error, words):
    network = fitted(np.random.default_rng(1).normal(size=(1000, 3)))
    with pytest.raises(error, match=words):
        REPLICATES.split(network, REPLICATES.question(**question))


def test_eight_sets_of_100_sachs_cells_match_the_worked_example(sachs_baseline, sachs_consensus):
    dense = get_model("dense")
    network = fit_network(sachs_baseline, dense, dense.options())
    network = replace(network, reference=Reference(name="consensus", pairs=sachs_consensus))

    def means_over(seeds):
        answers = [
            analyse(
                REPLICATES,
                replace(network, options=network.options | {"seed": seed}),
                sizes=[100],
                models=["dense", "neighbourhood"],
            )
            for seed in seeds
        ]
        assert answers[0].full_links == 8
        rows = pd.DataFrame(row.model_dump() for answer in answers for row in answer.rows)
        means = rows.groupby("model").mean()
        assert means.loc["dense", "selected"] == pytest.approx(23, abs=2)
        assert means.loc["neighbourhood", "selected"] == pytest.approx(4.8, abs=0.5)
        assert means.loc["neighbourhood", "confirmed"] == pytest.approx(4.6, abs=0.5)
        return means

    # The example split the cells once, and a mean AP moves by about 0.02 from split to split.
    usual = means_over([1, 2, 3])
    assert usual["against_reference"].between(0.66 - 0.03, 0.69 + 0.03).all()
    assert usual["against_full"].between(0.85 - 0.03, 0.89 + 0.03).all()
    # Its split was a kind one. Given one as kind to plain partial correlations, both models match.
    kind = means_over([s for s in range(75) if plain_precisions_reach(network, s, 0.655, 0.845)])
    assert kind["against_reference"].tolist() == pytest.approx([0.66, 0.69], abs=0.015)
    assert kind["against_full"].tolist() == pytest.approx([0.85, 0.89], abs=0.025)


def plain_precisions_reach(network, seed, against_reference, against_full):
    cells, pairs = network.prepared.cells.values, network.estimate.pairs
    subsets = cells[np.random.default_rng(seed).permutation(len(cells))[:800].reshape(8, 100)]
    sizes = [abs(partial_correlations(np.linalg.inv(np.cov(own.T)), pairs)) for own in subsets]
    truths = (
        (match_reference(network.reference, network.markers).holds(pairs), against_reference),
        (network.pair_table()["selected"].to_numpy(), against_full),
    )
    return all(
        np.mean([average_precision(size, true) for size in sizes]) >= least
        for true, least in truths
    )
