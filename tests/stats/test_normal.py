import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from edgewise.stats.normal import normal_scores


@pytest.mark.parametrize("offset", [0, 0.5])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-3, 3)))
def test_normal_scores_are_the_quantiles_of_scipys_plotting_positions(offset, values):
    positions = (stats.rankdata(values, axis=0) - offset) / (len(values) + 1 - 2 * offset)
    assert normal_scores(values, offset) == pytest.approx(stats.norm.ppf(positions))
