"""What cytometry does to data.

Each function takes (cells, markers) standard normal values, read as log intensities, and returns
them as an analyst would see them after the usual log or arcsinh. The true network is unchanged.
"""

from collections.abc import Callable

import numpy as np

from edgewise.core.arrays import Array

Distortion = Callable[[Array, np.random.Generator], Array]


def clean(values: Array, rng: np.random.Generator) -> Array:
    return values


def heavy_tails(values: Array, rng: np.random.Generator, degrees_of_freedom: float = 4) -> Array:
    """Multivariate Student t: some cells are further out in every marker at once."""
    return values / np.sqrt(
        rng.chisquare(degrees_of_freedom, (len(values), 1)) / (degrees_of_freedom - 2)
    )


def skew(values: Array, rng: np.random.Generator) -> Array:
    """Each marker is bent by its own amount, up to log-normal, as under a poor cofactor."""
    bend = rng.uniform(0.3, 1, values.shape[1])
    # Linear far out, where an exponential of a heavy tail would overflow.
    return np.expm1(bend * values.clip(max=6)) / bend + (values - 6).clip(min=0)


def floor(values: Array, rng: np.random.Generator, share: float = 0.4) -> Array:
    """The dimmest cells of each marker all read zero."""
    return (values - np.quantile(values, share, axis=0)).clip(min=0)


def jittered_floor(values: Array, rng: np.random.Generator, share: float = 0.4) -> Array:
    """As `floor`, with the zeros scattered just below zero as mass cytometers write them."""
    floored = floor(values, rng, share)
    return np.where(floored > 0, floored, rng.uniform(-0.2, 0, values.shape))


def outliers(values: Array, rng: np.random.Generator, share: float = 0.01) -> Array:
    """Debris and antibody aggregates: a few cells are far too bright in the same few markers."""
    cells, markers = values.shape
    struck = rng.random(cells) < share
    sticky = rng.permutation(markers) < max(2, markers // 3)
    return values + np.outer(struck * rng.uniform(4, 8, cells), sticky)


def wild_values(values: Array, rng: np.random.Generator, share: float = 0.01) -> Array:
    """A few cells are noise in every marker, five times as wide as the rest."""
    struck = rng.random((len(values), 1)) < share
    return np.where(struck, rng.normal(0, 5, values.shape), values)


def doublets(
    values: Array, rng: np.random.Generator, share: float = 0.01, spread: float = 0.5
) -> Array:
    """A few events are two cells, whose intensities add.

    `spread` is the standard deviation of log intensity: the tighter, the more a doublet stands out.
    """
    struck = rng.random((len(values), 1)) < share
    summed = np.logaddexp(spread * values, spread * rng.permutation(values)) / spread
    return np.where(struck, summed, values)


def everything(values: Array, rng: np.random.Generator) -> Array:
    for distort in (heavy_tails, doublets, outliers, skew, jittered_floor):
        values = distort(values, rng)
    return values


DISTORTIONS: dict[str, Distortion] = {
    "clean": clean,
    "heavy tails": heavy_tails,
    "skew": skew,
    "floor": floor,
    "jittered floor": jittered_floor,
    "outliers": outliers,
    "wild values": wild_values,
    "doublets": doublets,
    "everything": everything,
}
