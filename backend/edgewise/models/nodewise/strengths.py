"""How strong each likely link is, and its 90% interval."""

from statistics import NormalDist

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.nodewise.background import Background

TAIL = 0.05
# Keeps genes that copy each other from making a matrix singular.
RIDGE = 1e-8


def strengths_given_link(background: Background, neighbours: Array, pairs: Array) -> Array:
    """(pairs,) partial correlations given the background and both genes' other neighbours.

    One gene's neighbours would do to test the link, but would overstate its strength.
    """
    strengths = np.empty(len(pairs))
    for number, pair in enumerate(pairs):
        given = neighbours[pair[0]] | neighbours[pair[1]]
        given[pair] = False
        among = background.correlations_among(np.append(np.flatnonzero(given), pair), responses=2)
        inverse = np.linalg.inv(among + RIDGE * np.eye(len(among)))
        strengths[number] = -inverse[-1, -2] / np.sqrt(inverse[-1, -1] * inverse[-2, -2])
    return strengths.clip(-1 + RIDGE, 1 - RIDGE)


def upper_bound(probability: Array, partial: Array, observations: Array) -> Array:
    """The 95% quantile of a strength that is zero, or else normal on Fisher's scale."""
    normal = NormalDist()
    centre, spread = np.arctanh(partial), 1 / np.sqrt(observations)
    bound = np.zeros(len(partial))
    for pair in np.flatnonzero(probability > TAIL):
        above = centre[pair] - spread[pair] * normal.inv_cdf(TAIL / probability[pair])
        if above > 0:
            bound[pair] = above
        elif probability[pair] > 1 - TAIL:
            level = normal.inv_cdf((1 - TAIL) / probability[pair])
            bound[pair] = min(0, centre[pair] + spread[pair] * level)
    return np.tanh(bound)
