"""Links that compensation leaves behind.

It removes the mean of a leak but not its photons' noise, and no matrix is exact. A marker that the
cells lack shows nothing else but their autofluorescence. So it is linked to the dyes that overlap
its own, and to other markers that they lack.
"""

import numpy as np

from edgewise.core.arrays import Array

# Noise is symmetric about its middle, where the amounts of a marker have a long upper tail.
MOST_SKEW = 2.5
# Where nothing says how large the error could be.
LIKELY = 0.6


def made_by_spreading(values: Array, spill: Array | None, links: Array) -> Array:
    """(markers, markers) from 0 to 1, how well it explains these partial correlations.

    `values` is (markers, cells), linear and compensated with the (dye, detector) `spill`, or with
    one that is not known, under which any two dyes may overlap.
    """
    lowest, low, quarter, middle, high = np.quantile(values, [0.02, 0.05, 0.25, 0.5, 0.95], axis=1)
    most_skew = np.where(quarter < 0, 2 * MOST_SKEW, MOST_SKEW)
    dark = (lowest < 0) & (high - middle < most_skew * (middle - low))
    if spill is None:
        return LIKELY * (dark[:, None] | dark)
    spread = (high - low).clip(min=1e-9)
    relative = np.abs(spill) * spread[:, None] / spread
    # The link that would result if all the variance in every detector were noise.
    reach = relative @ relative.T
    overlap = (dark[:, None] | dark) * (4 * reach / np.abs(links).clip(min=1e-9) - 1).clip(0, 1)
    return np.maximum(overlap, LIKELY * (np.outer(dark, dark) & (links > 0)))
