"""Takes depth out of an expression matrix. A deeper library has more of every gene."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.common_factor import depth_factor

FEWEST_FOR_RATIOS = 20
# With fewer genes, dividing by their own average would tie them to one another.
FEWEST_TO_SCALE = 100
SPARSE = 0.3


def depth_of(counts: Array) -> Array:
    """(arrays,) against the median library's.

    It is the median ratio to the average library (Anders and Huber 2010), which a few abundant
    genes cannot sway; the total serves where too few genes are seen in every library.
    """
    everywhere = (counts > 0).all(axis=0)
    depth = np.nansum(counts, axis=1).clip(min=1)
    if everywhere.sum() >= FEWEST_FOR_RATIOS:
        logs = np.log(counts[:, everywhere])
        depth = np.exp(np.median(logs - logs.mean(axis=0), axis=1))
    return depth / np.median(depth)


def without_trend(values: Array, depth: Array) -> Array:
    """Scaling leaves a zero a zero, so each sparse gene still follows depth in its own way."""
    curves = np.vander(np.log(depth), 3)[:, :2]
    curves -= curves.mean(axis=0)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    return values - curves @ (np.linalg.pinv(curves) @ centred)


def without_common_factor(logs: Array) -> Array:
    """For a few genes, as for a panel of antibodies."""
    centred = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    varies = centred.std(axis=0) > 1e-9
    if varies.sum() < 2:
        return logs
    centred, logs = centred[:, varies], logs.copy()
    covariance = centred.T @ centred / len(centred)
    factor = depth_factor(covariance, centred.std(axis=0), len(centred))
    logs[:, varies] -= factor.in_cells(centred, covariance)
    return logs
