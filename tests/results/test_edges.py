from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import edgewise
from edgewise.reading.reference import Reference
from edgewise.results.estimate import Thresholds
from edgewise.results.storage import read_network
from tests.fitting import fit
from tests.results.test_migrations import STORED

PAIRS = list(combinations(range(4), 2))


@pytest.fixture(scope="module")
def networks():
    """Fitted to m0 → m1 → m2 ← m3, with m1 as nodewise's one regulator."""
    return {path.stem: read_network(path) for path in STORED if path.stem != "one-penalty"}


def against(network, arcs):
    pairs = [(f"m{first}", f"m{second}") for first, second in arcs]
    return replace(network, reference=Reference(name="known", pairs=pairs))


@given(st.sets(st.sampled_from(PAIRS), min_size=1), st.sampled_from([0, 0.05, 0.3]))
def test_average_precision_is_scikit_learns_over_the_tested_pairs(networks, known, delta):
    for name, network in networks.items():
        table = against(network, known).table(Thresholds(delta=delta))
        frame, best = table.frame(), dict.fromkeys(PAIRS, -1e9)
        ranking = frame["link_probability" if name == "causal" else "score"]
        for pair, rank in zip(np.sort(table.pairs).tolist(), ranking, strict=True):
            best[tuple(pair)] = max(rank, best[tuple(pair)])
        tested = [pair for pair in PAIRS if name != "nodewise" or 1 in pair]
        true, scoring = [pair in known for pair in tested], table.scoring()
        if not any(true):
            assert scoring is None
            continue
        expected = average_precision_score(true, [best[pair] for pair in tested])
        assert scoring.average_precision == pytest.approx(expected)
        assert (scoring.known, scoring.chance) == (sum(true), pytest.approx(np.mean(true)))


@pytest.mark.parametrize("arcs", [[(0, 1), (1, 2)], [(1, 0), (2, 1)]])
def test_the_reference_marks_a_line_either_way_round_and_a_reversed_arrow_as_such(networks, arcs):
    table = against(networks["directed"], arcs).table()
    rows = table.ranked(marks=True).set_index(["source", "target"]).sort_index()
    line = next(pair for pair in rows.index if set(pair) == {"m0", "m1"})
    columns = ["compelled", "in_reference", "reversed_in_reference"]
    assert rows.loc[line, columns].tolist() == [False, True, False]
    assert rows.loc[("m1", "m2"), columns].tolist() == [True, True, (2, 1) in arcs]
    assert rows.loc[("m3", "m2"), columns].tolist() == [True, False, False]
    assert table.scoring().found == rows["in_reference"].sum() == 2


@given(st.none() | st.floats(0, 1), st.none() | st.floats(0, 0.5))
def test_each_joined_pair_is_one_line_and_no_slider_makes_an_arrow(networks, threshold, rate):
    for network in networks.values():
        table = network.table(Thresholds(threshold=threshold, false_discovery_rate=rate))
        lines = [frozenset(pair) for pair in table.pairs[table.lines].tolist()]
        assert len(lines) == len(set(lines))
        assert set(lines) == {frozenset(pair) for pair in table.pairs[table.shown].tolist()}
        assert (np.diff(table.score[table.lines]) <= 0).all()
        assert table.arrow[table.lines].sum() == table.arrow.sum()
        assert not (table.arrow & ~network.table().arrow).any()


def test_a_thinned_recovery_curve_keeps_every_early_rank():
    values = np.random.default_rng(0).normal(size=(100, 60)).cumsum(axis=1)
    network = fit(values, "nodewise")
    known = list(zip(network.markers, network.markers[1:], strict=False))
    network = replace(network, reference=Reference(name="chain", pairs=known))
    recall = edgewise.view(network, "recovery").figure.data[0]["x"]
    assert len(recall) < len(network.table().scoring().recall)
    assert recall[:20] == pytest.approx(np.arange(1, 21) / 59, abs=1e-4)
