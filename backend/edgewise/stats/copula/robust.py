"""Everything that the pilot fixes for one sample."""

from collections.abc import Callable
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.copula.bins import Bins
from edgewise.stats.copula.counting import CountModel
from edgewise.stats.copula.information import damping, variance_inflation
from edgewise.stats.copula.latent import (
    hermite_coefficients,
    keep_definite,
    latent_correlation,
    without_shared_tails,
)
from edgewise.stats.copula.linearity import linear_weights
from edgewise.stats.copula.margins import linear_scores, margins_of, standardise, tail_scores
from edgewise.stats.copula.outliers import OutlierRule
from edgewise.stats.copula.spikes import SpikeRule, without_spikes
from edgewise.stats.linear import correlation_of
from edgewise.stats.scatter import Correction

PILOT_CELLS = 4096
TRIMMING_ROUNDS = 5
CONVERGED_SHARE = 0.005
# Real counts are Poisson only roughly, and the correction would multiply that error.
LEAST_TRUSTED_RELIABILITY = 0.2


class RobustEstimator:
    def __init__(self, pilot: Array) -> None:
        """`pilot` is (cells, columns)."""
        if len(pilot) > PILOT_CELLS:
            pilot = pilot[np.random.default_rng(0).choice(len(pilot), PILOT_CELLS, replace=False)]
        self.origin = np.sort(pilot.T, axis=1)[:, len(pilot) // 2]
        shifted = self.shift(pilot)
        tails, bounded, far = self._first_scores(shifted)
        if (mended := without_spikes(shifted, bounded, far)) is not None:
            shifted = mended
            tails, bounded, far = self._first_scores(shifted)
        bins = self._bins
        core = np.ones(len(pilot), bool)
        for _ in range(TRIMMING_ROUNDS):
            rule = OutlierRule(bounded.compress(core, axis=1), far)
            before, core, kept = core, rule.core, rule.kept
            if (before != core).mean() < CONVERGED_SHARE:
                break

        margins = margins_of(bins.counts(kept))
        inliers = shifted.compress(kept, axis=1)
        ranked = standardise(margins.scores, margins.shares)
        linear = linear_scores(margins, bins.values, kept.sum())
        weights = linear_weights(
            self._look_up(inliers, ranked), self._look_up(inliers, linear), margins.tied
        )[:, None]
        table = standardise((1 - weights) * ranked + weights * linear, margins.shares)
        self._margins = margins
        self._information = np.where(margins.tied, margins.information.clip(min=1e-6), 1)
        self._coefficients = hermite_coefficients(margins, table)
        self._coefficients[margins.tied, 0] = np.sqrt(self._information[margins.tied])
        table *= np.sqrt(self._information)[:, None]
        seen = np.where(margins.shares > 0, table, 0).astype(np.float32)
        self._range = seen.min(axis=1)[:, None], seen.max(axis=1)[:, None]
        # Beyond the kept cells the tails go on, so that the rule still sees how far out a cell is.
        through = margins.shares.cumsum(axis=1)
        table = np.where(through == 0, np.minimum(table, tails), table)
        table = np.where(through - margins.shares > 1 - 1e-9, np.maximum(table, tails), table)
        self._table = self._by_bin(table)
        scores = bins.look_up(shifted, self._table)
        self._spikes = None if mended is None else SpikeRule(scores.compress(kept, axis=1))
        self._rule = OutlierRule(scores.compress(kept, axis=1), scores)
        self._pilot_scores = scores.compress(self._rule.kept, axis=1).clip(*self._range)
        self.spread = inliers.std(axis=1, ddof=1).astype(np.float64)
        """(columns,) standard deviations on the pilot's own scale, without the outliers."""
        self._pilot = shifted
        self._reliability = np.ones(len(table))
        self._counts: tuple[Array, CountModel] | None = None

    def model_counts(
        self, counted: Array, to_counts: Callable[[Array], Array], background: Array
    ) -> CountModel:
        """Of the `counted` columns, whose counts `to_counts` gives from (cells, those columns)."""
        values = self._pilot[counted].compress(self._rule.kept, axis=1).T + self.origin[counted]
        return CountModel(to_counts(values).T, background)

    def allow_for(self, counted: Array, model: CountModel) -> None:
        """From now on, the correlations of the `counted` columns are those of their amounts."""
        self._counts = counted, model
        coefficients, reliability = model.coefficients(self._pilot_scores[counted])
        coefficients[:, 0] = coefficients[:, 0].clip(min=1e-3)
        self._coefficients[counted] = coefficients
        self._reliability[counted] = reliability.clip(1e-6, 1)
        self._information[counted] = np.where(
            self._margins.tied[counted], coefficients[:, 0] ** 2, self._reliability[counted]
        )

    def shift(self, cells: Array) -> Array:
        """(columns, cells) float32 from (cells, columns). Less the median, no digits are lost."""
        shifted = np.empty(cells.shape[::-1], np.float32)
        return np.subtract(cells.T, self.origin[:, None], out=shifted, casting="unsafe")

    def kept_scores(self, shifted: Array) -> tuple[Array, Array]:
        """Scores, zero for the cells set aside, and which are kept."""
        scores = self._scores(shifted)
        kept = self._rule.keeps(scores)
        # Twice as quick as `clip` with a bound for each row.
        np.minimum(np.maximum(scores, self._range[0], out=scores), self._range[1], out=scores)
        scores[:, np.flatnonzero(~kept)] = 0
        return scores, kept

    def stand_in_scores(self, shifted: Array) -> Array:
        """Scores in which a kept cell stands in for each one set aside, which keeps their shape."""
        scores = self._scores(shifted)
        aside = np.flatnonzero(~self._rule.keeps(scores))
        scores[:, aside] = self._pilot_scores.take(aside, axis=1, mode="wrap")
        return scores.clip(*self._range)

    def correlation(self, scatter: Array, cells: int) -> tuple[Array, float]:
        """The latent correlations behind the scores' `scatter`, and their variance inflation."""
        if len(scatter) == 1:
            return np.ones((1, 1)), 1
        observed = correlation_of(scatter + 1e-6 * cells * np.eye(len(scatter)))
        signal = np.sqrt(self._reliability)
        gain = np.where(np.eye(len(signal), dtype=bool), 1, 1 / np.outer(signal, signal))
        latent = plain = (observed * gain).clip(-1, 1)
        if (tied := self._margins.tied).any():
            latent, slope = latent_correlation(observed, self._coefficients)
            latent = without_shared_tails(latent, self._coefficients, *self._squares())
            # A column without ties stands for itself, not for a normal behind it.
            own = np.where(tied, 1, self._coefficients[:, 0] / signal)
            censored = (tied[:, None] | tied) & ~np.eye(len(tied), dtype=bool)
            latent = np.where(censored, latent * np.outer(own, own), plain)
            gain = np.where(censored, slope, gain)
        factors = self._damping(cells)
        damped = np.outer(factors, factors)
        np.fill_diagonal(damped, 1)
        latent = correlation_of(keep_definite(latent * damped, observed, cells))
        return latent, variance_inflation(self._pilot_scores, latent, gain * damped)

    def corrections(self, cells: int) -> tuple[Correction, ...]:
        made: dict[Correction, Any] = {
            "copula": True,
            "floors": self._margins.tied.any(),
            "damping": (self._damping(cells) < 1).any(),
            "counting": self._counts,
            "wild values": self._spikes,
        }
        return tuple(name for name in made if made[name])

    def _damping(self, cells: int) -> Array:
        # The correction fades as the signal does, until a column of pure noise stays as it is.
        trusted = np.maximum(self._reliability / LEAST_TRUSTED_RELIABILITY, self._reliability**0.5)
        return np.minimum(damping(self._information, cells), trusted)

    def _first_scores(self, shifted: Array) -> tuple[Array, Array, Array]:
        """Bins the pilot. Returns the table of tails, and the scores without and with them."""
        self._bins = Bins(shifted, self.origin)
        margins = margins_of(self._bins.counts(np.ones(shifted.shape[1], bool)))
        tails = tail_scores(margins, self._bins.values)
        return tails, self._look_up(shifted, margins.scores), self._look_up(shifted, tails)

    def _scores(self, shifted: Array) -> Array:
        scores = self._bins.look_up(shifted, self._table)
        if self._spikes:
            self._spikes.mend(scores)
        return scores

    def _squares(self) -> tuple[Array, Array]:
        """Correlations and Hermite coefficients of the squared scores, less their linear part."""
        shares = self._margins.shares
        table = self._table.clip(*self._range)
        skew = np.vecdot(shares, table**2 * table) / (np.vecdot(shares, table**2) + 1e-9)
        skew = skew[:, None].astype(np.float32)
        squares = self._pilot_scores * (self._pilot_scores - skew)
        table = table * (table - skew)
        # Two-valued columns have no square to speak of, and drop out.
        variance = np.vecdot(shares, table**2) - np.vecdot(shares, table) ** 2 + 1e-3
        coefficients = hermite_coefficients(self._margins, table) / np.sqrt(variance)[:, None]
        if self._counts:
            counted, model = self._counts
            coefficients[counted] = model.coefficients(squares[counted])[0]
        covariance = np.cov(squares, dtype=np.float32)
        return correlation_of(covariance + 1e-3 * np.eye(len(table))), coefficients

    def _by_bin(self, table: Array) -> Array:
        return table.astype(np.float32).take(self._bins.merged)

    def _look_up(self, shifted: Array, table: Array) -> Array:
        return self._bins.look_up(shifted, self._by_bin(table))
