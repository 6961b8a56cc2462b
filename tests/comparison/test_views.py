import numpy as np
import pytest

import edgewise
from edgewise.examples.donors import CONDITIONS, EXAMPLE, LINKS, SHIFTS
from tests.comparison.studies import cells_with, compared


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return edgewise.fit(EXAMPLE.write(tmp_path_factory.mktemp("donors")), **EXAMPLE.request)


def test_the_example_shows_its_planted_changes_and_no_other(example):
    found = example.edges().query("selected").set_index(["source", "target"])["change"]
    assert found.to_dict() == {
        ("pBtk", "pPLCg2"): "stronger",
        ("pPLCg2", "pErk"): "gained",
        ("pAkt", "pS6"): "weaker",
        ("pNFkB", "pStat3"): "flipped",
        ("pAkt", "pStat5"): "lost",
    }
    assert EXAMPLE.simulated
    assert "simulated" in EXAMPLE.title


def test_every_conditions_network_is_the_simulated_one(example):
    answer = edgewise.view(example, "groups")
    assert [group.name for group in answer.groups] == list(CONDITIONS)
    stop = answer.deltas.index(0.1)
    for position, group in enumerate(answer.groups):
        found = {
            frozenset((example.markers[link.source], example.markers[link.target])): link.strength
            for link in group.links
            if link.curve[stop] > 0.5
        }
        truth = {frozenset(pair): own[position] for pair, own in LINKS.items() if own[position]}
        assert found == pytest.approx(truth, abs=0.07)
    assert np.shape(answer.heatmap.data[0]["z"]) == (len(LINKS), len(CONDITIONS))


def test_level_shifts_are_the_simulated_ones(example):
    for own in example.levels().itertuples():
        assert own.shift == pytest.approx(SHIFTS.get(own.marker, [0, 0])[1], abs=0.15)
        assert own.lower < own.shift < own.upper


def test_pooled_is_the_partial_correlation_of_all_cells_together():
    rng = np.random.default_rng(0)
    samples = [
        (cells_with([], 500, rng) + np.array([1, 1, 0, 0, 0, 0]) * shift, {"condition": name})
        for name, shift in (("A", 0), ("B", 2))
        for _ in range(3)
    ]
    network = compared(samples)
    change = edgewise.view(network, "change", source="b", target="a")
    precision = np.linalg.inv(np.cov(np.vstack([cells for cells, _ in samples]).T))
    expected = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert change.pooled == pytest.approx(expected, abs=0.002)
    assert abs(change.within) < 0.05
    assert not network.edges()["selected"].any()


def test_names_stay_text_in_figures():
    rng = np.random.default_rng(0)
    samples = [
        (cells_with([0.3], 200, rng), {"condition": name, "donor": f"<b>{donor}"})
        for name in ("<b>A", "B")
        for donor in range(3)
    ]
    network = compared(samples, ("<b>A", "B"))
    figures = [
        edgewise.view(network, "change", source="a", target="b").figure,
        edgewise.view(network, "groups").heatmap,
        edgewise.view(network, "comparison").comparisons[0].levels_figure,
    ]
    assert not any("<b>" in figure.model_dump_json(exclude={"title"}) for figure in figures)
