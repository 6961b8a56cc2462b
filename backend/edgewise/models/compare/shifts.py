"""What changed apart from the links: markers' levels, and populations' shares of the cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from edgewise.core.arrays import Array
from edgewise.models.compare.changes import Answer, answer
from edgewise.models.compare.contrast import Contrast
from edgewise.models.compare.populations import Stratum, by_population
from edgewise.results.changes import SMALLEST_SHIFT, Shift
from edgewise.stats.mixed.mixtures import Mixture, quantiles, shrink_changes
from edgewise.stats.posterior import INTERVAL

UNIT = 4
"""Levels and log odds vary about this much more than the strengths that set the priors."""
UNSHIFTED_COUNT = 6.0
"""Zero's count in the prior. A treatment moves levels and shares far more often than links."""


class _Family(NamedTuple):
    comparison: int
    names: list[tuple[str, str | None]]
    """Each outcome's population and marker."""
    sides: Array
    shift: Mixture


def level_shifts(strata: Sequence[Stratum], markers: Sequence[str]) -> tuple[Shift, ...]:
    return _judged([_levels(stratum, markers) for stratum in strata])


def frequency_shifts(contrasts: Sequence[Contrast]) -> tuple[Shift, ...]:
    families = (_frequencies(number, contrast) for number, contrast in enumerate(contrasts))
    return _judged(list(filter(None, families)))


def _levels(stratum: Stratum, markers: Sequence[str]) -> _Family:
    pools = stratum.pools
    counts, means = np.array([pool.count for pool in pools]), np.array([p.mean for p in pools])
    variances = np.average([np.diagonal(pool.covariance) for pool in pools], 0, counts)
    centre, scale = means.mean(axis=0), UNIT * np.sqrt(variances)
    # One marker may differ ten times more between donors than the next.
    found = answer(stratum.contrast, (means - centre) / scale, 1 / (UNIT**2 * counts), alike=False)
    sides = found.side_means(lambda values: centre[:, None] + scale[:, None] * values)
    names: list[tuple[str, str | None]] = [(stratum.population, marker) for marker in markers]
    return _Family(stratum.comparison, names, sides, found.shift)


def _frequencies(comparison: int, contrast: Contrast) -> _Family | None:
    populations = by_population(contrast)
    if len(populations) < 2:
        return None
    answers = [_share(contrast, own.samples[0].population) for own in populations.values()]
    shifts = [found.shift for found in answers]
    stacked = {name: np.vstack([vars(shift)[name] for shift in shifts]) for name in vars(shifts[0])}
    sides = np.hstack([found.side_means(lambda odds: expit(UNIT * odds)) for found in answers])
    return _Family(comparison, [(name, None) for name in populations], sides, Mixture(**stacked))


def _share(contrast: Contrast, population: str | None) -> Answer:
    """Empirical log odds, so that a sample without the population counts too."""
    total = np.array([sum(s.count for s in row.samples) for row in contrast.rows])
    own = np.array(
        [sum(s.count for s in row.samples if s.population == population) for row in contrast.rows]
    )
    shares = (own + 0.5) / (total + 1)
    # From its side's share: its own would give the higher counts more weight.
    level = np.array([row.level for row in contrast.rows])
    usual = np.array([shares[level == each].mean() for each in level])
    variance = 1 / ((total + 1) * usual * (1 - usual))
    return answer(contrast, np.log(shares / (1 - shares))[:, None] / UNIT, variance / UNIT**2)


def _judged(families: list[_Family]) -> tuple[Shift, ...]:
    if not families:
        return ()
    shifts = []
    shrunk = shrink_changes([family.shift for family in families], UNSHIFTED_COUNT)
    for family, (inclusion, given) in zip(families, shrunk, strict=True):
        probability = (inclusion * given.beyond(SMALLEST_SHIFT / UNIT)).clip(0, 1)
        interval = quantiles(family.shift.points(), INTERVAL)
        figures = np.column_stack([UNIT * family.shift.mean, UNIT * interval, probability])
        shifts += [
            Shift(family.comparison, *name, tuple(sides), *own)
            for name, sides, own in zip(
                family.names, family.sides.T.tolist(), figures.tolist(), strict=True
            )
        ]
    return tuple(shifts)
