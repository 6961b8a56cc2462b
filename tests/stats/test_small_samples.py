import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.stats.copula.pooling import pooled_correlation
from edgewise.stats.pairs import all_pairs, partial_correlations, precision_of
from edgewise.stats.scatter import Accumulator
from edgewise.stats.small_samples import alike, summarise_together

MARKERS = 6
PAIRS = all_pairs(MARKERS)
TRUTH = 0.4 * (PAIRS[:, 1] - PAIRS[:, 0] == 1)


def draw(rng, samples, cells, shift=0.0):
    """A chain. Each sample's markers are shifted together, which must link none of them."""
    covariance = np.linalg.inv(
        np.eye(MARKERS) - 0.4 * (np.eye(MARKERS, k=1) + np.eye(MARKERS, k=-1))
    )
    values = rng.multivariate_normal(np.zeros(MARKERS), covariance, (samples, cells))
    return values + shift * rng.normal(size=(samples, 1, 1))


@pytest.mark.parametrize("distort", [np.asarray, np.exp, lambda values: values.clip(0)])
def test_samples_of_twenty_cells_give_the_true_links(distort):
    samples = list(distort(draw(np.random.default_rng(0), 500, 20, shift=0.4)))
    outcomes = summarise_together(
        samples, samples, lambda pilot: Accumulator(pilot, MARKERS, robust=True)
    )
    scatters = np.array([moments.scatter for moments, _ in outcomes])
    counts = np.array([moments.degrees_of_freedom for moments, _ in outcomes])
    found = partial_correlations(precision_of(pooled_correlation(scatters, counts)), PAIRS)
    assert np.abs(found - TRUTH).max() < 0.05
    assert 0.3 * 500 * 19 < counts.sum() <= 500 * 19
    np.testing.assert_allclose(outcomes[7][0].mean, samples[7].mean(axis=0))


def test_a_sample_at_another_level_learns_alone():
    samples = draw(np.random.default_rng(0), 10, 50)
    samples[3, :, 2] += 4
    assert np.flatnonzero(~alike(list(samples))).tolist() == [3]


def test_each_small_sample_keeps_its_own_links_through_saving(tmp_path):
    values = draw(np.random.default_rng(0), 8, 140)
    values[5, :, 0] *= -1
    frame = pd.DataFrame(values.reshape(-1, MARKERS), columns=list("abcdef"))
    network = edgewise.fit(frame.assign(sample=np.repeat(list("STUVWXYZ"), 140)), model="glasso")
    network.save(tmp_path / "result")
    loaded = edgewise.load(tmp_path / "result").prepared.samples
    assert [sample.name for sample in loaded if sample.scatter[0, 1] < 0] == ["X"]
    for before, after in zip(network.prepared.samples, loaded, strict=True):
        np.testing.assert_array_equal(before.scatter, after.scatter, strict=True)
