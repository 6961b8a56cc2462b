"""In both conditions a and c are linked only through b, whose spread differs between them."""

import numpy as np
import pandas as pd
import pytest

import edgewise


def study(labels, donors=4):
    rng, steps = np.random.default_rng(1), abs(np.subtract.outer(range(3), range(3)))
    frames = [
        pd.DataFrame(
            rng.multivariate_normal(np.zeros(3), correlation**steps, 2000) * [1, spread, 1],
            columns=list("abc"),
        ).assign(donor=f"d{donor}", condition=name, sample=f"{name} {donor}")
        for donor in range(donors)
        for name, correlation, spread in (("rest", 0.3, 1), ("active", 0.8, 0.3))
    ]
    return pd.concat(frames, ignore_index=True)[[*"abc", *labels]]


@pytest.mark.parametrize("model", ["sparse", "horseshoe"])
@pytest.mark.parametrize("labels", [["donor", "condition"], ["sample"]])
def test_donors_whose_samples_differ_in_spread_make_no_link(labels, model):
    absent = edgewise.fit(study(labels), model).pair_table().iloc[1]
    assert absent.partial_correlation == pytest.approx(0, abs=0.03)
    assert absent.probability < 0.1


@pytest.mark.parametrize("cells", [24, 40, 64])
def test_donors_with_fewer_cells_than_markers_give_no_links_in_noise(cells):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(cells, 30))).add_prefix("m")
    network = edgewise.fit(frame.assign(donor=[f"d{cell % 4}" for cell in range(cells)]))
    assert network.probability().max() < 0.9
