"""One pass of block coordinate descent on the covariance W (Friedman et al. 2008).

Each column is a lasso on the rest of W. It is solved on a short list of candidates, whose rows
of W are copied side by side, and then checked against every variable in one contiguous product.

The penalty's slope on Ω_ij is share_i + share_j. Where either end has a positive hub weight, it
starts lower, at `hub_floor`, and climbs to that value at the rate 1 / (hub_i + hub_j).
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

NEARLY_ACTIVE = 0.98
MOST_PASSES = 2_000


@kernel
def label_components(correlation: Array, share: Array) -> Array:
    """(variables,) the first member of each one's component of |S_ij| > share_i + share_j."""
    size = len(share)
    labels = np.empty(size, np.int64)
    waiting = np.empty(size, np.int64)
    for i in range(size):
        labels[i] = -1
    for first in range(size):
        if labels[first] >= 0:
            continue
        labels[first] = waiting[0] = first
        count = 1
        while count:
            count -= 1
            j = waiting[count]
            for i in range(first, size):
                if abs(correlation[j, i]) > share[i] + share[j] and labels[i] < 0:
                    labels[i] = first
                    waiting[count] = i
                    count += 1
    return labels


@kernel
def make_feasible(correlation: Array, covariance: Array, share: Array) -> None:
    """Move W towards S until it is within the penalty of it, which keeps it positive definite."""
    excess = 1.0
    for j in range(len(share)):
        covariance[j, j] = correlation[j, j]
        for i in range(j):
            excess = max(excess, abs(covariance[j, i] - correlation[j, i]) / (share[i] + share[j]))
    kept = 1 / excess
    for j in range(len(share)):
        for i in range(len(share)):
            covariance[j, i] = correlation[j, i] + kept * (covariance[j, i] - correlation[j, i])


@kernel
def _combine_rows(covariance: Array, rows: Array, weights: Array, count: int, out: Array) -> None:
    for i in range(len(out)):
        out[i] = 0
    # Four rows at a time, so that `out` is read and written a quarter as often.
    for k in range(0, count - 3, 4):
        a, b, c, d = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(len(out)):
            out[i] += (
                wa * covariance[a, i]
                + wb * covariance[b, i]
                + wc * covariance[c, i]
                + wd * covariance[d, i]
            )
    for k in range(count - count % 4, count):
        a, wa = rows[k], weights[k]
        for i in range(len(out)):
            out[i] += wa * covariance[a, i]


