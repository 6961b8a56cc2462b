"""What changed between two conditions or populations, with donors as the replicates."""

import numpy as np
from pydantic import ConfigDict, Field

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.compare.changes import (
    SIDES,
    effects_on,
    kinds_of_change,
    link_sizes,
    tail_inflation,
)
from edgewise.models.compare.contrast import build_contrast
from edgewise.models.compare.wording import describe_design, describe_method, limits_of, unit_of
from edgewise.models.model import Model, PosteriorOptions
from edgewise.results.estimate import Delta
from edgewise.results.kinds import Difference, Sides
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.mixed.mixtures import INTERVAL, beyond, quantiles, with_zeros
from edgewise.stats.pairs import all_pairs
from edgewise.stats.posterior import DEFAULT_DELTA, ONLY_RULE, Posterior
from edgewise.study.prepared import Prepared


class CompareOptions(PosteriorOptions):
    # Conditions are often doses or times.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    between: tuple[str, str] = Field(
        title="Compare",
        description="Two conditions or two populations. Differences are the second minus the first",
    )
    delta: Delta = Field(0.05, title="Smallest change that counts (δ)")
    false_discovery_rate: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Share of false changes to accept",
        description="The expected share of selected pairs that changed by less than δ",
    )


def fit(prepared: Prepared, options: CompareOptions, progress: Progress) -> Difference:
    progress("Comparing")
    contrast = build_contrast(prepared, options.between)
    pairs = all_pairs(len(prepared.markers))
    values, variance = contrast.strengths(pairs)
    effects = effects_on(contrast, values, variance, tail_inflation(prepared, contrast, pairs))
    sides, shift = [effects.mixture(side) for side in SIDES], effects.mixture([0, 1])
    before, after = np.tanh([side.mean for side in sides])
    middle = effects.mixture([1, 0]).mean[:, None].astype(np.float32)

    def difference(shifts: Array) -> Array:
        return np.tanh(middle + shifts / 2) - np.tanh(middle - shifts / 2)

    lower, upper = difference(quantiles(shift.points(), INTERVAL)).T.astype(np.float64)
    networks = [link_sizes(side) for side in sides]
    inclusion, shrunk = shift.shrink()
    changes = difference(shrunk.points())
    draws = np.random.default_rng(options.seed).permuted(with_zeros(changes, inclusion), axis=1)
    unit = unit_of(prepared, contrast)
    design = describe_design(contrast, unit)
    return Difference(
        pairs=pairs,
        strength=after - before,
        lower=lower,
        upper=upper,
        posterior=Posterior.from_draws(
            draws.T[None], inclusion, {ONLY_RULE: np.abs(changes.T[None])}
        ),
        false_discovery_rate=options.false_discovery_rate,
        method=describe_method(contrast, unit, effects.typical_sigma, options.delta),
        convergence=Convergence(settled=True),
        factor=contrast.factor,
        groups=contrast.groups,
        samples=tuple(sample.name for row in contrast.rows for sample in row.samples),
        replicates=contrast.replicates,
        unit=unit,
        design=design,
        sides=Sides(
            strength=np.array([before, after]),
            probability=np.array([beyond(*own, [DEFAULT_DELTA])[0] for own in networks]),
            interval=np.tanh([quantiles(side.points(), INTERVAL) for side in sides]),
            inclusion=np.array([included for included, _ in networks]),
            sizes=np.array([sizes for _, sizes in networks]),
        ),
        change=kinds_of_change(before, after),
        difference_z=shift.mean,
        rows=tuple((row.replicate, row.group) for row in contrast.rows),
        row_z=values.astype(np.float32),
        row_variance=variance,
        notes=(Note(text=design), *limits_of(contrast, unit), *contrast.notes),
    )


MODEL = Model(
    name="compare",
    title="Compare two conditions",
    sentence="Which links change between two conditions or populations, judged across donors.",
    options=CompareOptions,
    fit=fit,
    result=Difference,
    max_markers=100,
    suits=(),
    citations=(
        "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18(2):275-294.",
    ),
)
