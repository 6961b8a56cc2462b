"""Which arrows the causal model draws, under default settings."""

import numpy as np
import pandas as pd
import pytest

import edgewise
from benchmarks.comparison import phospho_markers
from benchmarks.direction import arrow_counts, precision_and_recall
from edgewise.core.errors import InputError
from edgewise.core.progress import silent
from edgewise.examples import sachs
from edgewise.models.causal.stability import (
    MOST_RESAMPLES,
    RESAMPLES,
    least_support,
    resample_support,
)
from edgewise.simulation.pathways import simulate_experiments


def chain(markers):
    return 0.7 * np.eye(markers, k=1)


def causal(cells, **options):
    return edgewise.fit(cells, model="causal", **options)


def arrows(network):
    return set(map(tuple, network.edges().query("selected")[["source", "target"]].to_numpy()))


def targets(network):
    found = np.argwhere(network.estimate.perturbations.targets > 0.5)
    return {(network.estimate.perturbations.conditions[c], network.markers[m]) for c, m in found}


def test_unlabelled_interventions_give_precise_and_complete_arrows():
    precision, recall = precision_and_recall(8)
    assert precision >= 0.95
    assert recall >= 0.8


def test_the_sampler_finds_a_pathway_of_twenty_markers():
    right, selected, true = arrow_counts(0, markers=20, perturbed=8)
    assert right >= 0.95 * selected
    assert right >= 0.8 * true


@pytest.mark.parametrize("markers", [3, 12, 20])
def test_an_observational_chain_gets_lines_and_no_arrow(markers):
    network = causal(simulate_experiments(chain(markers), {"only": []}, 3000, 0))
    table = network.edges()
    assert len(table) == markers * (markers - 1)
    assert table["linked"].sum() == 2 * (markers - 1)
    assert not table["selected"].any()
    # Nearly all equivalent chains point their last link outwards, which is no evidence.
    assert table["probability"].max() == pytest.approx(1 - 1 / markers, abs=0.06)


def test_a_collider_is_oriented_without_experiments():
    slopes = chain(4)
    slopes[0, 1], slopes[0, 2] = 0, 0.7
    network = causal(simulate_experiments(slopes, {"only": []}, 2000, 0))
    assert arrows(network) == {("m1", "m3"), ("m2", "m3"), ("m3", "m4")}
    assert set(network.edges().query("selected")["decided_by"]) == {"collider", "neighbours"}
    assert any("No perturbation stands behind 3" in note.text for note in network.notes)


@pytest.fixture(scope="module")
def drugged():
    return simulate_experiments(chain(4), {"control": [], "drug": [1], "sham": []}, 700, 0)


def test_a_wrong_expected_target_is_overruled(drugged):
    network = causal(drugged, targets=[("Drug", "m3"), ("sham", "m1")])
    assert targets(network) == {("drug", "m2")}
    assert arrows(network) == {("m1", "m2"), ("m2", "m3"), ("m3", "m4")}
    orientations = edgewise.view(network, "pathway").orientations
    assert [own.conditions for own in orientations] == [["drug"], ["drug"], []]
    assert [own.nearby for own in orientations] == [[], [], ["drug"]]


def test_the_same_seed_gives_the_same_table(drugged):
    pd.testing.assert_frame_equal(causal(drugged).edges(), causal(drugged).edges())


@pytest.mark.parametrize("markers", [4, 16])
def test_required_and_forbidden_arcs_hold(markers):
    cells = simulate_experiments(chain(markers), {"only": []}, 1000, 0)
    network = causal(cells, required=[("m2", "m3")], forbidden=[("m2", "m1")])
    probability = network.edges().set_index(["source", "target"])["probability"]
    assert probability["m2", "m3"] == pytest.approx(1)
    assert probability["m2", "m1"] == 0
    assert arrows(network) >= {("m1", "m2"), ("m2", "m3"), ("m3", "m4")}


def test_an_unknown_target_is_explained(drugged):
    with pytest.raises(InputError, match=r'no condition "pill".*control, drug, sham'):
        causal(drugged, targets=[("pill", "m1")])


@pytest.mark.parametrize("role", ["donor", "batch"])
def test_a_difference_that_goes_with_donor_or_batch_is_no_intervention(drugged, role):
    network = causal(drugged.assign(**{role: "of " + drugged["condition"]}))
    assert arrows(network) == targets(network) == set()
    assert any("are not perturbations" in note.text for note in network.notes)


