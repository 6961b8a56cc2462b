"""The normal approximation to the joint posterior of Ω's entries: the pairs, then the diagonal."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.columns import symmetric_inverse
from edgewise.stats.pairs import all_pairs

FIRST_SITE_PRECISION = 10.0
TIGHTEST_SITE = 1_000
"""Times its cavity's precision, which a tighter one would leave to rounding."""
SINGLE_PRECISION_CONDITION = 4_000
"""Of the scatter matrix. The entries' precision matrix has its square."""


class Joint:
    def __init__(self, rate: Array, degrees_of_freedom: float) -> None:
        markers = len(rate)
        self._rate, self._cells = rate, degrees_of_freedom
        self.pairs = all_pairs(markers).astype(np.int64)
        self._ends = np.concatenate([self.pairs.T, [np.arange(markers)] * 2], axis=1)
        self._counted = np.where(self._ends[0] == self._ends[1], 0.5, 1.0)
        self._site_precision = np.full(len(self.pairs), FIRST_SITE_PRECISION)
        self._site_pull = np.zeros(len(self.pairs))
        # The start is the posterior of a complete graph, which is Wishart.
        inverse = symmetric_inverse(rate)
        self.mean = (degrees_of_freedom + markers + 1) * inverse[*self._ends]
        self._spread = (markers + 1) * (1 + (markers + 1) / degrees_of_freedom) * inverse
        single = np.linalg.cond(rate) < SINGLE_PRECISION_CONDITION
        self._factor = np.zeros((len(self.mean),) * 2, np.float32 if single else np.float64)
        self.covariance = np.zeros_like(self._factor)
        """Its lower triangle."""

    def update(self) -> None:
        """One Newton step on the expected log likelihood and the sites."""
        from scipy.linalg import get_lapack_funcs

        precision, pairs = np.empty(self._rate.shape), len(self.pairs)
        precision[*self._ends] = precision[*self._ends[::-1]] = self.mean
        np.linalg.cholesky(precision)
        inverse = symmetric_inverse(precision)
        # E[Ω⁻¹], to second order in the error of Ω.
        expected = inverse + inverse @ self._spread @ inverse
        slope = (self._cells * expected - self._rate)[*self._ends] * self._counted
        slope[:pairs] += self._site_pull - self._site_precision * self.mean[:pairs]
        # The mean curvature, less what other entries' errors absorb: the more, the freer they are.
        free = 1 - self._site_precision @ self.variance()[:pairs] / pairs
        root = self._cells**0.5 * (expected - free / 2 * (expected - inverse))
        _fill_curvature(self._factor, root, self._ends, self._counted)
        self._factor[np.diag_indices(pairs)] += self._site_precision

        factorise, solve, invert = get_lapack_funcs(("potrf", "potrs", "potri"), [self._factor])
        if factorise(self._factor.T, overwrite_a=True, clean=False)[1]:
            raise np.linalg.LinAlgError
        self.mean = self.mean + solve(self._factor.T, slope)[0]
        self.covariance[:] = self._factor
        invert(self.covariance.T, overwrite_c=True)
        half = _half_spread(self.covariance, inverse, self._ends, self._counted)
        self._spread = half + half.T

    def variance(self) -> Array:
        return self.covariance.diagonal().astype(float)

    def cavity(self) -> tuple[Array, Array]:
        """Each pair's mean and variance without its own site."""
        precision = 1 / self.variance()[: len(self.pairs)]
        variance = 1 / (precision - self._site_precision)
        return variance * (self.mean[: len(self.pairs)] * precision - self._site_pull), variance

    def missed_evidence(self) -> Array:
        """The log odds of inclusion that a normal likelihood leaves out.

        With the diagonal profiled out, an entry w on the scale of ρ has the log likelihood
        n(wr - w²/2 + w⁴/4). The normal form follows the last term only near the joint's mean.
        """
        mean, variance = self.cavity()
        at, best = (x / np.sqrt(variance) for x in (self.mean[: len(mean)], mean))
        missed = at * (best - at) ** 3 + (best - at) ** 4 / 4 + 3 * at**4 / 4
        return missed / self._cells

    def move_sites(self, mean: Array, variance: Array, step: float) -> None:
        """Towards giving these moments. No site widens its cavity, so the joint stays proper."""
        cavity_mean, cavity_variance = self.cavity()
        precision = (cavity_variance / variance).clip(1, TIGHTEST_SITE) / cavity_variance
        pull = mean * precision - cavity_mean / cavity_variance
        self._site_precision += step * (precision - 1 / cavity_variance - self._site_precision)
        self._site_pull += step * (pull - self._site_pull)

    def draw_noise(self, draws: int, random: np.random.Generator) -> Array:
        """(entries, draws) about the mean."""
        from scipy.linalg import solve_triangular

        noise = random.standard_normal((draws, len(self.mean)), np.float32).T
        return solve_triangular(self._factor.T, noise, overwrite_b=True, check_finite=False)


@kernel
def _fill_curvature(lower: Array, root: Array, ends: Array, counted: Array) -> None:
    """The symmetric Kronecker product of `root` with itself."""
    for row in range(len(lower)):
        one, two = root[ends[0, row]], root[ends[1, row]]
        for column in range(row + 1):
            c, d = np.uint64(ends[0, column]), np.uint64(ends[1, column])
            lower[row, column] = (
                counted[row] * counted[column] * (one[c] * two[d] + one[d] * two[c])
            )


@kernel
def _half_spread(lower: Array, inverse: Array, ends: Array, counted: Array) -> Array:
    """With its transpose, E[ΔΣΔ] for Δ the error of Ω, whose entries have this covariance."""
    half = np.zeros(inverse.shape)
    for row in range(len(lower)):
        a, b = ends[0, row], ends[1, row]
        one, two, to_one, to_two = inverse[a], inverse[b], half[a], half[b]
        for column in range(row + 1):
            c, d = np.uint64(ends[0, column]), np.uint64(ends[1, column])
            weight = lower[row, column] * counted[row] * counted[column]
            weight *= 0.5 if column == row else 1.0
            to_one[d] += weight * two[c]
            to_one[c] += weight * two[d]
            to_two[d] += weight * one[c]
            to_two[c] += weight * one[d]
    return half
