"""What the manual promises of a comparison, under default settings."""

import numpy as np
import pytest

import edgewise
from benchmarks.comparison import false_call_rate, phospho_markers, power, quiet_splits


def test_at_most_one_null_study_in_twenty_calls_a_change():
    assert false_call_rate(60) <= 0.05


def test_planted_changes_are_found_and_intervals_cover():
    found, false, covered = power(20)
    assert found >= 0.9
    assert false <= 0.05
    assert 0.86 < covered < 0.94


@pytest.fixture(scope="module")
def bodenmiller(shared):
    files = shared / "studies" / "bodenmiller_bcrxl"
    return edgewise.compare(files)


def test_unstimulated_donors_split_in_two_call_nothing(bodenmiller):
    assert quiet_splits(bodenmiller.prepared) >= 32


def test_stimulation_links_plcg2_and_s6_in_every_donors_b_cells(bodenmiller):
    rows = bodenmiller.edges(by_population=True).query("source == 'pPlcg2' and target == 'pS6'")
    rows = rows.set_index("population")
    assert rows.loc["B cells", "change"] == "gained"
    assert not rows.loc["CD4 T cells", "selected"]
    level = bodenmiller.levels().sort_values("shift").iloc[-1]
    assert (level["population"], level["marker"]) == ("B cells", "pS6")
    change = edgewise.view(bodenmiller.within("B cells"), "change", source="pPlcg2", target="pS6")
    assert (change.agreeing, change.paired) == (8, 8)


def test_on_plain_arcsinh_that_change_is_the_known_one(shared):
    network = edgewise.compare(
        shared / "studies" / "bodenmiller_bcrxl",
        between=("Ref", "BCRXL"),
        markers=phospho_markers(),
        transform="asinh",
        robust=False,
    )
    row = network.edges().set_index(["source", "target"]).loc["pPlcg2", "pS6"]
    assert row["difference_z"] == pytest.approx(0.14, abs=0.02)


def test_west_nile_is_unpaired_with_batch(shared):
    network = edgewise.compare(shared / "studies" / "wnv_mouse_cns", between=("Mock", "WNV"))
    design = "Unpaired design: 6 samples in Mock and 6 in WNV, with a term for the 2 batches."
    assert design in network.estimate.method
    assert np.isfinite(network.edges()[["probability", "lower", "upper"]]).all(axis=None)
    assert network.edges()["selected"].any()


def test_sachs_is_compared_on_cells(sachs_table):
    network = edgewise.compare(sachs_table, between=("cd3_cd28", "pma"))
    assert any("these two samples only" in note.text for note in network.notes)
