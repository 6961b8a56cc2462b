from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgewise
from edgewise.analysis.layouts.layers import layered_positions
from edgewise.examples.pathway import EXAMPLE, SLOPES, TARGETS
from edgewise.reading.reference import Reference
from edgewise.simulation.pathways import simulate_pathway


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    network = edgewise.fit(EXAMPLE.write(tmp_path_factory.mktemp("pathway")), **EXAMPLE.request)
    return replace(network, reference=EXAMPLE.reference)


def test_the_examples_targets_and_arrows_are_found(example):
    answer = edgewise.view(example, "pathway")
    assert {own.condition: example.markers[own.marker] for own in answer.targets} == TARGETS
    assert "Drug B: pMek (1.00)" in " ".join(note.text for note in example.notes)
    assert answer.control == "Control"
    accuracy = answer.accuracy
    assert (accuracy.right, accuracy.arrows, accuracy.undirected) == (10, 10, 1)
    assert (accuracy.distance, accuracy.empty_distance) == (1, 11)


def test_strengths_have_the_slopes_signs_and_vanish_elsewhere(example):
    table = example.edges().set_index(["source", "target"])
    for arc, slope in SLOPES.items():
        assert table.loc[arc, "partial_correlation"] * np.sign(slope) > 0.2
    assert table.query("not linked")["partial_correlation"].abs().max() < 0.08


def test_the_distance_counts_each_kind_of_fault_once(example):
    (first, second), _, *kept = SLOPES
    pairs = [(second, first), *kept, ("pEGFR", "pS6"), ("pS6", "pJak")]
    changed = replace(example, reference=Reference(name="changed", pairs=pairs))
    accuracy = edgewise.view(changed, "pathway").accuracy
    faults = (accuracy.reversed, accuracy.extra, accuracy.missing, accuracy.undirected)
    assert faults == (1, 1, 2, 1)
    assert (accuracy.distance, accuracy.right) == (5, 8)


@given(st.integers(2, 14), st.integers(0, 1000), st.sampled_from([0, 0.5, 1.3]))
def test_causes_lie_left_of_their_effects_and_no_nodes_coincide(nodes, seed, density):
    arcs = np.argwhere(simulate_pathway(nodes, seed, density))
    places = layered_positions(nodes, arcs)
    assert (places[arcs[:, 0], 0] < places[arcs[:, 1], 0]).all()
    assert np.abs(places).max() <= 1 + 1e-9
    assert len(np.unique(places.round(2), axis=0)) == nodes


def test_no_node_hides_another_in_a_tangle():
    for seed in range(3):
        acts = np.random.default_rng(seed).random((9, 11)) < 0.6
        places = layered_positions(20, np.argwhere(acts) + np.array([11, 0])) @ [1, 1j]
        assert np.abs(places - places[:, None])[np.triu_indices(20, 1)].min() > 0.07
