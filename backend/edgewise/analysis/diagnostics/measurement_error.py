"""How much measurement error in one marker would account for a link.

If b lies between a and c and is measured with noise, holding it fixed leaves a and c linked. Taking
a variance e from b's own changes Ω to Ω + t Ω_b Ω_b', with t = e / (1 - e Ω_bb). So the link
is gone at t = -Ω_ac / (Ω_ab Ω_bc), where that is positive.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of


def error_shares(precision: Array, links: Array) -> Array:
    """(links, markers) the noise that removes each link, in a marker more tightly tied to both."""
    strength = np.zeros_like(precision)
    strength[*links.T] = strength[*links.T[::-1]] = np.abs(correlation_of(precision)[*links.T])
    first, second = links.T
    between = np.minimum(strength[first], strength[second]) > strength[first, second][:, None]
    through = -precision[first] * precision[second] * np.sign(precision[first, second])[:, None]
    direct = np.abs(precision[first, second])[:, None]
    shares = direct / (through.clip(min=0) + direct * np.diag(precision))
    return np.where(between & (through > 0), shares, np.inf)
