"""The prior on the edges, and the draws of the parts of it that are learned.

An edge's entry of Ω is N(±μ, v), either sign as likely. With μ near zero that is the usual normal
slab; with μ well above √v it says that edges are seldom faint, which a centred slab cannot, and
without which middling probabilities come out too high. A small share of edges comes from a wide
slab instead, which leaves room for |ρ| near 1 among weak edges.

Positive definiteness restricts the joint prior of Ω and the hyperparameters, not the prior of Ω
given them. No normalising constant then depends on them, and their draws are conjugate.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.pilot import DIAGONAL_RATE

USUAL_NEIGHBOURS = 2.0
FIRM = 1e9
"""A Beta prior of this weight holds the share of edges fixed."""

# The hyperparameters: the share of edges, μ, v, and the wide slab's share of edges.
SHARE, CENTRE, VARIANCE, WIDE_SHARE = range(4)


class Prior(NamedTuple):
    share_for: float
    share_against: float
    """The share of edges is Beta(share_for, share_against)."""
    centre_variance: float = 0.25**2
    """μ is N(0, centre_variance)."""
    variance_shape: float = 2.0
    variance_scale: float = 0.03
    """v is InverseGamma(variance_shape, variance_scale)."""
    wide_against: float = 19.0
    """The wide slab's share is Beta(1, wide_against)."""
    wide_variance: float = 0.5**2


def make_prior(markers: int, expected_neighbours: float | None) -> Prior:
    if expected_neighbours is None:
        return Prior(1.0, max(1.0, (markers - 1) / USUAL_NEIGHBOURS - 1))
    share = min(expected_neighbours / (markers - 1), 0.99)
    return Prior(FIRM * share, FIRM * (1 - share))


def describe_prior(prior: Prior) -> str:
    share = (
        f"fixed at {prior.share_for / FIRM:.2g}"
        if math.isclose(prior.share_for + prior.share_against, FIRM)
        else f"Beta({prior.share_for:g}, {prior.share_against:g})"
    )
    return (
        f"Each diagonal entry was Exponential({DIAGONAL_RATE:g}), and each off-diagonal entry "
        f"exactly zero or Normal(±μ, v), with the share of edges {share}, "
        f"μ ~ Normal(0, {prior.centre_variance:g}) and "
        f"v ~ InverseGamma({prior.variance_shape:g}, {prior.variance_scale:g}); "
        f"a Beta(1, {prior.wide_against:g}) share of edges was Normal(0, {prior.wide_variance:g}) "
        "instead. The joint prior was restricted to positive-definite matrices."
    )


def first_hyperparameters(prior: Prior, random: np.random.Generator) -> Array:
    """A wide slab, differently placed in each chain. The share of edges is drawn before use."""
    centre = random.uniform(0, math.sqrt(prior.centre_variance))
    return np.array([np.nan, centre, prior.centre_variance, 1 / (1 + prior.wide_against)])


@kernel
def draw_hyperparameters(
    precision: Array, latest: Array, slabs: Array, prior: Prior, random: np.random.Generator
) -> None:
    """Update `latest`, and draw each pair's slab into `slabs`: its 1/v, then its m/v."""
    markers = len(precision)
    centre, variance, wide_share = latest[CENTRE], latest[VARIANCE], latest[WIDE_SHARE]
    narrow_odds = (1 - wide_share) / (2 * wide_share) * math.sqrt(prior.wide_variance / variance)
    signs = slabs[1]
    edges, narrow, total, squares = 0, 0, 0.0, 0.0
    for j in range(markers):
        for k in range(j):
            entry = precision[j, k]
            if entry == 0:
                continue
            wide = min(entry**2 / (2 * prior.wide_variance), 300.0)
            plus = narrow_odds * math.exp(wide - (entry - centre) ** 2 / (2 * variance))
            minus = narrow_odds * math.exp(wide - (entry + centre) ** 2 / (2 * variance))
            pick = random.random() * (plus + minus + 1)
            signs[j, k] = 1 if pick < plus else -1 if pick < plus + minus else 0
            edges += 1
            if signs[j, k] != 0:
                narrow += 1
                total += signs[j, k] * entry
                squares += entry**2

    sureness = narrow / variance + 1 / prior.centre_variance
    centre = total / variance / sureness + random.standard_normal() / math.sqrt(sureness)
    spread = squares - 2 * centre * total + narrow * centre**2
    variance = prior.variance_scale + spread / 2
    variance /= random.standard_gamma(prior.variance_shape + narrow / 2)
    wide_share = _draw_beta(1.0 + edges - narrow, prior.wide_against + narrow, random)
    absent = markers * (markers - 1) // 2 - edges
    latest[SHARE] = _draw_beta(prior.share_for + edges, prior.share_against + absent, random)
    latest[CENTRE], latest[VARIANCE], latest[WIDE_SHARE] = centre, variance, wide_share

    for j in range(markers):
        for k in range(j):
            # An absent edge's sign is summed over, or drawn, by the move that would add it.
            sign = signs[j, k] if precision[j, k] != 0 else 1.0 * (random.random() >= wide_share)
            slabs[0, j, k] = slabs[0, k, j] = 1 / (variance if sign != 0 else prior.wide_variance)
            slabs[1, j, k] = slabs[1, k, j] = sign * centre / variance


@kernel
def _draw_beta(successes: float, failures: float, random: np.random.Generator) -> float:
    """From two gammas, which are compiled already."""
    drawn = random.standard_gamma(successes)
    return drawn / (drawn + random.standard_gamma(failures))
