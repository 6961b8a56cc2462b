"""Forward selection for one gene: a first look at every predictor, for the sampler to refine."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

MOST_CHOSEN = 40
LEAST_UNEXPLAINED = 1e-6


@kernel
def forward_selection(
    products: Array,
    weight: float,
    gene: int,
    allowed: Array,
    degrees_of_freedom: float,
    threshold: float,
    partial: Array,
    chosen: Array,
) -> float:
    """Fill `partial` and `chosen`, and return the share of the variance left unexplained."""
    size = len(allowed)
    # Taking the response out of V is a rank-one change of the products.
    without = 1 - weight * products[gene, gene]
    lift = weight / without
    total = left = products[gene, gene] / without
    cross, spread = np.empty(size), np.empty(size)
    for i in range(size):
        cross[i] = products[gene, i] / without
        spread[i] = products[i, i] + lift * products[gene, i] ** 2
    most = min(MOST_CHOSEN, int(degrees_of_freedom / 4))
    factor = np.empty((most, size))
    for step in range(most + 1):
        best, strongest = -1, threshold / max(degrees_of_freedom - step, 1.0)
        for i in range(size):
            if not chosen[i] and i != gene:
                value = cross[i] / np.sqrt(max(spread[i], 1e-9) * left)
                partial[i] = min(max(value, -0.999999), 0.999999)
                if allowed[i] and value * value > 0.9 * strongest / (1 + strongest):
                    loss = -np.log(max(1 - value * value, 1e-12))
                    if loss > strongest:
                        best, strongest = i, loss
        if best < 0 or step == most or left <= LEAST_UNEXPLAINED * total:
            break
        chosen[best] = True
        shift = lift * products[gene, best]
        for i in range(size):
            factor[step, i] = products[best, i] + shift * products[gene, i]
        for earlier in range(step):
            overlap = factor[earlier, best]
            for i in range(size):
                factor[step, i] -= overlap * factor[earlier, i]
        scale = 1 / np.sqrt(max(spread[best], 1e-9))
        effect = cross[best] * scale
        left = max(left - effect * effect, LEAST_UNEXPLAINED * total)
        for i in range(size):
            factor[step, i] *= scale
            cross[i] -= effect * factor[step, i]
            spread[i] -= factor[step, i] ** 2
    return left / total