@kernel
def sweep(
    correlation: Array,
    covariance: Array,
    slopes: Array,
    diagonal: Array,
    share: Array,
    hub: Array,
    hub_floor: float,
    tolerance: float,
) -> float:
    """Update W, the regression `slopes` and Ω's `diagonal`; return the largest change in W."""
    size = len(share)
    listed, rows = np.empty(size, np.int64), np.empty(size, np.int64)
    copied = np.empty(size, np.bool_)
    entry, fitted, weights = np.empty(size), np.empty(size), np.empty(size)
    beta, residual, ridge = np.empty(size), np.empty(size), np.empty(size)
    block = np.empty(size * size)
    largest = 0.0
    for j in range(size):
        for i in range(size):
            entry[i] = hub_floor if hub[i] + hub[j] > 0 else share[i] + share[j]
        entry[j] = 1e30
        count = 0
        for i in range(size):
            gap = abs(correlation[j, i] - covariance[j, i])
            if slopes[j, i] != 0 or gap > NEARLY_ACTIVE * entry[i]:
                listed[count] = i
                count += 1
        accuracy = tolerance
        while True:
            gram = block[: count * count].reshape(count, count)
            for a in range(count):
                i = listed[a]
                beta[a], residual[a] = slopes[j, i], correlation[j, i]
                ridge[a] = diagonal[j] / (hub[i] + hub[j]) if hub[i] + hub[j] > 0 else 0.0
            for a in range(count):
                copied[a] = beta[a] != 0
                if copied[a]:
                    i, value = listed[a], beta[a]
                    for b in range(count):
                        gram[a, b] = covariance[i, np.uint64(listed[b])]
                        residual[b] -= value * gram[a, b]
            for _ in range(MOST_PASSES):
                moved = 0.0
                for a in range(count):
                    i = listed[a]
                    if beta[a] == 0 and abs(residual[a]) <= entry[i]:
                        continue
                    if not copied[a]:
                        copied[a] = True
                        for b in range(count):
                            gram[a, b] = covariance[i, np.uint64(listed[b])]
                    pull = residual[a] + gram[a, a] * beta[a]
                    value = max(0.0, (abs(pull) - share[i] - share[j]) / gram[a, a])
                    if ridge[a] > 0:
                        value = max(value, (abs(pull) - hub_floor) / (gram[a, a] + ridge[a]))
                    value = value if pull > 0 else -value
                    step = value - beta[a]
                    beta[a] = value
                    moved = max(moved, abs(step))
                    for b in range(count):
                        residual[b] -= step * gram[a, b]
                if moved < accuracy:
                    break
            active, explained = 0, 0.0
            for a in range(count):
                i = listed[a]
                slopes[j, i] = beta[a]
                if beta[a] != 0:
                    rows[active], weights[active] = i, beta[a]
                    explained += beta[a] * (correlation[j, i] - residual[a])
                    active += 1
            if explained >= covariance[j, j] and accuracy > 1e-30:
                # Too rough a solution, or too light a ridge, would leave W indefinite.
                accuracy /= 2
                diagonal[j] *= 2
                continue
            _combine_rows(covariance, rows, weights, active, fitted)
            for a in range(count):
                residual[a] = entry[listed[a]]
                entry[listed[a]] = 1e30
            missed = 0
            for i in range(size):
                missed += abs(correlation[j, i] - fitted[i]) > entry[i] + accuracy
            before = count
            if missed:
                for i in range(size):
                    if abs(correlation[j, i] - fitted[i]) > entry[i]:
                        listed[count] = i
                        count += 1
            for a in range(before):
                entry[listed[a]] = residual[a]
            if not missed:
                break
        diagonal[j] = 1 / (covariance[j, j] - explained)
        fitted[j] = covariance[j, j]
        for i in range(size):
            largest = max(largest, abs(fitted[i] - covariance[j, i]))
            covariance[j, i] = covariance[i, j] = fitted[i]
    return largest


@kernel
def weigh_hubs(
    correlation: Array,
    covariance: Array,
    slopes: Array,
    diagonal: Array,
    hub: Array,
    hub_floor: float,
    headroom: float,
    budget: float,
    stiffness: float,
) -> float:
    """Set each hub weight so that its penalty slopes, above the floor, have the norm `budget`.

    A change of weight is taken to move an entry of W by `stiffness` times its move in Ω.
    Returns the largest excess of a norm beforehand, or shortfall of a hub's.
    """
    pulls, others = np.empty(len(hub)), np.empty(len(hub))
    worst = 0.0
    for j in range(len(hub)):
        count, squares, high = 0, 0.0, 0.0
        for i in range(len(hub)):
            gap = abs(covariance[j, i] - correlation[j, i]) - hub_floor
            if gap > 0:
                pulls[count] = gap + stiffness * abs(slopes[j, i]) * diagonal[j]
                others[count] = 1 + stiffness * hub[i]
                squares += gap * gap
                high += pulls[count] ** 2
                count += 1
        excess = np.sqrt(squares) - budget
        worst = max(worst, abs(excess) if hub[j] else excess)
        low, high, trial = 0.0, np.sqrt(high) / budget, 0.0
        for _ in range(40):
            squares = 0.0
            for a in range(count):
                squares += min(headroom, pulls[a] / (others[a] + trial)) ** 2
            if squares > budget * budget:
                low = trial
            elif trial == 0:
                break
            else:
                high = trial
            trial = (low + high) / 2
        hub[j] = trial / stiffness
    return worst
