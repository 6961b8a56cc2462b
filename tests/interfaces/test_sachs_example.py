import pandas as pd
import pytest

import edgewise
from edgewise.examples.sachs import EXAMPLE
from edgewise.reading.reference import read_reference


def test_the_example_holds_the_published_cells_and_consensus(shared, sachs_table, sachs_consensus):
    folder = shared / "sachs"
    published = folder / "sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt"
    pd.testing.assert_frame_equal(
        pd.read_csv(sachs_table, sep="\t"), pd.read_csv(published, sep="\t"), atol=2e-4
    )
    consensus = read_reference(folder / "sachs.2005.ground.truth.graph.txt")
    assert set(sachs_consensus) == set(consensus.pairs)


def test_the_published_analysis_is_of_the_baseline_cells(tmp_path):
    network = edgewise.fit(EXAMPLE.write(tmp_path), recipe=EXAMPLE.published)
    strengths = network.edges().set_index(["source", "target"])["partial_correlation"]
    assert network.prepared.count == 853
    assert strengths["erk", "akt"] == pytest.approx(0.85, abs=0.02)
    assert strengths["pkc", "p38"] == pytest.approx(0.68, abs=0.02)