def with_donors(drug_targets, paired, seed):
    """Every donor has large offsets of their own, as staining gives."""
    rng, tables = np.random.default_rng(seed), []
    cells = simulate_experiments(chain(4), {"control": [], "drug": drug_targets}, 3000, seed)
    offsets = rng.normal(0, 0.8, (10, 4))
    for side, (_, own) in enumerate(cells.groupby("condition")):
        donor = np.arange(len(own)) % 5 + (0 if paired else 5 * side)
        shifted = own.iloc[:, :4] + offsets[donor]
        tables.append(shifted.assign(condition=own["condition"], donor=[f"d{d}" for d in donor]))
    return pd.concat(tables)


@pytest.mark.parametrize("paired", [True, False])
def test_variation_between_donors_is_no_intervention(paired):
    for seed in range(4):
        assert arrows(causal(with_donors([], paired, seed))) == set()


def test_a_drug_is_found_through_that_variation():
    network = causal(with_donors([1], True, 0))
    assert arrows(network) == {("m1", "m2"), ("m2", "m3"), ("m3", "m4")}
    assert network.estimate.resampled == "donors"


def test_a_fragile_arrow_stays_a_line(sachs_table):
    sure = causal(sachs_table).edges().query("probability >= 0.9")
    fragile = sure.query("rank_probability < 0.5 or resample_support < 0.8")
    assert len(fragile)
    assert fragile["linked"].all()
    assert not fragile["selected"].any()


def test_nine_conditions_are_summed_over_completely(tmp_path):
    # A local search over their targets gives 0.94 or 1.00, by the data's sixth digit.
    network = causal(sachs.EXAMPLE.write(tmp_path))
    probability = network.edges().set_index(["source", "target"])["probability"]
    assert probability["akt", "pka"] == pytest.approx(0.958, abs=0.005)
    assert arrows(network) == {("pkc", "p38"), ("pkc", "jnk"), ("erk", "pka")}


def test_a_hidden_cell_type_makes_lines_and_leaves_other_arrows_alone():
    # The last marker, which is not measured, drives m4 to m8. Nothing else links them.
    slopes = np.zeros((9, 9))
    slopes[:3, :3], slopes[8, 3:8] = chain(3), 0.9
    drugs = {"control": [], "a": [1], "b": [3], "c": [4]}
    network = causal(simulate_experiments(slopes, drugs, 1500, 0).drop(columns="m9"))
    assert arrows(network) == {("m1", "m2"), ("m2", "m3")}
    assert len(network.edges().query("probability >= 0.9 and hidden_cause == 'cluster'")) >= 4
    assert any("Something unmeasured" in note.text for note in network.notes)


def test_four_markers_that_all_interact_keep_the_arrows_that_experiments_show():
    slopes = np.triu(np.full((4, 4), 0.8), 1)
    drugs = {"control": [], "a": [0], "b": [1], "c": [2]}
    found = arrows(causal(simulate_experiments(slopes, drugs, 700, 0, "shift")))
    assert len(found) >= 4
    assert all(source < target for source, target in found)


def test_mixed_blood_cells_under_one_stimulus_get_no_arrow(shared):
    folder = shared / "studies" / "bodenmiller_bcrxl"
    table = causal(folder, markers=phospho_markers()).edges()
    assert len(table.query("probability >= 0.9 and hidden_cause == 'leftover'")) >= 5
    assert not table["selected"].any()


@pytest.mark.parametrize(("chance", "drawn"), [(0.7, False), (0.97, True)])
def test_the_seed_does_not_decide_an_arrow_near_the_bar(chance, drawn):
    """Twenty resamples alone would pass the first for one seed in four."""
    runs = [
        resample_support(
            lambda random: random.random(1) < chance,
            np.ones(1, bool),
            np.random.default_rng(seed),
            silent,
        )
        for seed in range(40)
    ]
    assert {bool(support[0] >= least_support(count)) for support, count in runs} == {drawn}
    assert RESAMPLES < np.mean([count for _, count in runs]) < MOST_RESAMPLES


def test_a_knock_out_that_reads_zero_in_every_cell_orients_its_links():
    cells = simulate_experiments(chain(3), {"control": [], "knock-out": [1]}, 700, 0)
    out = cells["condition"] == "knock-out"
    cells.loc[out, "m3"] -= 0.7 * (cells.loc[out, "m2"] + 3)
    cells.loc[out, "m2"] = -3
    assert arrows(causal(cells)) == {("m1", "m2"), ("m2", "m3")}
