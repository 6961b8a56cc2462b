import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.examples.sachs import EXAMPLE
from edgewise.reading.reference import read_reference


def test_the_example_holds_the_published_cells_and_consensus(
    tmp_path, sachs_table, sachs_consensus
):
    (path,) = EXAMPLE.write(tmp_path)
    bundled, published = pd.read_csv(path), pd.read_csv(sachs_table, sep="\t")
    assert np.log(bundled.iloc[:, :11] + 10).to_numpy() == pytest.approx(
        published.iloc[:, :11].to_numpy(), abs=1e-3
    )
    assert published.iloc[:, 11:].groupby(bundled["condition"]).nunique().eq(1).all(axis=None)
    assert set(EXAMPLE.reference.pairs) == set(read_reference(sachs_consensus).pairs)


def test_the_published_analysis_is_of_the_baseline_cells(tmp_path):
    network = edgewise.fit(EXAMPLE.write(tmp_path), recipe=EXAMPLE.published)
    strengths = network.edges().set_index(["source", "target"])["partial_correlation"]
    assert network.prepared.count == 853
    assert strengths["erk", "akt"] == pytest.approx(0.85, abs=0.02)
    assert strengths["pkc", "p38"] == pytest.approx(0.68, abs=0.02)
