"""Coefficients with a normal likelihood under a horseshoe prior, regularised or not.

Coefficient k is N(0, V_k) with 1/V_k = 1/s_k² + 1/c², and its local scale s_k is HalfCauchy(t).
A scale moves slowly given its coefficient, so every move here has the coefficient integrated out.
"""

import math

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.columns import draw_normal

SCALE_STEP = 2.5
"""Half the width of a random-walk step in the log of a local scale."""


@kernel
def update_coefficients(
    gram: Array,
    target: Array,
    weight: float,
    own: int,
    coefficients: Array,
    scales: Array,
    global_scale: float,
    slab_precision: float,
    rivals: Array,
    block: Array,
    random: np.random.Generator,
) -> None:
    """Update β and its scales, for a log-likelihood of weight × (target'β - β' gram β / 2).

    Only the first len(coefficients) rows of `gram` count, and coefficient `own` stays zero.
    `slab_precision` is 1/c², and `block` is scratch space shaped as `gram`.
    """
    count = len(coefficients)
    gradient, drawn = np.empty(count), np.empty(count)
    members = np.empty(count, np.int64)
    for k in range(count):
        value = target[k]
        for other in range(count):
            value -= gram[k, other] * coefficients[other]
        gradient[k] = value

    for k in range(count):
        if k == own:
            continue
        information = weight * gram[k, k]
        pull = weight * gradient[k] + information * coefficients[k]
        scale = scales[k]
        prior = 1 / scale**2 + slab_precision
        # A fresh scale from the prior lets a coefficient wake or sleep in one step; a random walk
        # suits one that the data hold far out in the prior's tail.
        for walk in range(2):
            if walk:
                step = math.exp(SCALE_STEP * (2 * random.random() - 1))
                proposed = scale * step
                ratio = step * (global_scale**2 + scale**2) / (global_scale**2 + proposed**2)
            else:
                proposed = global_scale * abs(random.standard_normal() / random.standard_normal())
                ratio = 1.0
            new = 1 / proposed**2 + slab_precision
            ratio *= math.sqrt(new * (information + prior) / (prior * (information + new)))
            gain = pull**2 * (prior - new) / (2 * (information + new) * (information + prior))
            if random.random() < ratio * math.exp(gain):
                scale, prior = proposed, new
        scales[k] = scale
        value = pull / (information + prior)
        value += random.standard_normal() / math.sqrt(information + prior)
        change, coefficients[k] = value - coefficients[k], value
        for other in range(count):
            gradient[other] -= gram[k, other] * change

    for rival in range(len(rivals)):
        one, two = rivals[rival, 0], rivals[rival, 1]
        if one == own or two == own or two >= count:
            continue
        first, second = weight * gram[one, one], weight * gram[two, two]
        # Only a swap between a waking and a sleeping scale is worth weighing.
        if (scales[one] ** 2 * (first + second) > 2) == (scales[two] ** 2 * (first + second) > 2):
            continue
        between = weight * gram[one, two]
        pull = weight * gradient[one] + first * coefficients[one] + between * coefficients[two]
        pull_two = weight * gradient[two] + second * coefficients[two] + between * coefficients[one]
        prior, new = 1 / scales[one] ** 2 + slab_precision, 1 / scales[two] ** 2 + slab_precision
        gain = _evidence(first + new, second + prior, between, pull, pull_two)
        gain -= _evidence(first + prior, second + new, between, pull, pull_two)
        if random.random() * (1 + math.exp(-gain)) < 1:
            scales[one], scales[two] = scales[two], scales[one]
            block[0, 0], block[1, 0], block[1, 1] = first + new, between, second + prior
            drawn[0], drawn[1] = pull, pull_two
            draw_normal(block, drawn, np.int64(2), random)
            for a in range(2):
                k = two if a else one
                change, coefficients[k] = drawn[a] - coefficients[k], drawn[a]
                for other in range(count):
                    gradient[other] -= gram[k, other] * change

    # The coefficients that the data govern hold one another in place, so draw them together.
    size = np.int64(0)
    for k in range(count):
        if k != own and scales[k] ** 2 * weight * gram[k, k] > 1:
            members[size] = k
            size += 1
    for a in range(size):
        k = members[a]
        value = gradient[k]
        for b in range(size):
            block[a, b] = weight * gram[k, members[b]]
            value += gram[k, members[b]] * coefficients[members[b]]
        block[a, a] += 1 / scales[k] ** 2 + slab_precision
        drawn[a] = weight * value
    draw_normal(block, drawn, size, random)
    for a in range(size):
        coefficients[members[a]] = drawn[a]


@kernel
def _evidence(first: float, second: float, between: float, pull: float, pull_two: float) -> float:
    """The log integral of exp(pulls'β - β'Pβ / 2) over two coefficients, but for a constant."""
    determinant = first * second - between**2
    squares = pull**2 * second + pull_two**2 * first - 2 * pull * pull_two * between
    return (squares / determinant - math.log(determinant)) / 2


@kernel
def update_global_scale(
    scale: float, local_scales: Array, prior_scale: float, random: np.random.Generator
) -> float:
    """Draw t ~ HalfCauchy(prior_scale) given scales that are HalfCauchy(t); zeros are skipped.

    Given exponential auxiliary variables, t² is gamma (a half-Cauchy is a mixture of normals).
    """
    count, rate = 1, random.standard_exponential() / (scale**2 + prior_scale**2)
    for local in local_scales:
        if local != 0:
            count += 1
            rate += random.standard_exponential() / (scale**2 + local**2)
    return math.sqrt(random.standard_gamma(count / 2) / rate)
