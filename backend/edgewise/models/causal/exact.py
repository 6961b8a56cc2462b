"""The exact posterior over directed acyclic graphs, in 3^markers steps (Tian and He 2009).

Let A_j(S) be the weight of marker j's parent sets within S, and H(S) that of all graphs on S.
Inclusion and exclusion over the markers T that have no children gives

    H(S) = Σ (-1)^(|T| + 1) H(S - T) Π_{j in T} A_j(S - T).

Each graph counts once, whatever the number of orders that it fits. The posterior of a parent set
is the derivative of log H by its log weight, which one backward pass gives for all of them.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

NEGLIGIBLE = -40.0


def exact_posterior(log_weights: Array, candidates: Array) -> Array:
    """(markers, parent sets) probabilities, from log weights of that shape."""
    markers = len(candidates)
    subsets = np.arange(2**markers)
    within = np.zeros((markers, len(subsets)), np.intp)
    for bit, column in enumerate(candidates.T):
        within |= (subsets >> column[:, None] & 1) << bit
    sums = np.array([subset_sums(row) for row in log_weights])
    flows = _flows(np.ascontiguousarray(np.take_along_axis(sums, within, axis=1).T)).T
    reach = np.array([np.bincount(*own) for own in zip(within, flows, strict=True)])
    for bit in range(candidates.shape[1]):
        flow, total = (table.reshape(markers, -1, 2, 2**bit) for table in (reach, sums))
        flow[:, :, 0] += flow[:, :, 1] * np.exp(total[:, :, 0] - total[:, :, 1])
    return (reach * np.exp(log_weights - sums)).clip(0, 1)


@kernel
def subset_sums(log_weights: Array) -> Array:
    """For each set, the log of the summed weight of its subsets."""
    sums = log_weights.copy()
    bit = 1
    while bit < len(sums):
        for index in range(len(sums)):
            if index & bit:
                gap = sums[index ^ bit] - sums[index]
                sums[index] += max(gap, 0.0)
                if abs(gap) < 37:
                    sums[index] += np.log1p(np.exp(-abs(gap)))
        bit *= 2
    return sums


@kernel
def _extensions(subset: int, sums: Array, grown: Array, gains: Array, signs: Array) -> int:
    """List every superset S + T, with Σ log A_j(S) over T and (-1)^(|T| + 1). The first is S."""
    grown[0], gains[0], signs[0] = subset, 0.0, -1.0
    count = 1
    for marker in range(sums.shape[1]):
        if not subset >> marker & 1:
            for index in range(count):
                grown[count + index] = grown[index] | 1 << marker
                gains[count + index] = gains[index] + sums[subset, marker]
                signs[count + index] = -signs[index]
            count *= 2
    return count


@kernel
def _flows(sums: Array) -> Array:
    """(subsets, markers) the derivative of log H(all) by each log A_j(S), which `sums` holds."""
    size, markers = sums.shape
    grown, gains, signs = np.empty(size, np.int64), np.empty(size), np.empty(size)
    # The best order's weight is within a factor of markers! of H, and keeps the terms in range.
    log_total, ratio = np.zeros(size), np.zeros(size)
    for subset in range(1, size):
        best = -1e300
        for marker in range(markers):
            if subset >> marker & 1:
                rest = subset ^ 1 << marker
                best = max(best, log_total[rest] + sums[rest, marker])
        log_total[subset] = best
    ratio[0] = 1.0
    for subset in range(size):
        log_total[subset] += np.log(max(ratio[subset], 1.0))
        for index in range(1, _extensions(subset, sums, grown, gains, signs)):
            term = log_total[subset] + gains[index] - log_total[grown[index]]
            if term > NEGLIGIBLE:
                ratio[grown[index]] += signs[index] * np.exp(term)
    flows, through = np.zeros((size, markers)), np.zeros(size)
    through[size - 1] = 1.0
    for subset in range(size - 2, -1, -1):
        count = _extensions(subset, sums, grown, gains, signs)
        gains[0] = 0.0
        for index in range(1, count):
            term = log_total[subset] + gains[index] - log_total[grown[index]]
            onward = through[grown[index]]
            gains[index] = 0.0
            if term > NEGLIGIBLE and onward != 0:
                gains[index] = signs[index] * np.exp(min(term, 0.0)) * onward
        for marker in range(markers - 1, -1, -1):
            if not subset >> marker & 1:
                count //= 2
                for index in range(count):
                    flows[subset, marker] += gains[count + index]
                    gains[index] += gains[count + index]
        through[subset] = gains[0]
    return flows
