"""One run over every population: rewiring, levels and frequencies."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import edgewise
from benchmarks.changes import anchored, compare_mixed
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.results.estimate import Thresholds, select
from tests.comparison.studies import cells_with, compared


@pytest.fixture(scope="module")
def blood():
    """a-b appears in B cells alone, c rises in T cells, and NK cells grow. One sample lacks B."""
    rng, samples = np.random.default_rng(0), []
    for donor in range(8):
        sizes = rng.lognormal(0, 0.3, 3) * [2500, 600, 400]
        for step, condition in enumerate(("ctrl", "stim")):
            counts = (sizes * rng.lognormal(0, 0.1, 3) * [1, 1 + step, 1]).astype(int)
            for population, count in zip(("T", "NK", "B"), counts, strict=True):
                cells = cells_with([0.25 * step * (population == "B"), 0.3], count, rng, 0.02)
                cells[:, 2] += step * (population == "T") + donor / 4 + rng.normal(0, 0.1)
                labels = {"condition": condition, "donor": f"d{donor}", "population": population}
                samples.append((cells, labels))
    samples[2] = samples[2][0][:4], samples[2][1]
    return compared(samples, ("ctrl", "stim"))


def test_each_kind_of_change_is_found_in_its_own_population(blood):
    edges = blood.edges()
    assert len(edges) == 15
    found = edges.query("selected")[["source", "target", "population", "change"]]
    assert found.to_numpy().tolist() == [["a", "b", "B", "gained"]]
    assert edges.loc[0, ["strength_ctrl", "strength_stim"]].tolist() == pytest.approx(
        [0, 0.25], abs=0.05
    )
    assert edges["selected_in"].tolist() == ["B"] + [""] * 14
    assert (edges.query("not selected")["change"] == "").all()
    levels = blood.levels().query("selected")
    assert levels[["population", "marker", "change"]].to_numpy().tolist() == [["T", "c", "rises"]]
    assert blood.frequencies().set_index("population").loc["NK", "change"] == "grows"


@pytest.mark.parametrize("delta", [0, 0.02, 0.05])
def test_one_false_discovery_rate_covers_every_population(blood, delta):
    rows = blood.ranked(Thresholds(delta=delta, false_discovery_rate=0.45), by_population=True)
    assert len(rows) == 45
    assert (rows["selected"] == select(rows["probability"].to_numpy(), None, 0.45)).all()


def test_levels_and_frequencies_agree_with_the_paired_t_test(blood):
    """In a balanced design, that is the mixed model with a random intercept for each donor."""
    samples = blood.prepared.samples
    counts = np.reshape([sample.count for sample in samples], (8, 2, 3))
    odds = np.log(counts[..., 1] / (counts.sum(axis=2) - counts[..., 1]))
    means = np.reshape([sample.mean[2] for sample in samples], (8, 2, 3))[..., 0]
    spread = np.sqrt(np.mean([s.scatter[2, 2] / s.degrees_of_freedom for s in samples[::3]]))
    for ours, values in (
        (blood.frequencies().query("population == 'NK'"), odds),
        (blood.levels().query("population == 'T' and marker == 'c'"), means / spread),
    ):
        low, high = stats.ttest_rel(values[:, 1], values[:, 0]).confidence_interval(0.9)
        expected = pytest.approx([(low + high) / 2, low, high], abs=0.2 * (high - low))
        assert ours[["shift", "lower", "upper"]].iloc[0].tolist() == expected


def test_all_three_reach_the_exports_and_survive_saving(blood, tmp_path):
    blood.save(tmp_path / "result")
    network = edgewise.load(tmp_path / "result")
    sheets = pd.read_excel(io.BytesIO(FORMATS["xlsx"].write(network, Display())), sheet_name=None)
    assert {name: len(sheets[name]) for name in list(sheets)[:4]} == {
        "Edges": 15, "By population": 45, "Levels": 18, "Frequencies": 3,
    }  # fmt: skip
    assert b"share_stim" in FORMATS["csv"].write(network, Display(table="frequencies"))
    text = FORMATS["txt"].write(network, Display()).decode()
    assert "within each of T, NK and B" in text
    assert "1 of 18 levels" in text
    for form in ("svg", "graphml", "cx2", "nc"):
        assert FORMATS[form].write(network, Display(population="B"))


def test_a_pairs_dots_come_from_the_population_that_is_asked_for(blood):
    surest = edgewise.view(blood, "change", source="a", target="b")
    assert (surest.population, surest.agreeing, surest.paired) == ("B", 7, 7)
    assert edgewise.view(blood.within("T"), "change", source="a", target="b").paired == 8


def test_a_population_with_too_few_cells_has_only_a_frequency():
    rng = np.random.default_rng(0)
    network = compared(
        [
            (cells_with([], count, rng), {"condition": name, "donor": donor, "population": kind})
            for donor in "12345"
            for name in "AB"
            for kind, count in (("T", 500), ("rare", 3 if name == "A" else 60))
        ]
    )
    assert set(network.edges()["population"]) == {"T"}
    assert any("not compared in rare" in note.text for note in network.notes)
    assert network.frequencies().set_index("population").loc["rare", "change"] == "grows"


@pytest.mark.parametrize(("change", "expected"), [(0.2, (1, True)), (0, (0, False))])
def test_by_default_mixed_cells_show_rewiring_and_nothing_else(change, expected):
    assert compare_mixed(1000, change, trend=False, labelled=False) == expected


def test_an_anchor_donor_in_every_batch_needs_little_memory():
    assert anchored(20, anchor=True)[1] < 200


def test_the_cells_behind_a_change_are_those_of_its_population(blood):
    whole, own = (
        edgewise.view(network, "edge", source="a", target="b")
        for network in (blood, blood.within("B"))
    )
    assert whole.population == "B" and whole.partial == own.partial > 0.08
