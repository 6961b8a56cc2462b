"""How strong each likely link is, and its 90% interval."""

import numpy as np
from scipy.special import ndtri

from edgewise.core.arrays import Array
from edgewise.models.nodewise.random_effect import RandomEffect

TAIL = 0.05
# Keeps genes that copy each other from making a matrix singular.
RIDGE = 1e-8


def strengths_given_link(random_effect: RandomEffect, neighbours: Array, pairs: Array) -> Array:
    """(pairs,) partial correlations given the random effect and both genes' other neighbours.

    One gene's neighbours would do to test the link, but would overstate its strength.
    """
    strengths = np.empty(len(pairs))
    for number, pair in enumerate(pairs):
        given = neighbours[pair[0]] | neighbours[pair[1]]
        given[pair] = False
        among = random_effect.correlations_among(
            np.append(np.flatnonzero(given), pair), responses=2
        )
        inverse = np.linalg.inv(among + RIDGE * np.eye(len(among)))
        strengths[number] = -inverse[-1, -2] / np.sqrt(inverse[-1, -1] * inverse[-2, -2])
    return strengths.clip(-1 + RIDGE, 1 - RIDGE)


def upper_bound(probability: Array, partial: Array, observations: Array) -> Array:
    """The 95% quantile of a strength that is zero, or else normal on Fisher's scale."""
    centre, spread = np.arctanh(partial), 1 / np.sqrt(observations)
    above = centre - spread * ndtri(TAIL / np.maximum(probability, TAIL))
    below = centre + spread * ndtri((1 - TAIL) / np.maximum(probability, 1 - TAIL))
    return np.tanh(np.where(above > 0, above, np.minimum(below, 0)))
